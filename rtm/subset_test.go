package rtm_test

import (
	"testing"

	"rtm.example/rtm/internal/testutil/rtmtest"
)

func TestShotStepThinsTheChosenShots(t *testing.T) {
	j := rtmtest.New(t, 2, rtmtest.Line(7)...)
	want, _ := j.Migrate(1, "data.shots=2,5")
	got, report := j.Migrate(1, "data.shots=2-7", "data.shot_step=3")
	rtmtest.WantSame(t, got, want, rtmtest.Rounding)
	wantCounts(t, report, 0, 2)
}

func TestMaxDepthGivesTheTopOfTheImage(t *testing.T) {
	j := rtmtest.New(t, 2, centreShot())
	whole, _ := j.Migrate(1, "propagation.spacing=model", "imaging.aperture=inf")
	got, _ := j.Migrate(1, "propagation.spacing=model", "imaging.aperture=inf", "propagation.max_depth=295")
	want := rtmtest.Array{Shape: []int{61, 31}}
	for i := range 61 {
		want.Data = append(want.Data, whole.Trace(i)[:31]...)
	}
	rtmtest.WantSame(t, got, want, 0.01)
}
