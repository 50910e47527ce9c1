package rtm_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"sync"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/rtm"
	"rtm.example/rtm/rtm/result"
)

const modelledShots = "output.shots=$/new/shots.sgy"

// stopModelling models a job's shots until two are done, and returns the error that says so.
func stopModelling(t *testing.T, j rtmtest.Job, ranks int, sets ...string) error {
	t.Helper()
	c := j.Config(append(sets, modelledShots)...)
	stop := make(chan struct{})
	request := sync.OnceFunc(func() { close(stop) })
	_, err := rtmtest.Ranks(t, ranks, func(_ int, o rtm.Options) (*result.Report, error) {
		o.Stop = stop
		o.Progress = func(done, _ int, _ float64) {
			if done >= 2 {
				request()
			}
		}
		return rtm.Model(t.Context(), c, o)
	})
	if !errors.Is(err, rtm.ErrStopped) {
		t.Fatalf("the run ended with %v", err)
	}
	return err
}

func tryModelling(t *testing.T, j rtmtest.Job, ranks int, sets ...string) (*result.Report, error) {
	c := j.Config(append([]string{modelledShots}, sets...)...)
	return rtmtest.Ranks(t, ranks, func(_ int, o rtm.Options) (*result.Report, error) {
		return rtm.Model(t.Context(), c, o)
	})
}

func TestStoppedModellingResumesOnOtherRanks(t *testing.T) {
	const shots = 24
	j := rtmtest.New(t, 2, rtmtest.Line(shots)...)
	_, err := tryModelling(t, j, 1)
	rtmtest.Must(t, err)
	want := rtmtest.ReadSEGY(t, j.Path("new/shots.sgy"))
	stopped := stopModelling(t, j, 4, ranksPerShot(2))
	report, err := tryModelling(t, j, 3, ranksPerShot(1))
	rtmtest.Must(t, err)
	if report.ShotsResumed < 2 || report.ShotsResumed+report.ShotsModelled != shots {
		t.Errorf("%d shots were resumed and %d modelled", report.ShotsResumed, report.ShotsModelled)
	}
	rtmtest.WantText(t, stopped.Error(), fmt.Sprintf("%d of %d shots saved", report.ShotsResumed, shots))
	rtmtest.WantSame(t, rtmtest.ReadSEGY(t, j.Path("new/shots.sgy")), want, rtmtest.Rounding)
	rtmtest.WantSame(t, rtmtest.ReadSEGY(t, j.Path("new/shots.sgy.backup-1/shots.sgy")), want, 0)
	if left, _ := os.ReadDir(j.Path("new")); len(left) != 3 { // the shots, their report and their backup
		t.Errorf("%v are left", left)
	}
	_, err = rtm.Plan(t.Context(), j.Config(`data.files=["$/new/*/*.sgy", "$/new/*"]`), 0, rtm.Options{})
	rtmtest.WantRefusal(t, err, "no readable file matches") // although the backup does
	plan, err := rtm.Plan(t.Context(), j.Config(`data.files=["$/new/*"]`), 0, rtm.Options{})
	if err != nil || plan.Shots != shots {
		t.Errorf("the plan is %+v, with the error %v", plan, err)
	}
}

func TestModellingRefusesChangedInputsByName(t *testing.T) {
	line := rtmtest.Line(24)
	j := rtmtest.New(t, 2, line...)
	j.WriteModel("other.npy", 2, func(_, _ float64) float64 { return rtmtest.Velocity + 1 })
	fixed := "imaging.aperture=inf"
	_ = stopModelling(t, j, 1, fixed)
	saved := rtmtest.Contents(t, j.Path("new"))
	refused := func(name string, sets ...string) {
		t.Helper()
		_, err := tryModelling(t, j, 2, append(sets, fixed)...)
		rtmtest.WantRefusal(t, err, name, "-discard-state")
		if now := rtmtest.Contents(t, j.Path("new")); !maps.Equal(now, saved) {
			t.Fatalf("%v changed the state from %v to %v", sets, saved, now)
		}
	}
	for _, set := range []string{
		"model.vp=$/other.npy", "source.peak_frequency=19", "data.shots=1-5", "output.shots_byte_order=little",
	} {
		key, _, _ := strings.Cut(set, "=")
		refused(key, set)
	}
	for _, shot := range line {
		source := shot.Source
		shot = shot.Moved(func(p grid.Point) grid.Point { return grid.Point{p[0], p[1], p[2] + 1} })
		shot.Source = source
		j.WriteShots(shot)
	}
	refused("the receivers")
	for _, shot := range line {
		j.WriteShots(shot.Lasting(0.2))
	}
	refused("sampling")

	report, err := rtm.Model(t.Context(), j.Config(modelledShots, "data.shots=1"), rtm.Options{DiscardState: true})
	if err != nil || report.ShotsResumed != 0 || report.ShotsModelled != 1 {
		t.Errorf("starting afresh gives %+v, with the error %v", report, err)
	}
}
