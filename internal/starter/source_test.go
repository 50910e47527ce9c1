package starter_test

import (
	"math"
	"os"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/rtmtest"
)

func TestTheDraftTakesTheDelayAndTheKindOfSourceFromTheDirectWave(t *testing.T) {
	line := func(r, t float64) float64 { return rtmtest.Pressure(2, r, t) }
	point := func(r, t float64) float64 { return rtmtest.Pressure(3, r, t) }
	for name, c := range map[string]struct {
		direct      func(r, t float64) float64
		delay       float64
		pointSource bool
	}{
		"modelled in 2D":     {line, 0, false},
		"late":               {line, 0.117, false},
		"reversed":           {func(r, t float64) float64 { return -line(r, t) }, 0.05, false},
		"a point source":     {point, 0.05, true},
		"gained like a line": {func(r, t float64) float64 { return point(r, t) * math.Sqrt(r) * (1 + 0.1*math.Sin(r)) }, 0.05, true},
		// The sea surface's ghost nearly cancels the direct wave, which is then far weaker than the reflection.
		"a streamer": {func(r, t float64) float64 { return point(r, t) - point(math.Hypot(r, 20), t) }, 0.04, true},
	} {
		s := rtmtest.Reflection(2, 1, 10).Lasting(0.7).Scaled(1)
		for i, g := range s.Receivers {
			r := math.Abs(g[grid.X] - s.Source[grid.X])
			for k := range s.Traces[i] {
				time := float64(k)*rtmtest.Interval - c.delay
				s.Traces[i][k] = float32(c.direct(r, time) + 0.3*point(math.Hypot(r, 700), time))
			}
		}
		drafted, plan, checks := draft(t, rtmtest.New(t, 2, s), "new.toml", "shots/001.sgy", "vp.npy")
		if math.Abs(drafted.Source.Delay-c.delay) > 0.0011 || drafted.Data.PointSource != c.pointSource || checks != "" || len(plan.Warnings) > 0 {
			t.Errorf("%s: the delay is %g and point_source %t, with %q and %q", name, drafted.Source.Delay, drafted.Data.PointSource, checks, plan.Warnings)
		}
	}
}

func TestTheDraftIsAsPrivateAsItsInputs(t *testing.T) {
	j := rtmtest.New(t, 2, rtmtest.Line(1)...)
	rtmtest.Must(t, os.Chmod(j.Path("shots/001.sgy"), 0o600))
	draft(t, j, "new.toml", "shots/001.sgy", "vp.npy")
	info, err := os.Stat(j.Path("new.toml"))
	if rtmtest.Must(t, err); info.Mode().Perm()&0o077 != 0 {
		t.Errorf("the mode is %v", info.Mode())
	}
}
