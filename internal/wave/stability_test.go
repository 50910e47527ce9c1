package wave_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/gonum"

	"rtm.example/rtm/decomp"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/devicetest"
	"rtm.example/rtm/internal/device/reference"
	"rtm.example/rtm/internal/testutil/need"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/internal/wave/wavetest"
)

// stableStep returns the model's stability bound.
func stableStep(t *testing.T, m wavetest.Model) float64 {
	medium := physics.Properties{Box: m.Grid.Box()}
	for _, a := range grid.Axes(m.Grid.Dims) {
		medium.Box = medium.Box.Slab(a, -m.Order/2, m.Grid.Shape[a]+m.Order/2)
	}
	wavetest.Must(t, m.Properties(m.Grid, &medium))
	return m.StableStepIn(&medium, m.Grid.Box())
}

// withoutAbsorption returns the model's system for some cells, with layers that do not damp.
func withoutAbsorption(m wavetest.Model, cells grid.Box) physics.System {
	m.Fastest = 0 // The damping is in proportion to this, or to the limits of the mesh.
	if m.Mesh != nil {
		unlimited := *m.Mesh
		unlimited.Limits = nil
		m.Mesh = &unlimited
	}
	return m.Scheme.System(cells)
}

// trueLimit returns the time step above which the model's scheme is unstable.
func trueLimit(t *testing.T, m wavetest.Model, iterations int) float64 {
	return trueLimitIn(t, devicetest.CPU(t), m.Properties, withoutAbsorption(m, m.Grid.Box()), iterations)
}

// An unknowns is the cells of one wavefield in one block, as a part of a vector.
type unknowns struct {
	block, wavefield int
	cells            grid.Box
	// first is where they start in the vector, and scales holds dt·M^(−½) of each, with the mass M.
	first  int
	scales []float64
}

func unknownsOf(t *testing.T, p *wave.Propagator) (all []unknowns) {
	first := 0
	for i, b := range p.System.Blocks {
		cells := b.Stepped
		if p.System.FreeSurface && i == 0 {
			cells.Min[grid.Z] = 1
		}
		coefficient, err := device.Fetch(p.Runtime.Stream, p.SourceCoefficient(i), cells)
		wavetest.Must(t, err)
		var scales []float64
		for cell := range cells.All() {
			volume := b.Grid.Spacing[grid.X] * b.Grid.Spacing[grid.Y] * b.Depths.Height(cell[grid.Z]-b.Shift)
			scales = append(scales, math.Sqrt(float64(coefficient.At(cell))/volume))
		}
		for w := range b.Waves {
			all = append(all, unknowns{i, w, cells, first, scales})
			first += len(scales)
		}
	}
	return all
}

// applyStiffness returns dt²·M^(−½)·K·M^(−½)·x.
//
// From the levels −u and 0, one step gives u with its halos and ghost rows, and the next gives 2u − dt²·M⁻¹Ku.
func applyStiffness(t *testing.T, p *wave.Propagator, all []unknowns, x []float64) []float64 {
	p.Reset()
	for _, part := range all {
		u := grid.NewBlock(part.cells)
		for i, scale := range part.scales {
			u.Data[i] = float32(-x[part.first+i] * scale)
		}
		_, before := p.Levels(part.block, part.wavefield)
		wavetest.Must(t, device.Put(p.Runtime.Stream, before, part.cells, u))
	}
	wavetest.Must(t, p.Advance(t.Context(), 0, 2, nil))
	y := make([]float64, len(x))
	for _, part := range all {
		now, _ := p.Levels(part.block, part.wavefield)
		u, err := device.Fetch(p.Runtime.Stream, now, part.cells)
		wavetest.Must(t, err)
		for i, scale := range part.scales {
			y[part.first+i] = 2*x[part.first+i] - float64(u.Data[i])/scale
		}
	}
	return y
}

// noisyCheckerboard returns a vector of length 1 that is near to the modes with the largest eigenvalues.
func noisyCheckerboard(r *rand.Rand, all []unknowns) (x []float64) {
	for _, part := range all {
		for cell := range part.cells.All() {
			x = append(x, float64(1-2*((cell[0]+cell[1]+cell[2])&1))+r.NormFloat64()/4)
		}
	}
	floats.Scale(1/floats.Norm(x, 2), x)
	return x
}

// trueLimitIn returns 2/√λ for the largest eigenvalue λ of a system that does not absorb. It runs the Lanczos
// iteration on the kernels of a device, and so approaches the limit from above.
func trueLimitIn(t *testing.T, d device.Device, earth physics.Earth, s physics.System, iterations int) float64 {
	p := wavetest.Start(t, wavetest.NewRuntime(t, d), wave.Whole(s), earth)
	all := unknownsOf(t, p)
	x := noisyCheckerboard(rand.New(rand.NewPCG(1, 2)), all)
	before, diagonal, beside := make([]float64, len(x)), []float64{}, []float64{0}
	for k := range iterations {
		y := applyStiffness(t, p, all, x)
		diagonal = append(diagonal, floats.Dot(x, y))
		floats.AddScaled(y, -diagonal[k], x)
		floats.AddScaled(y, -beside[k], before)
		beside = append(beside, math.Sqrt(floats.Dot(y, y)))
		floats.Scale(1/beside[k+1], y)
		before, x = x, y
	}
	gonum.Implementation{}.Dsterf(iterations, diagonal, beside[1:])
	return 2 * s.Step / math.Sqrt(slices.Max(diagonal))
}

// randomField returns a property between lo and hi. A rough one jumps between those two from one block
// of cells to the next, and a smooth one varies over some tens of cells.
func randomField(r *rand.Rand, rough bool, lo, hi float64) func(grid.Point) float64 {
	seed, block := r.Uint64(), 4+30*r.Float64()*r.Float64()
	k := grid.Point{r.NormFloat64() / 80, r.NormFloat64() / 80, r.NormFloat64() / 80}
	return func(p grid.Point) float64 {
		if !rough {
			return lo + (hi-lo)*(1+math.Sin(k[0]*p[0]+k[1]*p[1]+k[2]*p[2]+block))/2
		}
		cell := uint64(p[0]/block)<<40 + uint64(p[1]/block)<<20 + uint64(p[2]/block)
		return lo + (hi-lo)*float64(rand.NewPCG(seed, cell).Uint64()&1)
	}
}

// randomModel returns a model of one of the three equations, with a random order, spacing and surface.
func randomModel(r *rand.Rand, shape grid.Index, equation int, rough bool) wavetest.Model {
	field := func(lo, hi float64) func(grid.Point) float64 { return randomField(r, rough, lo, hi) }
	spacing := grid.Point{5 + 10*r.Float64(), 5 + 10*r.Float64(), 5 + 10*r.Float64()}
	m := wavetest.New(shape, spacing, 4+4*r.IntN(4), 40, 4500, field(4500-3000*r.Float64(), 4500))
	m.FreeSurface = r.IntN(2) == 0
	if equation == 0 {
		return m
	}
	density := field(1000, 1000+2000*r.Float64())
	epsilon, anellipticity := field(-0.1*r.Float64(), 0.5*r.Float64()), field(0, 0.28*r.Float64())
	tilt, azimuth := field(-90*r.Float64(), 90*r.Float64()), field(0, 360*r.Float64())
	return m.With(equation == 2, 6000, func(p grid.Point) wavetest.Material {
		if equation == 1 {
			return wavetest.Material{Density: density(p)}
		}
		e := epsilon(p)
		return wavetest.Material{
			Density: density(p), Epsilon: e, Delta: e - anellipticity(p), Tilt: tilt(p), Azimuth: azimuth(p),
		}
	})
}

// shotMedium returns a reader of the medium that a shot gets. Its wavelengths are so short
// that η ramps up and overshoots within the model.
func shotMedium(t *testing.T, m wavetest.Model, s physics.System) physics.Earth {
	s.Fastest, s.Frequency = m.Fastest, 120
	stations := physics.Stations{Source: grid.Point{60, 0, 20}}
	limiter, err := s.LimitAnellipticity(wave.Whole(s).Extent(), 1500, stations, 1, m.Properties)
	wavetest.Must(t, err)
	return func(g grid.Grid, p *physics.Properties) error {
		err := m.Properties(g, p)
		limiter.Apply(g, p)
		p.InsideBody = nil // Its damping would spoil the search for an eigenvalue.
		return err
	}
}

func TestTheStabilityBoundHoldsInRandomMedia(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	media := map[grid.Index]int{{30, 1, 30}: 12}
	if need.Long() {
		media = map[grid.Index]int{{30, 1, 30}: 90, {14, 14, 14}: 18}
	}
	for _, shape := range []grid.Index{{30, 1, 30}, {14, 14, 14}} {
		for i := range media[shape] {
			equation, rough := i%3, i%2 == 0
			m := randomModel(r, shape, equation, rough)
			// In 2D a shot's aperture cuts through the model. In 3D the padding would take too long.
			s, d := m.Unpadded(), devicetest.CPU(t)
			if m.Grid.Dims == 2 {
				s = withoutAbsorption(m, m.Grid.Box().Slab(grid.X, r.IntN(10), 20+r.IntN(10)))
			} else if i < 3 {
				d = reference.Device{}
			}
			limit := trueLimitIn(t, d, m.Properties, s, 40)
			if m.Anisotropic {
				limit = min(limit, trueLimitIn(t, d, shotMedium(t, m, s), s, 40))
			}
			share := stableStep(t, m) / limit
			// The bound also holds for the apertures that hold faster cells, and for the worst tilts.
			least := [3]float64{0.87, 0.68, 0.62}[equation]
			if !(share < 1 && share > least) {
				t.Errorf("%dD medium %d: the bound is %.4f of the true limit", m.Grid.Dims, i, share)
			}
		}
	}
}

func TestTheStabilityBoundIsTightInAUniformMedium(t *testing.T) {
	for i, rock := range []wavetest.Material{
		{}, {Density: 2000},
		{Density: 1000, Epsilon: 0.3, Delta: 0.05}, {Density: 1000, Epsilon: 0.3, Delta: 0.05, Tilt: 45},
		{Density: 1000, Epsilon: 0.1, Delta: -0.1, Tilt: 90}, {Density: 1000, Epsilon: 0.5, Delta: 0.5, Tilt: 20},
	} {
		for _, order := range []int{4, 8, 16} {
			m := wavetest.New(grid.Index{40, 1, 40}, grid.Point{20, 0, 13}, order, 10, 2000, nil)
			if rock.Density != 0 {
				fastest := 2000 * math.Sqrt(1+2*rock.Epsilon)
				m = m.With(rock.Epsilon != 0, fastest, func(grid.Point) wavetest.Material { return rock })
			}
			share := stableStep(t, m) / trueLimit(t, m, 40)
			least := 0.995
			if rock.Epsilon != 0 {
				least = 0.93 // The bound also holds for the worst tilt, and for an elliptical medium.
			}
			if !(share < 1 && share > least) {
				t.Errorf("rock %d, order %d: the bound is %.4f of the true limit", i, order, share)
			}
		}
	}
}

// advanceUntilRefused propagates a wavelet, and checks the wavefield every so many steps. It returns
// the first error, and the largest pressure at the scale of the grid at that time.
func advanceUntilRefused(t *testing.T, p *wave.Propagator, s wave.Sources, every int) (largest float32, refusal error) {
	in, err := p.NewInjector(s)
	wavetest.Must(t, err)
	for n := 0; n < s.Clock.Last && refusal == nil; n += every {
		wavetest.Must(t, p.Advance(t.Context(), n, min(n+every, s.Clock.Last), in))
		refusal = p.CheckBounded(in)
	}
	now, err := device.Fetch(p.Runtime.Stream, p.Now(0), p.Own[0])
	wavetest.Must(t, err)
	for u := now.Data; len(u) >= 5; u = u[1:] {
		largest = max(largest, (u[0]-4*u[1]+6*u[2]-4*u[3]+u[4])/16)
	}
	return largest, refusal
}

// barelyUnstable returns the model with a fast lens in its middle, out of the CPML's reach, and with a
// time step at which the mode in that lens grows by 2% a step.
func barelyUnstable(t *testing.T, m wavetest.Model) wavetest.Model {
	speed, extent := m.Speed, m.Grid.Extent()
	m.Speed = func(p grid.Point) float64 {
		distance := floats.Distance(p[:], []float64{extent[0] / 2, extent[1] / 2, extent[2] / 2}, 2)
		return speed(p) * (1 + 0.6*math.Exp(-square(distance/100)))
	}
	m.Step = (1 + 5e-5) * trueLimit(t, m, 80)
	return m
}

func TestASlowlyGrowingWavefieldIsRefusedWhileItIsWeak(t *testing.T) {
	for name, m := range wavetest.Each(grid.Index{40, 1, 40}, 8, 12) {
		m = barelyUnstable(t, m)
		p := wavetest.Start(t, wavetest.NewRuntime(t, devicetest.CPU(t)), wave.Whole(m.System()), m.Properties)
		largest, err := advanceUntilRefused(t, p, m.Ricker(2500*m.Step, grid.Point{205, 0, 163}), 20)
		// The pressure beside the source peaks at about 0.4.
		if !errors.Is(err, wave.ErrDiverged) || largest > 0.005 {
			t.Errorf("%s: %v, at a pressure of %.2g", name, err, largest)
		}
	}
}

func TestASlowlyGrowingWavefieldIsRefusedIn3D(t *testing.T) {
	m := barelyUnstable(t, wavetest.Each(grid.Index{30, 30, 30}, 8, 12)["acoustic"])
	p := wavetest.Start(t, wavetest.NewRuntime(t, devicetest.CPU(t)), wave.Whole(m.System()), m.Properties)
	largest, err := advanceUntilRefused(t, p, m.Ricker(1000*m.Step, grid.Point{205, 100, 63}), 20)
	if !errors.Is(err, wave.ErrDiverged) || largest > 1e-6 {
		t.Errorf("%v, at a pressure of %.2g", err, largest)
	}
}

// The lens lies where four ranks meet, so none of them has the peak of the mode among its inner cells.
func TestSomeRankOfASplitShotRefusesASlowlyGrowingWavefield(t *testing.T) {
	m := barelyUnstable(t, wavetest.Each(grid.Index{60, 1, 60}, 8, 12)["density"])
	s := m.Ricker(690*m.Step, grid.Point{205, 0, 163})
	open := func() device.Device { return devicetest.CPU(t) }
	errs := wavetest.Group(t, open, m.System(), decomp.Cuts{2, 1, 2}, func(medium *wave.Medium) error {
		wavetest.Must(t, medium.Load(m.Properties))
		p, err := medium.NewPropagator()
		wavetest.Must(t, err)
		largest, err := advanceUntilRefused(t, p, s, s.Clock.Last)
		if largest > 0.04 {
			t.Errorf("the pressure has already reached %.2g", largest)
		}
		return err
	})
	if err := errors.Join(errs...); !errors.Is(err, wave.ErrDiverged) {
		t.Errorf("the ranks ended with %v", err)
	}
}

func TestAModeWithANegativeEigenvalueIsRefusedEarly(t *testing.T) {
	m := wavetest.New(grid.Index{30, 1, 30}, grid.Point{10, 0, 10}, 16, 15, 2000, nil)
	m = m.With(true, 5000, withUniformThomsen(func(p grid.Point) wavetest.Material {
		if p[grid.Z] == 150 {
			return wavetest.Material{Density: 20000} // This bed is one cell thick.
		}
		return wavetest.Material{Density: 1000}
	}))
	p := wavetest.Start(t, wavetest.NewRuntime(t, devicetest.CPU(t)), wave.Whole(m.System()), m.Properties)
	largest, err := advanceUntilRefused(t, p, m.Ricker(3000*m.Step, grid.Point{145, 0, 63}), 20)
	if !errors.Is(err, wave.ErrDiverged) || largest > 0.4 {
		t.Errorf("%v, at a pressure of %.2g", err, largest)
	}
}

func withUniformThomsen(material func(grid.Point) wavetest.Material) func(grid.Point) wavetest.Material {
	return func(p grid.Point) wavetest.Material {
		m := material(p)
		m.Epsilon, m.Delta = 0.3, 0.05
		return m
	}
}

// The steps are just under the bound, so this also shows that the CPML does not lower it.
func TestNoStableWavefieldIsRefused(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	media, steps := 9, 400
	if need.Long() {
		media, steps = 45, 1500
	}
	for i := range media {
		m := randomModel(r, grid.Index{30, 1, 30}, i%3, i%2 == 0)
		if m.Anisotropic { // Rougher media than these may have a negative eigenvalue.
			m.Order = min(m.Order, 8)
			m.Material = withUniformThomsen(m.Material)
		}
		if i%4 == 1 {
			m.Speed = func(grid.Point) float64 { return 4500 }
		}
		// The wavelets range from well sampled to far too short for the grid.
		m.Step, m.Frequency = 0.9999*stableStep(t, m), 15*math.Pow(16, r.Float64())
		s := m.Ricker(float64(steps)*m.Step, grid.Point{70, 0, 60}, grid.Point{103, 0, 22})
		if i%5 < 2 {
			s.Peak = math.Pow(10, 30*r.Float64()-15)
			s.Fill = func(_ []int, samples [][]float32) {
				for _, series := range samples {
					for k := range series[:len(series)/2] {
						series[k] = float32(s.Peak * (2*r.Float64() - 1))
					}
				}
			}
		}
		p := wavetest.Start(t, wavetest.NewRuntime(t, devicetest.CPU(t)), wave.Whole(m.System()), m.Properties)
		if _, err := advanceUntilRefused(t, p, s, 13); err != nil {
			t.Errorf("medium %d: %v", i, err)
		}
	}
}

func TestTheCheckChangesNoBitOfAWavefield(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, open devicetest.Opener) {
		m := wavetest.Each(grid.Index{20, 1, 20}, 8, 150)["tti under a free surface"] // The grid is far too coarse.
		s := m.Ricker(30*m.Step, grid.Point{100, 0, 90})
		var fields [2]string
		for i, every := range []int{5, s.Clock.Last} {
			p := wavetest.Start(t, wavetest.NewRuntime(t, open(t)), wave.Whole(m.System()), m.Properties)
			_, err := advanceUntilRefused(t, p, s, every)
			wavetest.Must(t, err)
			now, err := device.Fetch(p.Runtime.Stream, p.Now(0), p.Own[0])
			wavetest.Must(t, err)
			fields[i] = fmt.Sprint(now.Data)
		}
		if fields[0] != fields[1] {
			t.Error("the wavefields differ")
		}
	})
}
