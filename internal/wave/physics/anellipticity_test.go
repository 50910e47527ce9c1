package physics_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/internal/wave/wavetest"
)

const waterSpeed = 1500.0 // m/s

// limited returns the properties of a box as a rank that owns those cells loads them.
func limited(t *testing.T, m wavetest.Model, stations physics.Stations, own grid.Box, threads int) physics.Properties {
	system := m.System()
	limiter, err := system.LimitAnellipticity(own, waterSpeed, stations, threads, m.Properties)
	wavetest.Must(t, err)
	p := physics.Properties{Box: own}
	wavetest.Must(t, m.Properties(m.Grid, &p))
	limiter.Apply(m.Grid, &p)
	return p
}

// saltModel has a dipping sea floor, rock whose anisotropy jumps everywhere, and a ball of salt.
func saltModel(shape grid.Index, spacing grid.Point) (m wavetest.Model, isotropic func(grid.Point) bool) {
	const fastest = 2800
	m = wavetest.New(shape, spacing, 8, 25, fastest, nil)
	middle := m.Grid.Extent()
	inWater := func(p grid.Point) bool { return p[grid.Z] < 12+0.03*p[grid.X] }
	inSalt := func(p grid.Point) bool {
		return math.Hypot(math.Hypot(p[grid.X]-middle[grid.X]/2, p[grid.Y]-middle[grid.Y]/2), p[grid.Z]-230) < 110
	}
	m.Speed = func(p grid.Point) float64 {
		switch {
		case inWater(p):
			return waterSpeed
		case inSalt(p):
			return fastest
		}
		return 1900 + 300*math.Sin(p[grid.X]/170+p[grid.Z]/60)
	}
	isotropic = func(p grid.Point) bool { return inWater(p) || inSalt(p) }
	return m.With(true, fastest, func(p grid.Point) wavetest.Material {
		if isotropic(p) {
			return wavetest.Material{Density: 1000}
		}
		rough := wavetest.RoughMaterial(p)
		rough.Epsilon += 0.02
		return rough
	}), isotropic
}

func TestTheLimitChangesOnlyDeltaAndLeavesWaterAndSaltIsotropic(t *testing.T) {
	for _, shape := range []grid.Index{{120, 1, 60}, {36, 30, 50}} {
		m, isotropic := saltModel(shape, grid.Point{10, 11, 7})
		got := limited(t, m, physics.Stations{}, m.Grid.Box(), 1)
		want := physics.Properties{Box: got.Box}
		wavetest.Must(t, m.Properties(m.Grid, &want))
		for cell := range got.Box.All() {
			i := grid.Block{Box: got.Box}.Offset(cell)
			if got.VP[i] != want.VP[i] || got.Epsilon[i] != want.Epsilon[i] || !(got.Delta[i] <= got.Epsilon[i]) {
				t.Fatalf("cell %v has vp %g, ε %g and δ %g", cell, got.VP[i], got.Epsilon[i], got.Delta[i])
			}
			if isotropic(m.Grid.Position(cell)) && got.Delta[i] != 0 {
				t.Fatalf("cell %v of water or salt has δ %g", cell, got.Delta[i])
			}
		}
	}
}

// The models are several times as long as the distance over which η depends on them.
func TestACellsMediumDoesNotDependOnThePartOrTheThreads(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, shape := range []grid.Index{{500, 1, 300}, {8, 330, 24}} {
		m, _ := saltModel(shape, grid.Point{10, 11, 7})
		var points []grid.Point
		for range 60 {
			p := m.Grid.Extent()
			for a := range p {
				p[a] *= random.Float64()
			}
			points = append(points, p, grid.Point{p[grid.X], p[grid.Y], 0.05 * p[grid.Z]})
		}
		stations := physics.Stations{Source: points[0], Receivers: points[1:]}
		whole := limited(t, m, stations, m.Grid.Box(), 1)
		want := grid.Block{Box: whole.Box, Data: whole.Delta}
		for range 6 {
			var own grid.Box
			for a, n := range shape {
				first := random.IntN(n)
				own = own.Slab(a, first, min(first+1+random.IntN(60), n))
			}
			got := grid.Block{Box: own, Data: limited(t, m, stations, own, 3).Delta}
			for cell := range own.All() {
				if got.At(cell) != want.At(cell) {
					t.Fatalf("in the part %v, cell %v has δ %g, want %g", own, cell, got.At(cell), want.At(cell))
				}
			}
		}
	}
}

// The time along a ray is nearly linear in the integral of η² = 2(ε−δ)/(f+2ε), so that must stay.
func TestTheLimitKeepsTheIntegralOfTheAnellipticity(t *testing.T) {
	const floor = 100
	for name, c := range map[string]struct {
		// share is the fraction of the full anisotropy at a depth in metres below the sea floor.
		share func(depth float64) float64
		// metres is how much the integral may change, as a thickness of fully anisotropic rock.
		metres float64
	}{
		"a sharp sea floor":   {func(float64) float64 { return 1 }, 3.5},
		"a slow rise":         {func(depth float64) float64 { return min(depth/600, 1) }, 0.7},
		"thin isotropic beds": {func(depth float64) float64 { return math.Floor(math.Mod(depth/40+1, 2)) }, 19},
	} {
		m := wavetest.New(grid.Index{5, 1, 190}, grid.Point{5, 1, 5}, 8, 25, 2000, nil)
		m = m.With(true, 2400, func(p grid.Point) wavetest.Material {
			if p[grid.Z] < floor {
				return wavetest.Material{Density: 1000}
			}
			share := c.share(p[grid.Z] - floor)
			return wavetest.Material{Density: 1000, Epsilon: 0.2 * share, Delta: 0.05 * share}
		})
		column := m.Grid.Box().Slab(grid.X, 0, 1)
		got := limited(t, m, physics.Stations{Source: grid.Point{0, 0, -500}}, column, 1)
		want := physics.Properties{Box: column}
		wavetest.Must(t, m.Properties(m.Grid, &want))
		var change float64
		for z := range got.Delta {
			const full, spacing = 2 * 0.15 / (physics.ShearFactorF + 2*0.2), 5
			change += float64(2*(want.Delta[z]-got.Delta[z])/(physics.ShearFactorF+2*got.Epsilon[z])) / full * spacing
		}
		if !(math.Abs(change) < c.metres) {
			t.Errorf("%s: the integral changes by %.1f m of rock", name, change)
		}
	}
}

func TestTheMediumIsEllipticalWhereverItRadiatesOrReflectsTotally(t *testing.T) {
	m := wavetest.New(grid.Index{200, 1, 100}, grid.Point{10, 1, 10}, 8, 15, 2000, nil)
	m = m.With(true, 2400, func(grid.Point) wavetest.Material {
		return wavetest.Material{Density: 1000, Epsilon: 0.2, Delta: 0.05, Tilt: 30}
	})
	m.FreeSurface = true
	stations := physics.Stations{
		Source:    grid.Point{300, 0, 600},
		Receivers: []grid.Point{{1000, 0, 110}, {1300, 0, 110}, {1000, 0, 700}, {1000, 0, 740}, {1700, 0, 700}},
	}
	p := limited(t, m, stations, m.Grid.Box(), 1)
	for name, c := range map[string]struct {
		cell       grid.Index
		elliptical bool
	}{
		"the source":                  {grid.Index{30, 0, 60}, true},
		"the free surface":            {grid.Index{190, 0, 0}, true},
		"a land receiver":             {grid.Index{100, 0, 11}, true},
		"the gap between two of them": {grid.Index{115, 0, 11}, true},
		"a receiver in a borehole":    {grid.Index{100, 0, 74}, true},
		"a lone buried receiver":      {grid.Index{170, 0, 70}, false},
	} {
		if delta := (grid.Block{Box: p.Box, Data: p.Delta}).At(c.cell); (delta > 0.1999) != c.elliptical {
			t.Errorf("at %s, δ is %g", name, delta)
		}
	}
}
