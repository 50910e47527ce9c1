package wave_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/cpu"
	"rtm.example/rtm/internal/device/devicetest"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/internal/wave/wavetest"
)

// The tolerances in this file lie just above the errors of the discretisation, which are the same
// on every processor. Those that measure rounding leave a factor of a few.

func uniform(s wavetest.Material) func(grid.Point) wavetest.Material {
	return func(grid.Point) wavetest.Material { return s }
}

// withLimitedAnellipticity returns a reader of the model's properties in which η falls to zero
// around a source, as it does in a run.
func withLimitedAnellipticity(t *testing.T, m wavetest.Model, speed float64, source grid.Point) physics.Earth {
	if !m.Anisotropic {
		return m.Properties
	}
	s := m.System()
	limiter, err := s.LimitAnellipticity(wave.Whole(s).Extent(), speed, physics.Stations{Source: source}, 1, m.Properties)
	wavetest.Must(t, err)
	return func(g grid.Grid, r *physics.Properties) error {
		if err := m.Properties(g, r); err != nil {
			return err
		}
		limiter.Apply(g, r)
		return nil
	}
}

// qPTime returns the exact travel time of the qP wave along a ray at an angle, in radians, to the
// symmetry axis, where the speed is v. The wavefront is the envelope of the plane waves, so this is
// the latest of their arrivals. The phase speed is that of Tsvankin (1996, Geophysics 61).
func qPTime(distance, angle, v float64, s wavetest.Material) (latest float64) {
	const f = 0.85 // 1 − vs²/vp²
	for a := -math.Pi / 2; a < math.Pi/2; a += 1e-3 {
		sin2 := square(math.Sin(angle + a))
		root := math.Sqrt(square(1+2*s.Epsilon*sin2/f) - 8*(s.Epsilon-s.Delta)*sin2*(1-sin2)/f)
		phaseSpeed := v * math.Sqrt(1+s.Epsilon*sin2-f/2+f/2*root)
		latest = max(latest, distance*math.Cos(a)/phaseSpeed)
	}
	return latest
}

// peak returns the fractional index of a trace's maximum, from a parabola through three samples.
func peak(trace []float32) float64 {
	n := slices.Index(trace, slices.Max(trace))
	a, b, c := float64(trace[n-1]), float64(trace[n]), float64(trace[n+1])
	return float64(n) + (a-c)/(2*(a-2*b+c))
}

// maxAbs returns the largest magnitude in a trace.
func maxAbs(trace []float32) float64 {
	return float64(max(slices.Max(trace), -slices.Min(trace)))
}

// The grid has six points per wavelength at the top of the band, 25 Hz.
func TestTravelTimesInTTIAreExactAndNoShearFollows(t *testing.T) {
	const v, near, far = 3000.0, 700.0, 1500.0
	medium := wavetest.Material{Density: 2000, Epsilon: 0.24, Delta: 0.08, Tilt: 45}
	m := wavetest.New(grid.Index{175, 1, 105}, grid.Point{20, 0, 20}, 8, 10, v, nil)
	m = m.With(true, 3700, uniform(medium))
	m.Step = 0.0005
	from := grid.Point{1703, 0, 407}
	angles := []float64{-90, -65, -45, -20, 0, 25, 45, 70}
	var to []grid.Point // a near and a far receiver at each angle
	for _, angle := range angles {
		sin, cos := math.Sincos(angle * math.Pi / 180)
		for _, r := range []float64{near, far} {
			to = append(to, grid.Point{from[grid.X] + r*sin, 0, from[grid.Z] + r*cos})
		}
	}
	source := m.Ricker(0.7, from)
	traces := recordIn(t, devicetest.CPU(t), m, withLimitedAnellipticity(t, m, v, from), source, to...)

	// In 2D a wave peaks a little after it arrives.
	lag := peak(exact(m.Scheme, source.Clock, grid.Point{}, grid.Point{2000 * far / v}))*m.Step - far/v
	for i, angle := range angles {
		got := peak(traces[2*i+1])*m.Step - lag
		want := qPTime(far, (angle-medium.Tilt)*math.Pi/180, v, medium)
		if !(math.Abs(got/want-1) < 0.0018) {
			t.Errorf("%g° from the vertical: %g s, want %g", angle, got, want)
		}
	}

	shear := func(traces [][]float32) (worst float64) { // as a fraction of the P wave
		for i := 0; i < len(traces); i += 2 {
			tail := traces[i][int(peak(traces[i])+0.2/m.Step):]
			worst = max(worst, maxAbs(tail)/float64(slices.Max(traces[i])))
		}
		return worst
	}
	limited := shear(traces)
	unlimited := shear(record(t, devicetest.CPU(t), m, source, to...))
	if !(limited < 0.006 && unlimited > 0.15) {
		t.Errorf("what follows the P wave is %.3g of it, and %.3g without the limit on η", limited, unlimited)
	}
}

func TestTTIWithoutAnisotropyGivesTheAcousticTraces(t *testing.T) {
	for _, shape := range []grid.Index{{70, 1, 50}, {24, 22, 26}} {
		m := wavetest.New(shape, grid.Point{10, 11, 9}, 8, 15, 3000, wavetest.RoughSpeed)
		tti := m.With(true, 3000, func(p grid.Point) wavetest.Material {
			return wavetest.Material{Density: 2300, Tilt: p[grid.X] / 5, Azimuth: 30}
		})
		m.Step = tti.Step
		source, to := m.Ricker(0.35, grid.Point{43, 52, 38}), grid.Point{187, 160, 171}
		if m.Grid.Dims == 3 { // a step costs a hundred times as much
			source, to = m.Ricker(0.07, grid.Point{43, 52, 38}), grid.Point{97, 100, 81}
		}
		want := record(t, devicetest.CPU(t), m, source, to)[0]
		source.Radiation = tti.Ricker(0, source.Points...).Radiation
		got := record(t, devicetest.CPU(t), tti, source, to)[0]
		if e := wavetest.Misfit(got, want); !(e < 1e-4) {
			t.Errorf("%v: misfit %.2g", shape, e)
		}
	}
}

func TestJumpsInTiltAnisotropyAndDensityStayBounded(t *testing.T) {
	for name, m := range wavetest.Each(grid.Index{40, 1, 36}, 8, 15) {
		source := m.Ricker(20000*m.Step, grid.Point{200, 0, 150})
		trace := record(t, devicetest.CPU(t), m, source, grid.Point{300, 0, 60})[0]
		first, middle, last := maxAbs(trace[:2000]), maxAbs(trace[8000:10000]), maxAbs(trace[18000:20000])
		const rounding = 2e-5
		if !(last < 1.2e-4*first && last < middle+rounding*first) {
			t.Errorf("%s: the trace peaks at %.2g, later at %.2g, and at the end at %.2g", name, first, middle, last)
		}
	}
}

// With one velocity, an interface reflects (ρ₂ − ρ₁)/(ρ₂ + ρ₁) of the wave from an image source at
// every angle. A free surface reflects −1. The step in density is not band-limited, which costs 1.6%.
func TestReflectionsHaveTheirExactAmplitudes(t *testing.T) {
	const boundary = 205
	layered := func(p grid.Point) wavetest.Material {
		if p[grid.Z] < boundary {
			return wavetest.Material{Density: 1000}
		}
		return wavetest.Material{Density: 2500}
	}
	type reflector struct {
		freeSurface         bool
		depth, coefficient  float64
		misfit, heightError float64
	}
	step := reflector{depth: boundary, coefficient: 1.5 / 3.5, misfit: 0.017, heightError: 0.014}
	surface := reflector{freeSurface: true, coefficient: -1, misfit: 2.5e-4, heightError: 1.5e-4}
	for _, shape := range []grid.Index{{50, 1, 32}, {26, 12, 28}} {
		acoustic := wavetest.New(shape, grid.Point{10, 10, 10}, 8, 8, 2000, nil)
		dims := acoustic.Grid.Dims
		from := grid.Point{53, 55 * float64(dims-2), 14}
		to := grid.Point{201, 50 * float64(dims-2), 27}
		for name, c := range map[string]struct {
			m wavetest.Model
			reflector
		}{
			"density":           {acoustic.With(false, 2700, layered), step},
			"density, TTI":      {acoustic.With(true, 2700, layered), step},
			"free surface":      {acoustic, surface},
			"free surface, TTI": {acoustic.With(true, 2000, uniform(wavetest.Material{Density: 1000, Tilt: 30})), surface},
		} {
			if c.m.Anisotropic && dims == 3 {
				continue // slow, and the passes are those of 2D
			}
			c.m.Step = 0.001
			c.m.FreeSurface = c.freeSurface
			source := c.m.Ricker(0.35, from)
			image := from
			image[grid.Z] = 2*c.depth - from[grid.Z]
			got := record(t, devicetest.CPU(t), c.m, source, to)[0]
			direct := exact(c.m.Scheme, source.Clock, from, to)
			want := exact(c.m.Scheme, source.Clock, image, to)
			for n := range got {
				got[n] -= direct[n]
				want[n] *= float32(c.coefficient)
			}
			height := float64((slices.Max(got) - slices.Min(got)) / (slices.Max(want) - slices.Min(want)))
			if e := wavetest.Misfit(got, want); !(e < c.misfit && math.Abs(height-1) < c.heightError) {
				t.Errorf("%s, %dD: the reflection has %.5g of its height, and a misfit of %.2g", name, dims, height, e)
			}
		}
	}
}

// By the method of images, a free surface acts as the medium's mirror image does, with an image
// source of the opposite sign in it. The traces end before the absorbing layers can be seen.
func TestAFreeSurfaceIsTheMirrorImageOfAnyMedium(t *testing.T) {
	const cells = 48 // below the surface
	for name, half := range wavetest.Each(grid.Index{70, 1, cells + 1}, 8, 25) {
		if !half.FreeSurface {
			continue
		}
		surface := cells * half.Grid.Spacing[grid.Z]
		below := func(p grid.Point) grid.Point { return grid.Point{p[grid.X], 0, math.Abs(p[grid.Z] - surface)} }
		whole := half
		whole.FreeSurface = false
		whole.Grid.Shape[grid.Z] += cells
		whole.Speed = func(p grid.Point) float64 { return half.Speed(below(p)) }
		if half.Material != nil {
			whole.Material = func(p grid.Point) wavetest.Material {
				s := half.Material(below(p))
				s.Tilt *= float64(cmp.Compare(p[grid.Z], surface))
				return s
			}
		}
		const sourceDepth, receiverDepth, until = 14, 23, 0.15
		want := record(t, devicetest.CPU(t), whole, whole.Ricker(until, grid.Point{303, 0, surface + sourceDepth}),
			grid.Point{411, 0, surface + receiverDepth}, grid.Point{411, 0, surface - receiverDepth})
		for n, ghost := range want[1] { // by symmetry, the image source's wave at the receiver
			want[0][n] -= ghost
		}
		got := record(t, devicetest.CPU(t), half, half.Ricker(until, grid.Point{303, 0, sourceDepth}),
			grid.Point{411, 0, receiverDepth})
		if e := wavetest.Misfit(got[0], want[0]); !(e < 1e-5) {
			t.Errorf("%s: misfit %.2g", name, e)
		}
	}
}

// The reference is the same run with the edges too far away to reflect in time.
func TestEdgesOfTTIMediaReflectLittle(t *testing.T) {
	medium := wavetest.Material{Density: 2000, Epsilon: 0.24, Delta: 0.08, Tilt: 35}
	traces := func(margin int) [][]float32 {
		m := wavetest.New(grid.Index{101 + 2*margin, 1, 101 + 2*margin}, grid.Point{15, 0, 15}, 8, 14, 2500, nil)
		m = m.With(true, 3050, uniform(medium))
		at := func(x, z float64) grid.Point { return grid.Point{x + 15*float64(margin), 0, z + 15*float64(margin)} }
		from := at(750, 750)
		return recordIn(t, devicetest.CPU(t), m, withLimitedAnellipticity(t, m, 2500, from), m.Ricker(0.95, from),
			at(200, 100), at(1400, 650), at(800, 1400), at(1300, 60))
	}
	got := traces(0)
	want := traces(100) // a whole number of the cells of η's lattice
	for i, most := range []float64{0.0097, 0.0047, 0.0045, 0.0055} {
		if e := wavetest.Misfit(got[i], want[i]); !(e < most) {
			t.Errorf("receiver %d: the edges add %.2g", i, e)
		}
	}
}

// An elliptical medium is an isotropic one stretched by √(1+2ε) across the axis.
func TestAWaveAlongTheTopOfAVTIMediumKeepsItsAmplitude(t *testing.T) {
	const epsilon, offset = 0.2, 3000
	m := wavetest.New(grid.Index{221, 1, 30}, grid.Point{15, 0, 15}, 8, 10, 2000, nil)
	m = m.With(true, 2400, uniform(wavetest.Material{Density: 2000, Epsilon: epsilon, Delta: epsilon}))
	source := m.Ricker(1.5, grid.Point{150, 0, 20})
	stretch := math.Sqrt(1 + 2*epsilon)
	got := record(t, devicetest.CPU(t), m, source, grid.Point{150 + offset, 0, 20})[0]
	want := exact(m.Scheme, source.Clock, grid.Point{}, grid.Point{offset / stretch})
	if ratio := float64(slices.Max(got)/slices.Max(want)) * stretch; !(math.Abs(ratio-1) < 0.056) {
		t.Errorf("it has %.3f of its amplitude", ratio)
	}
}

// Uniform rock is the hardest case for the CPML, because nothing scatters the slow wave that it can amplify.
func TestTheCPMLIsStableInUniformAnellipticRock(t *testing.T) {
	const steps = 20000
	d := cpu.Open(cpu.Variants()[0], 1) // The steps are too short to share among threads.
	defer d.Close()
	// The lowest frequency has the thickest layer, and the highest the thinnest.
	for frequency, left := range map[float64]float64{3: 1e-5, 25: 2e-4} {
		rock := wavetest.Material{Density: 1000, Epsilon: 0.4, Delta: -0.1, Tilt: 45}
		m := wavetest.New(grid.Index{30, 1, 28}, grid.Point{10, 0, 10}, 8, frequency, 2200, nil).With(true, 3000, uniform(rock))
		m.Density = false
		trace := record(t, d, m, m.Ricker(steps*m.Step, grid.Point{102, 0, 153}), grid.Point{253, 0, 60})[0]
		if share := float64(maxAbs(trace[steps-2000:]) / maxAbs(trace[:2000])); !(share < left) {
			t.Errorf("at %g Hz, %.2g of the peak is left", frequency, share)
		}
	}
}
