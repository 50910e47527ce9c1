package wave_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"rtm.example/rtm/decomp"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/cpu"
	"rtm.example/rtm/internal/device/devicetest"
	"rtm.example/rtm/internal/testutil/need"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/internal/wave/mesh"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/internal/wave/wavetest"
)

// This file tests meshes of several blocks, and zones.

var unsplit = decomp.Cuts{1, 1, 1}

// zonedModels returns the models of wavetest.Each with zones, on three blocks in 2D and on two in 3D.
func zonedModels(dims, order int) map[string]wavetest.Model {
	shape, ratios := grid.Index{90, 1, 130}, []float64{1.37, 2}
	if dims == 3 {
		shape, ratios = grid.Index{44, 28, 48}, []float64{1.6}
	}
	models := wavetest.Each(shape, order, 60)
	for name, m := range models {
		if m.Material != nil {
			m.Material = wavetest.ZonedMaterial
		}
		models[name] = m.Graded(ratios...)
	}
	return models
}

// sourcesEverywhere returns sources so close together that their waves soon fill the model and its CPML.
func sourcesEverywhere(m wavetest.Model) wave.Sources {
	r := rand.New(rand.NewPCG(5, 6))
	points := make([]grid.Point, 150)
	for i := range points {
		for a, extent := range m.Grid.Extent() {
			points[i][a] = extent * r.Float64()
		}
	}
	return m.Ricker(0.02/float64(m.Grid.Dims*m.Grid.Dims-3), points...)
}

func TestAnySplitOfSeveralBlocksGivesTheSameWavefield(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, open devicetest.Opener) {
		next, rewind := pool(t, open)
		gpu := next().Info().Async
		r := rand.New(rand.NewPCG(11, 12))
		check := func(dims, order, most int, names ...string) {
			models := zonedModels(dims, order)
			if names == nil {
				names = slices.Sorted(maps.Keys(models))
			}
			for _, name := range names {
				m := models[name]
				s := sourcesEverywhere(m)
				cuts := decomp.Cuts{2, 2, 1}
				if dims == 2 {
					cuts, _ = randomCuts(t, r, m, most)
				}
				rewind()
				want := wavefield(t, next, m, s, unsplit)
				rewind()
				if got := wavefield(t, next, m, s, cuts); !slices.Equal(got, want) || !(slices.Max(want) > 0) {
					t.Errorf("%s, %dD, order %d, cut %v: the wavefield differs by %.2g", name, dims, order, cuts, wavetest.Misfit(got, want))
				}
				if !gpu {
					continue
				}
				onCPU := wavefield(t, func() device.Device { return devicetest.CPU(t) }, m, s, unsplit)
				if e := wavetest.Misfit(want, onCPU); !(e < 1e-5) {
					t.Errorf("%s, %dD: the wavefield differs from the CPU's by %.2g", name, dims, e)
				}
			}
		}
		switch {
		case gpu && need.Long():
			check(2, 8, 2)
			check(3, 4, 4, "tti under a free surface")
		case gpu:
			check(2, 8, 2, "tti under a free surface")
		case need.Long():
			for order := 4; order <= 16; order += 4 {
				check(2, order, 4)
			}
			check(3, 8, 4, "acoustic", "density under a free surface", "tti under a free surface")
		default:
			check(2, 8, 4)
			check(3, 4, 4, "tti")
		}
	})
}

func TestZonesGiveTheWavefieldOfTheFullPhysics(t *testing.T) {
	d := devicetest.CPU(t)
	open := func() device.Device { return d }
	for dims := 2; dims <= 3; dims++ {
		for name, m := range zonedModels(dims, 8) {
			if !m.Density || dims == 3 && (name != "tti" || !need.Long()) {
				continue
			}
			s := sourcesEverywhere(m)
			earth := withLimitedAnellipticity(t, m, 1500, s.Points[0])
			kinds := map[physics.Physics]bool{}
			got := wavefieldAfter(t, open, m, s, unsplit, func(medium *wave.Medium) error {
				err := medium.Load(earth)
				for _, z := range medium.Zones {
					kinds[z.Physics] = true
				}
				return err
			})
			want := wavefieldAfter(t, open, m, s, unsplit, func(medium *wave.Medium) error {
				err := medium.Load(earth)
				medium.Zones = nil
				for block := range medium.Own {
					medium.Zones = append(medium.Zones, medium.System.WholeZone(block))
				}
				return err
			})
			if e := wavetest.Misfit(got, want); !(e < 1e-5) || len(kinds) < 1+m.Wavefields() {
				t.Errorf("%s, %dD: zones of %v change the wavefield by %.2g", name, dims, kinds, e)
			}
		}
	}
}

// The coarse block has 3.6 cells in a wavelength at the end of the band. The reference is the same mesh without
// the seam, and the reflection is measured against the wave of an image source.
func TestASeamHardlyReflects(t *testing.T) {
	const speed, frequency, coarse, height = 2000, 10, 22.0, 400
	for _, ratio := range []float64{1.2, 2.5} {
		acoustic := wavetest.New(grid.Index{int(4400 * ratio / coarse), 1, 130}, grid.Point{coarse / ratio, 0, 14}, 8, frequency, speed, nil)
		for name, m := range map[string]wavetest.Model{
			"acoustic": acoustic,
			"tti":      acoustic.With(true, 2400, uniform(wavetest.Material{Density: 1000, Epsilon: 0.2, Delta: 0.2, Tilt: 30})),
		} {
			whole, seamed := m.Graded(), m.Graded(ratio)
			seamed.Mesh.Blocks[1].FirstRow = 64 - m.Reach()
			from := grid.Point{1000, 0, seamed.Mesh.Depths.Depth(seamed.Mesh.Blocks[1].FirstRow) - height}
			angles := []float64{0, 15, 30, 45, 60, 70}
			var to []grid.Point
			for _, angle := range angles {
				to = append(to, grid.Point{from[grid.X] + 2*height*math.Tan(angle*math.Pi/180), 0, from[grid.Z]})
			}
			s := m.Ricker(1.3, from)
			got, want := record(t, devicetest.CPU(t), seamed, s, to...), record(t, devicetest.CPU(t), whole, s, to...)
			for i, angle := range angles {
				image := exact(m.Scheme, s.Clock, grid.Point{from[grid.X], 0, from[grid.Z] + 2*height}, to[i])
				reflection := got[i][:min(int(peak(image)+1.5/frequency/m.Step), len(image))]
				for n := range reflection {
					reflection[n] -= want[i][n]
				}
				share := maxAbs(reflection) / maxAbs(image)
				if !(share > 0 && share < 1e-3) {
					t.Errorf("%s, ratio %g: the seam reflects %.2g at %g°", name, ratio, share, angle)
				}
			}
		}
	}
}

// randomGradedModel returns a model of one of the three equations on two blocks, with a time step just under
// the bound of its mesh. Its rock reaches ε = 0.4 with δ = −0.1, and has any tilt.
func randomGradedModel(r *rand.Rand, shape grid.Index, equation int, rough bool, ratio float64) wavetest.Model {
	field := func(lo, hi float64) func(grid.Point) float64 { return randomField(r, rough, lo, hi) }
	limits := mesh.Limits{VP: 4500}
	m := wavetest.New(shape, grid.Point{10, 11, 9}, 8, 40, limits.VP, field(2500, limits.VP))
	m.FreeSurface = r.IntN(2) == 0
	if equation > 0 {
		limits.LeastDensity, limits.GreatestDensity, limits.Epsilon = 1500, 2600, 0.4*float64(equation-1)
		density, strength := field(limits.LeastDensity, limits.GreatestDensity), field(0, 1)
		tilt, azimuth := field(-60*r.Float64(), 90*r.Float64()), field(0, 360*r.Float64())
		m = m.With(equation == 2, limits.VP*math.Sqrt(1+2*limits.Epsilon), func(p grid.Point) wavetest.Material {
			return wavetest.Material{
				Density: density(p), Epsilon: 0.4 * strength(p), Delta: -0.1 * strength(p), Tilt: tilt(p), Azimuth: azimuth(p),
			}
		})
	}
	m = m.Graded(ratio)
	m.Mesh.Limits = slices.Repeat([]mesh.Limits{limits}, shape[grid.Z])
	m.Step = 0.999 * m.NewMeshBound(m.Mesh).StableStep(m.Mesh.Blocks)
	return m
}

// A symmetric operator whose eigenvalues keep within the bound conserves an energy.
func TestSeveralBlocksAreSymmetricAndKeepTheirStabilityBound(t *testing.T) {
	r := rand.New(rand.NewPCG(13, 14))
	for i := range 15 {
		shape := grid.Index{30, 1, 45}
		if i >= 12 {
			shape = grid.Index{5, 5, 36}
		}
		m := randomGradedModel(r, shape, i%3, i%2 == 0, 1.1+r.Float64())
		s := withoutAbsorption(m, m.Grid.Box())
		p := wavetest.Start(t, wavetest.NewRuntime(t, devicetest.CPU(t)), wave.Whole(s), m.Properties)
		all := unknownsOf(t, p)
		x, y := noisyCheckerboard(r, all), noisyCheckerboard(r, all)
		there, back := floats.Dot(y, applyStiffness(t, p, all, x)), floats.Dot(x, applyStiffness(t, p, all, y))
		share := m.Step / trueLimit(t, m, 25)
		if !(math.Abs(there/back-1) < 1e-7) {
			t.Errorf("medium %d: ⟨y, Kx⟩ = %.9g, and ⟨x, Ky⟩ = %.9g", i, there, back)
		}
		if !(share < 1 && share > 0.7) {
			t.Errorf("medium %d: the bound is %.4f of the true limit", i, share)
		}
	}
}

func TestRandomMediaOnSeveralBlocksStayBounded(t *testing.T) {
	const steps = 20000
	shape := grid.Index{12, 1, 36}
	if need.Long() {
		shape = grid.Index{5, 5, 36}
	}
	r := rand.New(rand.NewPCG(15, 16))
	d := cpu.Open(cpu.Variants()[0], 1) // The steps are too short to share among threads.
	defer d.Close()
	for equation := range 3 {
		m := randomGradedModel(r, shape, equation, true, 1.33)
		source := m.Ricker(steps*m.Step, grid.Point{21, 23, 205})
		trace := record(t, d, m, source, grid.Point{33, 12, 250})[0]
		first, middle, last := maxAbs(trace[:2000]), maxAbs(trace[8000:10000]), maxAbs(trace[steps-2000:])
		const rounding = 2e-5
		if !(last < 1e-3*first && last < middle+rounding*first) {
			t.Errorf("equation %d: the trace peaks at %.2g, later at %.2g, and at the end at %.2g", equation, first, middle, last)
		}
	}
}

// The rows still grow as fast as they may where the model ends, and with 32 rows the CPML begins right there.
func TestFastRockJustAboveTheBottomStaysBounded(t *testing.T) {
	const steps = 6000
	for rows := 30; rows < 34; rows++ {
		m := wavetest.New(grid.Index{12, 1, rows}, grid.Point{10, 0, 10}, 8, 18, 5500, func(p grid.Point) float64 {
			if p[grid.Z] < float64(10*rows-220) {
				return 1500
			}
			return 5500
		}).Designed()
		trace := record(t, devicetest.CPU(t), m, m.Ricker(steps*m.Step, grid.Point{52, 0, 63}), grid.Point{33, 0, 250})[0]
		if left := maxAbs(trace[steps-500:]) / maxAbs(trace); !(left < 1e-4) {
			t.Errorf("%d rows: %.2g of the peak is left", rows, left)
		}
	}
}
