package rtm_test

import (
	"math"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/testutil/rtmtest"
)

// flankReflection returns a short spread, and the reflection from a vertical plane that lies a
// distance from its source along x.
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
	noise := flankReflection(2, 100, 0.6).Mapped(func(t, _ float64) float64 {
		return math.Sin(700*t*t+60*t) * math.Sin(45*t)
	})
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

// A square spread around its source in a uniform medium has the symmetries of a square. So must
// its image, with the aperture's taper and the absorbing layers on each of the four sides.
func TestTheApertureTapersEverySideAlike(t *testing.T) {
	t.Parallel()
	const cells = 21 // along x and y, with the source in the middle
	shot := rtmtest.Spread(3, 1, 40, 80).Moved(func(p grid.Point) grid.Point {
		return grid.Point{p[grid.X] + 160, p[grid.Y] + 160, p[grid.Z]}
	})
	image, _ := rtmtest.New(t, 3, shot).Migrate(1, "model.vp=2000", "model.shape=[21, 21, 16]",
		"model.spacing=[20, 20, 20]", onModelGrid, "source.peak_frequency=10", "data.mute=[]", "imaging.aperture=80")
	for name, counterpart := range map[string]func(x, y int) int{
		"reversed along x":     func(x, y int) int { return (cells-1-x)*cells + y },
		"with x and y swapped": func(x, y int) int { return y*cells + x },
	} {
		var other []float32
		for i := range cells * cells {
			other = append(other, image.Trace(counterpart(i/cells, i%cells))...)
		}
		if m := rtmtest.Misfit(other, image.Data); !(m < rtmtest.Rounding) {
			t.Errorf("%s, the image changes by %.3g", name, m)
		}
	}
}
