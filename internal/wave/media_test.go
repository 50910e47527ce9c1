package wave_test

import (
	"math"
	"slices"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/devicetest"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/internal/wave/wavetest"
)

func uniform(s wavetest.Stone) func(grid.Point) wavetest.Stone {
	return func(grid.Point) wavetest.Stone { return s }
}

// softened returns the model with elliptical rock around a source, as a run has it.
func softened(t *testing.T, m wavetest.Model, speed float64, at grid.Point) func(*physics.Properties) error {
	stations, err := physics.NewEtaTaper(m.Scheme, speed, []grid.Point{at}, m.Rock)
	wavetest.Must(t, err)
	return func(r *physics.Properties) error {
		err := m.Rock(r)
		stations.Apply(r)
		return err
	}
}

// qPTime returns the exact travel time over an offset at an angle to the axis: that of the latest plane wave.
func qPTime(distance, angle, v float64, s wavetest.Stone) (latest float64) {
	const f = 0.85
	for a := -math.Pi / 2; a < math.Pi/2; a += 1e-3 {
		sin2 := square(math.Sin(angle + a))
		root := math.Sqrt(square(1+2*s.Epsilon*sin2/f) - 8*(s.Epsilon-s.Delta)*sin2*(1-sin2)/f)
		latest = max(latest, distance*math.Cos(a)/(v*math.Sqrt(1+s.Epsilon*sin2-f/2+f/2*root)))
	}
	return latest
}

// peak returns the level of a trace's maximum, to a fraction.
func peak(trace []float32) float64 {
	n := slices.Index(trace, slices.Max(trace))
	a, b, c := float64(trace[n-1]), float64(trace[n]), float64(trace[n+1])
	return float64(n) + (a-c)/(2*(a-2*b+c))
}

// The grid has six points per wavelength at the top of the band, 25 Hz.
func TestTravelTimesInTiltedRockAreExactAndNoShearFollows(t *testing.T) {
	const v, near, far = 3000.0, 700.0, 1500.0
	stone := wavetest.Stone{Density: 2000, Epsilon: 0.24, Delta: 0.08, Tilt: 45}
	m := wavetest.New(grid.Index{175, 1, 105}, grid.Point{20, 0, 20}, 8, 10, v, nil).With(true, 3700, uniform(stone))
	m.Step = 0.0005
	from, angles := grid.Point{1703, 0, 407}, []float64{-90, -65, -45, -20, 0, 25, 45, 70}
	var to []grid.Point
	for _, angle := range angles {
		for _, r := range []float64{near, far} {
			to = append(to, grid.Point{from[0] + r*math.Sin(angle*math.Pi/180), 0, from[2] + r*math.Cos(angle*math.Pi/180)})
		}
	}
	late := func(traces [][]float32) (worst float64) {
		for i := 0; i < len(traces); i += 2 {
			tail := traces[i][int(peak(traces[i])+0.2/m.Step):]
			worst = max(worst, float64(max(slices.Max(tail), -slices.Min(tail))/slices.Max(traces[i])))
		}
		return worst
	}
	traces := recordIn(t, devicetest.CPU(t), m, softened(t, m, v, from), m.Ricker(0.7, from), to...)
	isotropic := m.With(true, 3700, uniform(wavetest.Stone{Density: 2000}))
	isotropic.Step = m.Step
	lag := peak(record(t, devicetest.CPU(t), isotropic, m.Ricker(0.7, from), to[1])[0])*m.Step - far/v // of a 2D peak behind its arrival
	for i, angle := range angles {
		got, want := peak(traces[2*i+1])*m.Step-lag, qPTime(far, (angle-stone.Tilt)*math.Pi/180, v, stone)
		if !(math.Abs(got/want-1) < 0.003) {
			t.Errorf("%g° from the vertical: %g s, want %g", angle, got, want)
		}
	}
	soft, hard := late(traces), late(record(t, devicetest.CPU(t), m, m.Ricker(0.7, from), to...))
	if !(soft < 0.02 && hard > 0.2) {
		t.Errorf("what follows the P wave is %.2g of it, and %.2g without elliptical rock at the source", soft, hard)
	}
}

func TestIsotropicRockGivesTheAcousticTraces(t *testing.T) {
	for _, shape := range []grid.Index{{70, 1, 50}, {24, 22, 26}} {
		m := wavetest.New(shape, grid.Point{10, 11, 9}, 8, 15, 3000, wavetest.Rough)
		tilted := m.With(true, 3000, func(p grid.Point) wavetest.Stone { return wavetest.Stone{Density: 2300, Tilt: p[0] / 5, Azimuth: 30} })
		m.Step = tilted.Step
		from, to := grid.Point{43, 52, 38}, grid.Point{187, 160, 171}
		want := record(t, devicetest.CPU(t), m, m.Ricker(0.35, from), to)[0]
		if e := wavetest.Misfit(record(t, devicetest.CPU(t), tilted, m.Ricker(0.35, from), to)[0], want); !(e < 0.01) {
			t.Errorf("%v: misfit %.2g", shape, e)
		}
	}
}

func TestJumpsInTiltAnisotropyAndDensityStayBounded(t *testing.T) {
	for name, m := range wavetest.Each(grid.Index{40, 1, 36}, 8, 15) {
		trace := record(t, devicetest.CPU(t), m, m.Ricker(20000*m.Step, grid.Point{200, 0, 150}), grid.Point{300, 0, 60})[0]
		size := func(from, to int) float32 { return max(slices.Max(trace[from:to]), -slices.Min(trace[from:to])) }
		if first, middle, last := size(0, 2000), size(8000, 10000), size(18000, 20000); !(last < first/20 && last < 2*middle+1e-4*first) {
			t.Errorf("%s: the trace peaks at %.2g, later at %.2g, and at the end at %.2g", name, first, middle, last)
		}
	}
}

// With one velocity, an interface reflects (ρ₂ − ρ₁)/(ρ₂ + ρ₁) of an image source at every angle. A free surface reflects −1.
func TestReflectionsHaveTheirExactAmplitudes(t *testing.T) {
	layered := func(p grid.Point) wavetest.Stone {
		return wavetest.Stone{Density: map[bool]float64{true: 1000, false: 2500}[p[grid.Z] < 205]}
	}
	for _, shape := range []grid.Index{{50, 1, 32}, {26, 12, 28}} {
		plain := wavetest.New(shape, grid.Point{10, 10, 10}, 8, 8, 2000, nil)
		from, to := grid.Point{53, 55 * float64(plain.Grid.Dims-2), 14}, grid.Point{201, 50 * float64(plain.Grid.Dims-2), 27}
		for name, c := range map[string]struct {
			m                   wavetest.Model
			surface             bool
			mirror, coefficient float64
		}{
			"density":              {plain.With(false, 2700, layered), false, 205, 1.5 / 3.5},
			"density, tilted":      {plain.With(true, 2700, layered), false, 205, 1.5 / 3.5},
			"free surface":         {plain, true, 0, -1},
			"free surface, tilted": {plain.With(true, 2000, uniform(wavetest.Stone{Density: 1000, Tilt: 30})), true, 0, -1},
		} {
			if c.m.Anisotropic && plain.Grid.Dims == 3 {
				continue // slow, and the passes are those of 2D
			}
			c.m.Step, c.m.FreeSurface = 0.001, c.surface
			s, image := c.m.Ricker(0.35, from), from
			image[grid.Z] = 2*c.mirror - from[grid.Z]
			got, direct, echo := record(t, devicetest.CPU(t), c.m, s, to)[0], exact(c.m.Scheme, s.Clock, from, to), exact(c.m.Scheme, s.Clock, image, to)
			for n := range got {
				got[n], echo[n] = got[n]-direct[n], float32(c.coefficient)*echo[n]
			}
			height := (slices.Max(got) - slices.Min(got)) / (slices.Max(echo) - slices.Min(echo))
			if e := wavetest.Misfit(got, echo); !(e < 0.05 && math.Abs(float64(height)-1) < 0.03) {
				t.Errorf("%s, %dD: the reflection has %.3g of its height, and a misfit of %.2g", name, plain.Grid.Dims, height, e)
			}
		}
	}
}

func TestEdgesOfTiltedRockReflectLittle(t *testing.T) {
	stone := wavetest.Stone{Density: 2000, Epsilon: 0.24, Delta: 0.08, Tilt: 35}
	traces := func(margin int) [][]float32 {
		m := wavetest.New(grid.Index{101 + 2*margin, 1, 101 + 2*margin}, grid.Point{15, 0, 15}, 8, 14, 2500, nil).With(true, 3050, uniform(stone))
		at := func(x, z float64) grid.Point { return grid.Point{x + 15*float64(margin), 0, z + 15*float64(margin)} }
		from := at(750, 750)
		return recordIn(t, devicetest.CPU(t), m, softened(t, m, 2500, from), m.Ricker(0.95, from), at(200, 100), at(1400, 650), at(800, 1400), at(1300, 60))
	}
	got := traces(0)
	for i, want := range traces(100) { // a whole number of the stations' lattice cells
		if e := wavetest.Misfit(got[i], want); !(e < 0.01) {
			t.Errorf("receiver %d: the edges add %.2g", i, e)
		}
	}
}

// Elliptical rock is isotropic rock stretched by √(1+2ε) across the axis.
func TestAWaveAlongTheTopOfAnisotropicRockKeepsItsStrength(t *testing.T) {
	const epsilon, offset = 0.2, 3000
	m := wavetest.New(grid.Index{221, 1, 30}, grid.Point{15, 0, 15}, 8, 10, 2000, nil).With(true, 2400, uniform(wavetest.Stone{Density: 2000, Epsilon: epsilon, Delta: epsilon}))
	s, stretch := m.Ricker(1.5, grid.Point{150, 0, 20}), math.Sqrt(1+2*epsilon)
	got, want := record(t, devicetest.CPU(t), m, s, grid.Point{150 + offset, 0, 20})[0], exact(m.Scheme, s.Clock, grid.Point{}, grid.Point{offset / stretch})
	if ratio := float64(slices.Max(got)/slices.Max(want)) * stretch; !(math.Abs(ratio-1) < 0.1) {
		t.Errorf("it has %.2f of its amplitude", ratio)
	}
}
