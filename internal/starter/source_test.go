package starter_test

import (
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/rtmtest"
	"rtm.example/rtm/rtm"
)

func TestTheDraftTakesTheDelayAndTheKindOfSourceFromTheDirectWave(t *testing.T) {
	line := func(r, t float64) float64 { return rtmtest.Pressure(2, r, t) }
	point := func(r, t float64) float64 { return rtmtest.Pressure(3, r, t) }
	for name, c := range map[string]struct {
		direct      func(r, t float64) float64
		delay       float64
		pointSource bool
		proved      bool
	}{
		"modelled in 2D":     {line, 0, false, true},
		"late":               {line, 0.117, false, true},
		"reversed":           {func(r, t float64) float64 { return -line(r, t) }, 0.05, false, true},
		"a point source":     {point, 0.05, true, true},
		"gained like a line": {func(r, t float64) float64 { return point(r, t) * math.Sqrt(r) }, 0.05, true, false},
		// The sea surface's ghost nearly cancels the direct wave, which is then far weaker than the reflection.
		"a streamer": {func(r, t float64) float64 { return point(r, t) - point(math.Hypot(r, 20), t) }, 0.04, true, false},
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
		if math.Abs(drafted.Source.Delay-c.delay) > 0.0011 || drafted.Data.PointSource != c.pointSource || (checks == "") != c.proved || len(plan.Warnings) > 0 {
			t.Errorf("%s: the delay is %g and point_source %t, with %q and %q", name, drafted.Source.Delay, drafted.Data.PointSource, checks, plan.Warnings)
		}
		if (drafted.Data.Polarity == "reversed") != (name == "reversed") {
			t.Errorf("%s: the polarity is %s", name, drafted.Data.Polarity)
		}
	}
}

func TestTheDelayIsFoundInShallowWaterAndBetweenWells(t *testing.T) {
	const delay = 0.1
	line := func(from float64) (s rtmtest.Shot) {
		return rtmtest.Spread(2, 1, 10, 440).Moved(func(p grid.Point) grid.Point {
			if p[grid.X] != 10 {
				p[grid.X] += from
			}
			return p
		})
	}
	wells := line(0).Moved(func(p grid.Point) grid.Point { return grid.Point{550, 0, 60 + p[grid.X]/2} })
	wells.Source = grid.Point{50, 0, 170}
	for name, c := range map[string]struct {
		shot  rtmtest.Shot
		water float64
	}{"a split spread": {line(0), 40}, "a streamer": {line(120), 40}, "two wells": {wells, 400}} {
		j := rtmtest.New(t, 2, c.shot.Lasting(0.6))
		j.WriteModel("vp.npy", 2, func(_, z float64) float64 { return 1500 + min(max(z-c.water, 0), 1)*(400+0.6*z) })
		_, err := rtm.Model(t.Context(), j.Config("output.shots=$/modelled.sgy", "source.peak_frequency=12", "source.delay=0.1"), rtm.Options{})
		rtmtest.Must(t, err)
		if drafted, _, checks := draft(t, j, "new.toml", "modelled.sgy", "vp.npy"); math.Abs(drafted.Source.Delay-delay) > 0.0031 {
			t.Errorf("%s: the delay is %g, with %q", name, drafted.Source.Delay, checks)
		}
	}
}

func TestAFarReflectionIsNotTakenForTheDirectWave(t *testing.T) {
	s := rtmtest.Spread(2, 1, 0, 600).Moved(func(p grid.Point) grid.Point { return grid.Point{p[grid.X] + 1500, 0, p[grid.Z]} })
	s.Source[grid.X] = 0
	for i, g := range s.Receivers {
		s.Traces[i] = rtmtest.Exact(2, math.Hypot(g[grid.X], 600), 350)
	}
	j := rtmtest.New(t, 2, s)
	j.WriteArray("vp.npy", rtmtest.Array{Shape: []int{221, 41}, Data: slices.Repeat([]float32{rtmtest.Velocity}, 221*41)})
	if drafted, _, checks := draft(t, j, "new.toml", "shots/001.sgy", "vp.npy"); drafted.Source.Delay != 0 || !strings.Contains(checks, "no direct wave") {
		t.Errorf("the delay is %g, with %q", drafted.Source.Delay, checks)
	}
}

func TestSwellAndHumDoNotSetTheFrequency(t *testing.T) {
	clean := rtmtest.Reflection(2, 1, 300).Lasting(1.2).Scaled(1)
	for i := range clean.Traces {
		clean.Traces[i] = rtmtest.Exact(2, 500, len(clean.Traces[i]))
	}
	want, _, _ := draft(t, rtmtest.New(t, 2, clean), "new.toml", "shots/001.sgy", "vp.npy")
	height := float64(slices.Max(clean.Traces[0]))
	for _, hertz := range []float64{2, 50} {
		noisy := clean.Mapped(func(t, v float64) float64 { return v + 0.3*height*math.Sin(2*math.Pi*hertz*t) })
		if got, _, _ := draft(t, rtmtest.New(t, 2, noisy), "new.toml", "shots/001.sgy", "vp.npy"); math.Abs(got.Source.PeakFrequency-want.Source.PeakFrequency) > 2.6 {
			t.Errorf("noise at %g Hz moves the peak from %g to %g Hz", hertz, want.Source.PeakFrequency, got.Source.PeakFrequency)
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
