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

	"gonum.org/v1/gonum/blas/blas32"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/run/plan"
	"rtm.example/rtm/internal/testutil/rtmtest"
)

// storedJob copies a job from testdata, whose work folder holds two of its three shots. The samples
// there are never rewritten.
func storedJob(t *testing.T, name string) rtmtest.Job {
	j := rtmtest.New(t, 2)
	rtmtest.Must(t, errors.Join(os.RemoveAll(j.Dir), os.CopyFS(j.Dir, os.DirFS("../testdata/"+name))))
	return j
}

// storedStep is the time step of all the samples.
const storedStep = "propagation.time_step=0.002"

// The image of these samples is not weighted for true amplitudes, so they cannot be resumed. The values are
// those that the releases which wrote them gave.
func TestStoredStateWithoutTrueAmplitudesOpensWholeAndIsKept(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]struct{ raw, filtered float64 }{
		"saved":   {0.01273942, 2.365185},
		"saved-2": {0.01273889, 2.364937},
	} {
		j := storedJob(t, name)
		for norm, sets := range map[float64][]string{want.raw: nil, want.filtered: withDefaultFilters()} {
			rtmtest.Must(t, restack(t, j, sets, "image.work"))
			image := rtmtest.ReadNPY(t, j.Path("again.npy")).Data
			if got := float64(blas32.Nrm2(blas32.Vector{N: len(image), Data: image, Inc: 1})); !(math.Abs(got/norm-1) < 1e-5) {
				t.Errorf("%s with %v: the image has the norm %.7g, want %.7g", name, sets, got, norm)
			}
		}
		saved := rtmtest.Contents(t, j.Path("image.work"))
		_, err := j.Try(1, onModelGrid, storedStep)
		rtmtest.WantRefusal(t, err, "earlier rtm", "true amplitudes", "They are kept")
		if now := rtmtest.Contents(t, j.Path("image.work")); !maps.Equal(now, saved) {
			t.Errorf("the state changed from %v to %v", saved, now)
		}
	}
}

func TestStoredStateOfThisMethodOpensAndResumes(t *testing.T) {
	t.Parallel()
	for name, sets := range map[string][]string{
		"saved-3":         {storedStep, "imaging.phase=adjoint"},
		"saved-3-gathers": {storedStep},
	} {
		j := storedJob(t, name)
		rtmtest.Must(t, restack(t, j, sets, "image.work"))
		two, _ := j.Migrate(1, append(sets, "data.shots=1-2", "output.image=$/two.npy")...)
		rtmtest.WantSame(t, rtmtest.ReadNPY(t, j.Path("again.npy")), two, 4e-4)

		got, report := j.Migrate(1, sets...)
		wantCounts(t, report, 2, 1)
		hasGathers := j.Config().GathersWanted() != nil
		var gotGathers rtmtest.Array
		if hasGathers {
			gotGathers = rtmtest.ReadNPY(t, j.Path("gathers.npy"))
		}
		want, report := j.Migrate(1, sets...)
		wantCounts(t, report, 0, 3)
		rtmtest.WantSame(t, got, want, 4e-4)
		if hasGathers {
			rtmtest.WantSame(t, gotGathers, rtmtest.ReadNPY(t, j.Path("gathers.npy")), gatherRounding)
		}
	}
}

func TestStateSavedUnderEarlierDefaultsIsRefusedByName(t *testing.T) {
	t.Parallel()
	sets := []string{onModelGrid, "imaging.phase=adjoint"}
	earlier := append(sets, "data.mute=[]", "data.end_taper=0", "imaging.aperture=400")
	j := unfinishedJob(t, earlier...)
	setStoredMethod(t, j.Path("image.work"), 1)
	_, err := j.Try(1, sets...)
	rtmtest.WantRefusal(t, err, "earlier rtm", "set data.end_taper = 0, data.mute = [], imaging.aperture = 400;")
	_, report := j.Migrate(1, earlier...)
	wantCounts(t, report, 3, 1)
}

// setStoredMethod gives the shots in a folder another method. Method 1 is written as format version 1 wrote it.
func setStoredMethod(t *testing.T, folder string, method int, removed ...string) {
	manifests, _ := filepath.Glob(filepath.Join(folder, "rtm-manifest.*"))
	for _, path := range manifests {
		file, err := os.ReadFile(path)
		rtmtest.Must(t, err)
		_, body, _ := bytes.Cut(file, []byte("\n"))
		for _, text := range removed {
			body = bytes.ReplaceAll(body, []byte(text), nil)
		}
		version, field := 1, ""
		if method > 1 {
			version = 2
			field = fmt.Sprintf(`,"method":%d`, method)
		}
		body = bytes.ReplaceAll(body, fmt.Appendf(nil, `,"method":%d`, plan.AlgorithmRevision), []byte(field))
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

func stateReversedPolarity(t *testing.T, j rtmtest.Job) {
	file := editTraces(t, j, func(int, []byte, []byte) {})
	file[3257] = 1
	j.WriteFile("shots/001.sgy", file)
}

func TestShotsOfAnotherMethodAreMixedInOnlyIfTheirImageIsTheSame(t *testing.T) {
	t.Parallel()
	shots := rtmtest.Line(2)
	beside := shots[0].Scaled(1)
	beside.Source[grid.Y] = 50
	well := shots[0].Scaled(1)
	for i := range well.Receivers {
		well.Receivers[i] = grid.Point{300, 0, 50 + 5*float64(i)}
	}
	for _, c := range []struct {
		refusal string
		method  int
		prepare func(j rtmtest.Job)
		set     string
	}{
		{"", 1, func(rtmtest.Job) {}, ""},
		{"a later rtm", plan.AlgorithmRevision + 1, func(rtmtest.Job) {}, ""},
		{"shortened the offsets", 1, func(j rtmtest.Job) { j.WriteShots(beside) }, ""},
		{"each nearby source position", 1, func(j rtmtest.Job) { jitterSource(t, j, 1) }, ""},
		{"bias of unsigned", 1, func(j rtmtest.Job) { makeUnsigned(t, j, 1<<31, 1e5) }, ""},
		{"wrong format code", 1, func(j rtmtest.Job) { mislabelAsIBM(t, j) }, ""},
		{"ignored the polarity", 3, func(j rtmtest.Job) { stateReversedPolarity(t, j) }, ""},
		{"along a well", 3, func(j rtmtest.Job) { j.WriteShots(well) }, "data.edge_taper=20"},
		{"low-pass the Ricker", 1, func(rtmtest.Job) {}, "propagation.max_frequency=30"},
		{"before their band-pass", 2, func(rtmtest.Job) {}, "data.bandpass=[2, 4, 60, 70]"},
		{"density of each cell", 2, func(rtmtest.Job) {}, "model.density=$/vp.npy"},
		{"without band-limiting", 2, func(j rtmtest.Job) { j.WriteModel("vp.npy", 2, twoLayers(2000, 300, 2200)) }, "propagation.spacing=[12, 10]"},
		{"other anisotropic equations", 2, func(rtmtest.Job) {}, "model={vp=\"$/vp.npy\", spacing=[10, 10], epsilon=0.1, delta=0.1}"},
		{"", 4, func(rtmtest.Job) {}, ""},
		{"other finite differences", 4, func(rtmtest.Job) {}, "model.density=$/vp.npy"},
		{"on a uniform grid", 4, func(j rtmtest.Job) { j.WriteModel("vp.npy", 2, twoLayers(2000, 100, 3000)) }, "propagation.spacing=auto"},
	} {
		sets := []string{"imaging.phase=adjoint", onModelGrid, cmp.Or(c.set, "data.shots=all")}
		j := rtmtest.New(t, 2, shots[0], shots[1].Scaled(math.NaN()))
		c.prepare(j)
		_, err := j.Try(1, sets...)
		rtmtest.WantFailure(t, err, "The other 1 are saved")
		setStoredMethod(t, j.Path("image.work"), c.method)
		j.WriteShots(shots[1].Scaled(100)) // Neither the floats nor the unsigned samples of shot 1 are then wild.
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

func TestAShotThatWasStackedWithItsSpikeOpensAloneAndIsNotMixedIn(t *testing.T) {
	t.Parallel()
	shots := rtmtest.Line(2)
	shots[0].Traces[5][110] = 1e3
	j := rtmtest.New(t, 2, shots[0], shots[1].Scaled(math.NaN()))
	sets := []string{"imaging.phase=adjoint", onModelGrid}
	_, err := j.Try(1, append(sets, "data.keep_wild=true")...)
	rtmtest.WantFailure(t, err, "The other 1 are saved")
	// Method 3 kept every spike, and had no key for that.
	setStoredMethod(t, j.Path("image.work"), 3, `"data.keep_wild":"true",`)
	j.WriteShots(shots[1])
	j.Migrate(1, append(sets, "data.shots=2", "output.image=$/new.npy")...)

	rtmtest.Must(t, restack(t, j, sets, "image.work"))
	rtmtest.WantRefusal(t, restack(t, j, sets, "image.work", "new.stack"), "shot 1", "spikes")
	_, err = j.Try(1, sets...)
	rtmtest.WantRefusal(t, err, "shot 1", "spikes")
}
