package rtm_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"rtm.example/rtm/internal/perf/trace"
	"rtm.example/rtm/internal/testutil/rtmtest"
)

func TestATraceChangesNoImageAndReplacesOnlyTheLastTrace(t *testing.T) {
	j := rtmtest.New(t, 2, rtmtest.Line(1)...)
	want, _ := j.Migrate(1)
	j.WriteFile("trace/rank-00002.trace", []byte("rtm-trace 99\n"))
	j.WriteFile("trace/notes", nil)
	got, _ := j.Migrate(2, "compute.ranks_per_shot=2", "output.trace=$/trace")
	rtmtest.WantSame(t, got, want, rtmtest.Rounding)
	names, _ := filepath.Glob(j.Path("trace/*"))
	if !slices.Equal(names, []string{j.Path("trace/notes"), j.Path("trace/rank-00000.trace"),
		j.Path("trace/rank-00001.trace")}) {
		t.Errorf("the folder holds %v", names)
	}
	read, err := trace.Read(j.Path("trace"))
	rtmtest.Must(t, err)
	for rank, r := range read.Ranks {
		unmatched := func(o trace.Op) bool { return o.Partner < 0 || !o.Is(trace.Finished) }
		if len(read.Cut) > 0 || len(r.Ops) < 100 || slices.ContainsFunc(r.Ops, unmatched) {
			t.Errorf("rank %d has %d requests, not all matched; cut: %v", rank, len(r.Ops), read.Cut)
		}
	}
}

func TestATraceFolderThatCannotServeIsRefused(t *testing.T) {
	j := rtmtest.New(t, 2, rtmtest.Line(1)...)
	for dir, want := range map[string]string{
		"$/vp.npy": "is also model.vp", "$/run.toml/trace": "lies inside",
		"$/image.work/trace": "lies inside output.work",
		"$/image.stack":      "is also output.stack", "$/shots": "a folder of its own",
	} {
		_, err := j.Try(1, "output.trace="+dir)
		rtmtest.WantRefusal(t, err, "output.trace", want)
	}
	rtmtest.Must(t, os.MkdirAll(j.Path("trace/rank-00001.trace/kept"), 0o777))
	_, err := j.Try(2, "output.trace=$/trace")
	rtmtest.WantRefusal(t, err, "output.trace", "rank-00001.trace")
}
