package rtm_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/rtm"
	"rtm.example/rtm/rtm/result"
)

func TestARunResumesOnOtherRanksAndDevices(t *testing.T) {
	want := uninterruptedImage(t, 4)
	eachDevice(t, func(t *testing.T, device string) {
		j := unfinishedJob(t, "output.save_every=0s")
		got, report := j.Migrate(3, device, ranksPerShot(1))
		rtmtest.WantSame(t, got, want, 1e-4)
		wantCounts(t, report, 3, 1)
		if left := rtmtest.Contents(t, j.Dir); left["image.work"] != "" || left["image.stack"] == "" {
			t.Errorf("the work folder did not become the stack: %v", left)
		}
	})
}

func TestAStopOnAnyRankSavesTheFinishedShots(t *testing.T) {
	const shots = 24
	want := uninterruptedImage(t, shots)
	for _, c := range []struct{ ranks, perShot, stopped int }{{1, 1, 0}, {3, 1, 2}, {4, 2, 3}} {
		j := rtmtest.New(t, 2, rtmtest.Line(shots)...)
		stop := make(chan struct{})
		config := j.Config(ranksPerShot(c.perShot))
		request := sync.OnceFunc(func() { close(stop) })
		_, err := rtmtest.Ranks(t, c.ranks, func(rank int, o rtm.Options) (*result.Report, error) {
			if rank == c.stopped {
				o.Stop = stop
			}
			o.Progress = func(done, _ int, _ float64) {
				if done >= 2 {
					request()
				}
			}
			return rtm.Migrate(t.Context(), config, o)
		})
		if !errors.Is(err, rtm.ErrStopped) {
			t.Fatalf("%+v: the run ended with %v", c, err)
		}
		got, report := j.Migrate(2, ranksPerShot(1))
		rtmtest.WantText(t, err.Error(), fmt.Sprintf("%d of %d shots saved", report.ShotsResumed, shots))
		rtmtest.WantSame(t, got, want, rtmtest.Rounding)
		wantCounts(t, report, max(report.ShotsResumed, 2), shots-report.ShotsResumed)
	}
}

func TestChangedInputsAreRefusedByName(t *testing.T) {
	t.Parallel()
	fixed := []string{"propagation.spacing=model", "propagation.time_step=0.002", "propagation.max_frequency=50"}
	j := unfinishedJob(t, fixed...)
	j.WriteModel("other.npy", 2, func(x, z float64) float64 {
		return rtmtest.Velocity + math.Floor(x/600)*math.Floor(z/400)/8
	})
	saved := rtmtest.Contents(t, j.Path("image.work"))
	refused := func(name string, sets ...string) {
		t.Helper()
		_, err := j.Try(2, append(fixed, sets...)...)
		rtmtest.WantRefusal(t, err, name, "-discard-state")
		if now := rtmtest.Contents(t, j.Path("image.work")); !maps.Equal(now, saved) {
			t.Fatalf("%v changed the state from %v to %v", sets, saved, now)
		}
	}
	for _, set := range []string{
		"model.vp=$/other.npy", "data.mute=[[0, 0.1]]", "data.bandpass=[2, 4, 30, 40]", "data.shots=2-4",
		"source.peak_frequency=19", "source.delay=0.01", "propagation.max_frequency=45", "propagation.order=12",
		"propagation.time_step=0.001", "imaging.phase=adjoint", "imaging.aperture=100",
		"data.source_depth=20", "data.receiver_depth=20", "data.datum=5",
	} {
		key, _, _ := strings.Cut(set, "=")
		refused(key, set)
	}
	refused("grid", "propagation.spacing=[8, 8]")
	refused("the origin (0, 0) at depth 1 ", "model.origin=[0, 1]")
	second := rtmtest.Line(2)[1]
	deeper := second.Moved(func(p grid.Point) grid.Point { return grid.Point{p[0], p[1], p[2] + 1} })
	for _, changed := range []rtmtest.Shot{second.Scaled(1.001), deeper} {
		j.WriteShots(changed)
		refused("shot 2")
	}

	report, err := rtm.Migrate(t.Context(), j.Config(), rtm.Options{DiscardState: true})
	rtmtest.Must(t, err)
	wantCounts(t, report, 0, 4)
}

func TestAModelThatChangesDuringARunEndsIt(t *testing.T) {
	want := uninterruptedImage(t, 4)
	j := rtmtest.New(t, 2, rtmtest.Line(4)...)
	rtmtest.Must(t, os.Chtimes(j.Path("vp.npy"), time.Time{}, time.Unix(1e9, 0)))
	finish := startAndPause(t, j)
	j.WriteModel("vp.npy", 2, func(_, _ float64) float64 { return 0.9 * rtmtest.Velocity })
	rtmtest.WantFailure(t, finish(), "model.vp", "vp.npy changed during the run")
	j.WriteModel("vp.npy", 2, func(_, _ float64) float64 { return rtmtest.Velocity })
	got, report := j.Migrate(1, "imaging.aperture=inf")
	rtmtest.WantSame(t, got, want, rtmtest.Rounding)
	wantCounts(t, report, 1, 3)
}

func TestTheSkippedTracesOfSavedShotsAreCounted(t *testing.T) {
	shots := rtmtest.Line(3)
	shots[0].Traces[4][9], shots[1].Traces[5][9] = float32(math.NaN()), float32(math.Inf(1))
	j := rtmtest.New(t, 2, shots[0], shots[1], shots[2].Scaled(math.NaN()))
	_, err := j.Try(1)
	rtmtest.WantFailure(t, err, "The other 2 are saved")
	j.WriteShots(shots[2])
	if _, report := j.Migrate(2); report.TracesSkipped != 2 {
		t.Errorf("the report counts %d skipped traces, want 2", report.TracesSkipped)
	}
}

func TestNewShotsPathsAndFiltersDoNotPreventResuming(t *testing.T) {
	j := unfinishedJob(t)
	further := rtmtest.Reflection(2, 5, 550) // It extends the line, so the saved shots keep their areas.
	j.WriteShots(further)
	rtmtest.Must(t, errors.Join(os.Rename(j.Path("shots"), j.Path("moved")),
		os.Rename(j.Path("vp.npy"), j.Path("moved.npy"))))
	filters := []string{"imaging.illumination=true", "imaging.laplacian=true", "output.spacing=[5, 5]"}
	sets := append(filters, `data.files=["$/moved/*.sgy"]`, "model.vp=$/moved.npy", "compute.wavefield=checkpoints")
	if plan, err := rtm.Plan(t.Context(), j.Config(sets...), 0, rtm.Options{}); err != nil || plan.ShotsResumed != 3 {
		t.Errorf("the plan is %+v, with the error %v", plan, err)
	}
	got, report := j.Migrate(1, sets...)
	want, _ := rtmtest.New(t, 2, append(rtmtest.Line(4), further)...).Migrate(1, filters...)
	rtmtest.WantSame(t, got, want, 1e-4)
	wantCounts(t, report, 3, 2)
}

func TestDamagedStateIsNeverReadAsGood(t *testing.T) {
	t.Parallel()
	want := uninterruptedImage(t, 4)
	for _, pattern := range []string{"rtm-manifest.*", "rtm-tiles.*"} {
		j := unfinishedJob(t)
		paths, _ := filepath.Glob(j.Path("image.work/" + pattern))
		for _, path := range paths {
			data, err := os.ReadFile(path)
			rtmtest.Must(t, err)
			data[len(data)/2] ^= 1
			rtmtest.Must(t, os.WriteFile(path, data, 0o666))
		}
		_, err := j.Try(1)
		rtmtest.WantRefusal(t, err, "damaged", "-discard-state")
		rtmtest.WantRefusal(t, rtm.Stack(t.Context(), j.Config(), []string{j.Path("image.work")}, rtm.Options{}),
			"damaged", "run the migration again")
		_, err = rtm.Migrate(t.Context(), j.Config(), rtm.Options{DiscardState: true})
		rtmtest.Must(t, err)
		rtmtest.WantSame(t, j.Image(), want, rtmtest.Rounding)
	}
}
