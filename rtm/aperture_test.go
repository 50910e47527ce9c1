package rtm_test

import (
	"math"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/testutil/rtmtest"
)

// flankReflection returns a short spread, and the reflection from a vertical plane that lies a distance from its source along x.
func flankReflection(dims int, distance, seconds float64) rtmtest.Shot {
	s := rtmtest.Spread(dims, 1, 60, 120)
	for i, g := range s.Receivers {
		r := math.Hypot(s.Source[grid.X]+2*distance-g[grid.X], g[grid.Y]-s.Source[grid.Y])
		s.Traces[i] = rtmtest.Exact(dims, r, int(seconds/rtmtest.Interval))
	}
	return s
}

func TestTheApertureHoldsAFlankFartherAsideThanTheModelIsDeep(t *testing.T) {
	t.Parallel()
	for dims, model := range map[int][]string{
		2: {"model.shape=[201, 11]", "model.spacing=[10, 10]"},
		3: {"model.shape=[201, 13, 11]", "model.spacing=[10, 10, 10]"},
	} {
		j := rtmtest.New(t, dims, flankReflection(dims, 400, 0.5))
		sets := append(model, "model.vp=2000", "propagation.max_depth=80")
		got, _ := j.Migrate(1, sets...)
		want, _ := j.Migrate(1, append(sets, "imaging.aperture=inf")...)
		rtmtest.WantSame(t, got, want, 0.002)
	}
}

func TestTheApertureFollowsTheSpeedAtEachDepth(t *testing.T) {
	t.Parallel()
	// Noise is recorded from everywhere that the record reaches, and the fast layer carries waves far aside.
	noise := flankReflection(2, 100, 0.6).Mapped(func(t, _ float64) float64 { return math.Sin(700*t*t+60*t) * math.Sin(45*t) })
	j := rtmtest.New(t, 2, noise)
	j.WriteModel("vp.npy", 2, func(_, z float64) float64 { return 1500 + 3000*math.Min(math.Floor(z/200), 1) })
	sets := []string{"model.spacing=[50, 10]"}
	got, report := j.Migrate(1, sets...)
	want, _ := j.Migrate(1, append(sets, "imaging.aperture=inf")...)
	rtmtest.WantSame(t, got, want, 0.002)
	if last := report.Counters.Shots[0].Edges[0][1]; last > 1250 { // at 4,500 m/s throughout it would be 1,690 m
		t.Errorf("the aperture ends at %g m, as if the waves spent no time in the slow layer", last)
	}
}
