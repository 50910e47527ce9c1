package rtm_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"os"
	"path/filepath"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/testutil/rtmtest"
)

// storedJob copies a job from testdata, whose work folder holds two of its three shots. The samples
// there are never rewritten.
func storedJob(t *testing.T, name string) rtmtest.Job {
	j := rtmtest.New(t, 2)
	rtmtest.Must(t, errors.Join(os.RemoveAll(j.Dir), os.CopyFS(j.Dir, os.DirFS("../testdata/"+name))))
	return j
}

func TestTheStoredStateOfEveryVersionOpensAndResumes(t *testing.T) {
	t.Parallel()
	fixed := []string{"propagation.spacing=model", "propagation.time_step=0.002"}
	for name, sets := range map[string][]string{
		"saved":   append(fixed, "data.mute=[]", "data.end_taper=0", "imaging.aperture=400"),
		"saved-2": fixed,
	} {
		j := storedJob(t, name)
		rtmtest.Must(t, restack(t, j, fixed, "image.work"))
		two, _ := j.Migrate(1, append(sets, "data.shots=1-2", "output.image=$/two.npy")...)
		rtmtest.WantSame(t, rtmtest.ReadNPY(t, j.Path("again.npy")), two, 4e-4)

		got, report := j.Migrate(1, sets...)
		wantCounts(t, report, 2, 1)
		want, report := j.Migrate(1, sets...)
		wantCounts(t, report, 0, 3)
		rtmtest.WantSame(t, got, want, 4e-4)
	}
}

func TestStateSavedUnderEarlierDefaultsIsKeptAndRefusedByName(t *testing.T) {
	t.Parallel()
	j := storedJob(t, "saved")
	saved := rtmtest.Contents(t, j.Path("image.work"))
	_, err := j.Try(1, "propagation.spacing=model", "propagation.time_step=0.002")
	rtmtest.WantRefusal(t, err, "earlier rtm", "set data.end_taper = 0, data.mute = [], imaging.aperture = 400;")
	if now := rtmtest.Contents(t, j.Path("image.work")); !maps.Equal(now, saved) {
		t.Errorf("the state changed from %v to %v", saved, now)
	}
}

// setStoredMethod gives the shots in a folder another method. Method 1 is written as format version 1 wrote it.
func setStoredMethod(t *testing.T, folder string, method int) {
	manifests, _ := filepath.Glob(filepath.Join(folder, "rtm-manifest.*"))
	for _, path := range manifests {
		file, err := os.ReadFile(path)
		rtmtest.Must(t, err)
		_, body, _ := bytes.Cut(file, []byte("\n"))
		version, field := 1, ""
		if method > 1 {
			version = 2
			field = fmt.Sprintf(`,"method":%d`, method)
		}
		body = bytes.ReplaceAll(body, []byte(`,"method":2`), []byte(field))
		rtmtest.Must(t, os.WriteFile(path, fmt.Appendf(nil, "rtm stack %d %08x\n%s", version,
			crc32.ChecksumIEEE(body), body), 0o666))
	}
}

// mislabelAsIBM gives the IEEE floats of a job's first shot the format code of IBM floats.
func mislabelAsIBM(t *testing.T, j rtmtest.Job) {
	file := editTraces(t, j, func(int, []byte, []byte) {})
	file[3225] = 1
	j.WriteFile("shots/001.sgy", file)
}

func TestShotsOfAnotherMethodAreMixedInOnlyIfTheirImageIsTheSame(t *testing.T) {
	t.Parallel()
	shots := rtmtest.Line(2)
	beside := shots[0].Scaled(1)
	beside.Source[grid.Y] = 50
	for _, c := range []struct {
		refusal string
		method  int
		prepare func(j rtmtest.Job)
		set     string
	}{
		{"", 1, func(rtmtest.Job) {}, ""},
		{"a later rtm", 3, func(rtmtest.Job) {}, ""},
		{"shortened the offsets", 1, func(j rtmtest.Job) { j.WriteShots(beside) }, ""},
		{"each nearby source position", 1, func(j rtmtest.Job) { jitterSource(t, j, 1) }, ""},
		{"bias of unsigned", 1, func(j rtmtest.Job) { makeUnsigned(t, j, 1<<31, 1e5) }, ""},
		{"wrong format code", 1, func(j rtmtest.Job) { mislabelAsIBM(t, j) }, ""},
		{"low-pass the Ricker", 1, func(rtmtest.Job) {}, "propagation.max_frequency=30"},
	} {
		sets := []string{cmp.Or(c.set, "data.shots=all")}
		j := rtmtest.New(t, 2, shots[0], shots[1].Scaled(math.NaN()))
		c.prepare(j)
		_, err := j.Try(1, sets...)
		rtmtest.WantFailure(t, err, "The other 1 are saved")
		setStoredMethod(t, j.Path("image.work"), c.method)
		j.WriteShots(shots[1])
		j.Migrate(1, append(sets, "data.shots=2", "output.image=$/new.npy")...)

		rtmtest.Must(t, restack(t, j, sets, "image.work"))
		merging := restack(t, j, sets, "image.work", "new.stack")
		_, resuming := j.Try(1, sets...)
		if c.refusal == "" {
			rtmtest.Must(t, errors.Join(merging, resuming))
			continue
		}
		rtmtest.WantRefusal(t, merging, "shot 1", c.refusal)
		rtmtest.WantRefusal(t, resuming, "shot 1", c.refusal)
	}
}
