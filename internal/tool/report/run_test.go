package report

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"rtm.example/rtm/internal/perf/trace"
	"rtm.example/rtm/rtm/result"
)

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error with %q", err, part)
	}
}

func TestWhatIsNotARunReportIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "r.json")
	for text, want := range map[string]string{
		`{"version": 2, "ranks": "many"}`:     "r.json: the report has format version 2, and this release reads up to 1",
		`{"version": 1, "shots_migrated": 3,`: "not a whole run report",
		``:                                    "not a whole run report",
		`{"version": 1, "gpts": 3}`:           "not a run report, since it lacks a version or counters",
		`{"shots_migrated": 3}`:               "not a run report, since it lacks a version or counters",
	} {
		must(t, os.WriteFile(path, []byte(text), 0o666))
		_, err := Open(path)
		wantError(t, err, want)
	}
}

func TestAReportWhoseIndicesLeadNowhereIsRefused(t *testing.T) {
	for want, damage := range map[string]func(*result.Report){
		"5 ranks, and counters for 4":      func(r *result.Report) { r.Ranks++ },
		"of 3 has the neighbour 3":         func(r *result.Report) { r.Counters.Ranks = r.Counters.Ranks[1:] },
		"a finding names a rank":           func(r *result.Report) { r.Findings[0].Ranks = []int{4} },
		"rank 1 of 4 has the neighbour -1": func(r *result.Report) { r.Counters.Ranks[1].Neighbours[0].Rank = -1 },
		"rank 2 has the piece":             func(r *result.Report) { r.Counters.Ranks[2].Piece = []int{1} },
		"rank 3 of 4 is in group -1":       func(r *result.Report) { r.Counters.Ranks[3].Group = -1 },
		"shot 101 ran on group 2":          func(r *result.Report) { r.Counters.Shots[0].Group = 2 },
		"shot 102 has the edges":           func(r *result.Report) { r.Counters.Shots[1].Edges[1] = nil },
	} {
		r := simulate(2, []int{2, 1}, 2, 0)
		damage(r)
		_, err := Open(stored(t, r, "r.json"))
		wantError(t, err, want)
	}
}

var began = time.Unix(1, 0)

// traced writes the trace of a ring of ranks, each of which passes 20 messages on.
func traced(t *testing.T, ranks int) (dir string) {
	dir = t.TempDir()
	for rank := range ranks {
		f, err := os.Create(filepath.Join(dir, trace.FileName(rank)))
		must(t, err)
		w, from := trace.NewWriter(f, trace.Header{Run: began, Rank: rank, Ranks: ranks}), (rank+ranks-1)%ranks
		for at := time.Duration(0); at < 2000; at += 100 {
			send, receive := w.Send(at, (rank+1)%ranks, 1, 8), w.Receive(at+1, from, 1)
			w.Wait(send, trace.Wait{Began: at + 2, Ended: at + 3, Took: 3})
			w.Wait(receive, trace.Wait{Began: at + 4, Ended: at + 5, Took: 4, From: from, Bytes: 8})
		}
		w.End()
		must(t, w.Flush())
		must(t, f.Close())
	}
	return dir
}

func TestWhatIsMissingIsNamedAndTheRestIsShown(t *testing.T) {
	r, dir := simulate(1, []int{5, 1}, 2, 0), traced(t, 5)
	r.Picture, r.Traced = "gone.png", began
	must(t, os.Remove(filepath.Join(dir, trace.FileName(1))))
	must(t, os.Truncate(filepath.Join(dir, trace.FileName(2)), 400))
	run := opened(t, r)
	must(t, run.AddTrace(dir))
	var page strings.Builder
	must(t, run.WriteHTML(&page))
	for _, want := range []string{"gone.png: no such file", "left out of the patterns: rank-00001.trace.", "last whole record: rank-00002.trace.", "<article>"} {
		if !strings.Contains(page.String(), want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if s := run.Summary(); fmt.Sprint(s.Missing, s.Cut) != "[rank-00001.trace] [rank-00002.trace]" {
		t.Errorf("the summary names %v and %v", s.Missing, s.Cut)
	}
}

func TestAnotherRunsTraceIsRefused(t *testing.T) {
	for _, c := range []struct {
		ranks  int
		traced time.Time
	}{{3, began}, {2, began.Add(time.Millisecond)}, {2, time.Time{}}} {
		r := simulate(2, []int{1, 1}, 2, 0)
		r.Traced = c.traced
		wantError(t, opened(t, r).AddTrace(traced(t, c.ranks)), "is the trace of another run")
	}
}

func TestNoOutputMayReplaceAnInput(t *testing.T) {
	r, dir := simulate(2, []int{1, 1}, 2, 0), traced(t, 2)
	r.Image, r.Picture = "image.sgy", "image.png"
	run, alias := opened(t, r), filepath.Join(t.TempDir(), "alias")
	must(t, os.Symlink(filepath.Dir(run.Path), alias))
	must(t, os.WriteFile(alias+"/shots.sgy", []byte("traces"), 0o600))
	must(t, os.WriteFile(dir+"/page.html", []byte("an older page"), 0o600))
	for path, want := range map[string]string{
		run.Path:                     "is also the run report",
		alias + "/image.report.json": "is also the run report",
		alias + "/image.sgy":         "is also the image",
		alias + "/./image.png":       "is also the quick look",
		dir + "/rank-00001.trace":    "is also a file of the trace",
		dir + "/page.html":           "is also -out",
		alias + "/shots.sgy":         "exists, and is neither",
		dir:                          "it is a folder",
	} {
		wantError(t, run.CheckOutputs(dir, File{"-out", dir + "/page.html"}, File{"-perfetto", path}), want)
	}
	must(t, run.CheckOutputs(dir, File{"-out", alias + "/new/image.report.json"}, File{"-perfetto", ""}))
}
