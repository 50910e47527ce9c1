package initconfig_test

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/testutil/rtmtest"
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
		if drafted.Propagation.FreeSurface != (name == "a streamer") {
			t.Errorf("%s: free_surface is %t", name, drafted.Propagation.FreeSurface)
		}
	}
}

// modelledStreamer returns a job with a shot that was modelled in 2D under water of that depth, in modelled.sgy.
func modelledStreamer(t *testing.T, water int, sets ...string) rtmtest.Job {
	t.Helper()
	shot := rtmtest.Spread(2, 1, 0, 900).Moved(func(p grid.Point) grid.Point { return grid.Point{400 + p[grid.X], 0, 9} })
	shot.Source = grid.Point{300, 0, 7}
	j := rtmtest.New(t, 2, shot.Lasting(1))
	const columns, depths, cell = 141, 41, 10
	column := slices.Repeat([]float32{1500}, depths)
	for k := water / cell; k < depths; k++ {
		column[k] = 1900 + 0.6*cell*float32(k)
	}
	j.WriteArray("vp.npy", rtmtest.Array{Shape: []int{columns, depths}, Data: slices.Repeat(column, columns)})
	sets = append(sets, "output.shots=$/modelled.sgy", "source.peak_frequency=12", "source.delay=0.1")
	_, err := rtm.Model(t.Context(), j.Config(sets...), rtm.Options{})
	rtmtest.Must(t, err)
	return j
}

func TestGhostsDraftAFreeSurfaceAndARunWithoutOneSaysSo(t *testing.T) {
	j := modelledStreamer(t, 1000, "propagation.free_surface=true")
	drafted, plan, checks := draft(t, j, "new.toml", "modelled.sgy", "vp.npy")
	if !drafted.Propagation.FreeSurface || drafted.Data.PointSource || drafted.Data.Polarity == "reversed" || len(plan.Warnings) > 0 {
		t.Errorf("the draft has %+v and %+v, with %q and %q", drafted.Propagation, drafted.Data, checks, plan.Warnings)
	}
	drafted.Propagation.FreeSurface = false
	plan, err := rtm.Plan(t.Context(), drafted, 0, rtm.Options{})
	rtmtest.Must(t, err)
	if !strings.Contains(strings.Join(plan.Warnings, "\n"), "propagation.free_surface = true") {
		t.Errorf("without a free surface the warnings are %q", plan.Warnings)
	}
}

func TestAShallowSeaFloorDoesNotMakeALineSourceAPoint(t *testing.T) {
	drafted, _, checks := draft(t, modelledStreamer(t, 50), "new.toml", "modelled.sgy", "vp.npy")
	if drafted.Data.PointSource || drafted.Propagation.FreeSurface {
		t.Errorf("point_source is %t and free_surface %t, with %q", drafted.Data.PointSource, drafted.Propagation.FreeSurface, checks)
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

// withNoise returns a shot whose traces hold one Ricker wavelet of height 1, and the noise for that trace and time.
func withNoise(frequency float64, noise func(trace int, t float64) float64) rtmtest.Shot {
	s, wavelet := rtmtest.Reflection(2, 1, 300).Lasting(3).Scaled(1), signal.Ricker{Frequency: frequency, Delay: 1.2}
	for i, trace := range s.Traces {
		for k := range trace {
			time := float64(k) * rtmtest.Interval
			trace[k] = float32(wavelet.At(time) + noise(i, time))
		}
	}
	return s
}

func TestBroadSwellIsLeftOutOfTheFitAndFiltered(t *testing.T) {
	for height, tolerance := range map[float64]float64{0: 0.1, 0.2: 0.1, 5: 1.1} { // the tolerance is in hertz
		s := withNoise(15, func(trace int, t float64) float64 {
			hertz := 0.5 + 0.05*float64(trace)
			return height * math.Sin(2*math.Pi*hertz*t+float64(trace))
		})
		drafted, _, _ := draft(t, rtmtest.New(t, 2, s), "new.toml", "shots/001.sgy", "vp.npy")
		if filtered := len(drafted.Data.Bandpass) > 0; math.Abs(drafted.Source.PeakFrequency-15) > tolerance || filtered != (height > 0) {
			t.Errorf("swell of height %g gives %g Hz, and the band-pass %v", height, drafted.Source.PeakFrequency, drafted.Data.Bandpass)
		}
	}
}

func TestAWaveletOfAFewHertzIsNotTakenForSwell(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	s := withNoise(2, func(int, float64) float64 { return 0.04 * r.NormFloat64() })
	drafted, _, _ := draft(t, rtmtest.New(t, 2, s), "new.toml", "shots/001.sgy", "vp.npy")
	if math.Abs(drafted.Source.PeakFrequency-2) > 0.6 || len(drafted.Data.Bandpass) > 0 {
		t.Errorf("the draft has %g Hz, and the band-pass %v", drafted.Source.PeakFrequency, drafted.Data.Bandpass)
	}
}

func TestTheDraftIsAsPrivateAsItsInputs(t *testing.T) {
	j := rtmtest.New(t, 2, rtmtest.Line(1)...)
	rtmtest.Must(t, os.Chmod(j.Path("shots/001.sgy"), 0o600))
	draft(t, j, "new.toml", "shots/001.sgy", "vp.npy")
	info, err := os.Stat(j.Path("new.toml"))
	rtmtest.Must(t, err)
	if info.Mode().Perm()&0o077 != 0 {
		t.Errorf("the mode is %v", info.Mode())
	}
}
