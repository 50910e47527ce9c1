package earth_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/rtm/config"
)

func bandLimited(box grid.Box) *physics.Properties {
	return &physics.Properties{Box: box, BandLimited: true}
}

// saltInShale returns a ball of salt with that radius in anisotropic rock, and the distance from its centre.
func saltInShale(t *testing.T, g grid.Grid, radius float64) (config.Model, func(grid.Point) float64) {
	distance := func(p grid.Point) float64 {
		e := g.Extent()
		return math.Hypot(math.Hypot(p[0]-e[0]/2, p[1]-e[1]/2), p[2]-e[2]/2)
	}
	either := func(salt, shale float64) values {
		return func(i grid.Index) float64 {
			return map[bool]float64{true: salt, false: shale}[distance(g.Position(i)) < radius]
		}
	}
	c := shale(t, g, either(4500, 2500))
	c.Density = file(t, "r.sgy", g, either(2150, 2350))
	c.Epsilon, c.Delta = file(t, "e.sgy", g, either(0, 0.2)), file(t, "d.sgy", g, either(0, 0.08))
	return c, distance
}

func TestAModelOnItsOwnGridIsNotBandLimited(t *testing.T) {
	g := line(30, 50)
	c, _ := saltInShale(t, g, 60)
	read := propertiesOf(t, c)
	got, want := read(g, bandLimited(g.Box())), read(g, &physics.Properties{Box: g.Box()})
	for i := range g.Box().All() {
		if cell(got, i) != cell(want, i) {
			t.Fatalf("cell %v is %v, want %v", i, cell(got, i), cell(want, i))
		}
	}
}

func TestBandLimitingLeavesSaltIsotropicAndCostsNoTimeStep(t *testing.T) {
	const radius = 100
	for _, g := range []grid.Grid{line(40, 70), cube(28, 15, 56)} {
		c, distance := saltInShale(t, g, radius)
		m, read := load(t, c), propertiesOf(t, c)
		for _, h := range []grid.Point{{7, 9, 4}, {13, 13, 11}} {
			to := g.Respaced(h)
			medium := read(to, bandLimited(to.Box()))
			for i := range to.Box().All() {
				if v := cell(medium, i); distance(to.Position(i)) < radius-25 && (v[2] != 0 || v[3] != 0) {
					t.Fatalf("cell %v of the salt is %v", i, v)
				}
			}
			plain, ringing := slices.Max(read(to, &physics.Properties{Box: to.Box()}).VP), slices.Max(medium.VP)
			if plain > 4500 || ringing < 4700 {
				t.Errorf("the velocity reaches %g m/s, and %g when band-limited", plain, ringing)
			}

			scheme := physics.Scheme{Grid: to, Order: 8, Fastest: m.Fastest, Density: true, Anisotropic: true}
			bound, err := m.StableStep(t.Context(), scheme, math.Inf(1), 2)
			if share := bound / scheme.StableStep(); err != nil || 0.98*share < 0.85 {
				t.Errorf("on %v the bound is %.3f of that in a uniform medium; %v", to, share, err)
			}
		}
	}
}

// Steps between the model's samples would reflect on a finer grid, and an overshoot would cost time.
func TestBandLimitingKeepsAGradientSmooth(t *testing.T) {
	g := cube(12, 12, 30)
	velocity := func(p grid.Point) float64 { return 1600 + 0.4*p[0] - 0.2*p[1] + 0.9*p[2] }
	read := propertiesOf(t, isotropic(t, g, func(i grid.Index) float64 { return velocity(g.Position(i)) }))
	for _, h := range []grid.Point{{3.7, 6, 1.3}, {8, 15.1, 3.8}, {13, 27, 11}} {
		to := g.Respaced(h)
		medium := read(to, bandLimited(to.Box()))
		for i := range to.Box().All() {
			p, tolerance := to.Position(i), 0.06
			for a, extent := range g.Extent() {
				if min(p[a], extent-p[a]) < 2.5*max(h[a], g.Spacing[a]) {
					tolerance = 5 // The gradient ends at the model's edge.
				}
			}
			if v := cell(medium, i)[0]; math.Abs(v-velocity(p)) > tolerance {
				t.Fatalf("spacing %v, cell %v: %g, want %g", h, i, v, velocity(p))
			}
		}
	}
}

func TestBandLimitedPropertiesAreValidStableAndTheSameInAnyBox(t *testing.T) {
	r := rand.New(rand.NewPCG(11, 12))
	either := func(a, b float64) values { return func(grid.Index) float64 { return []float64{a, b}[r.IntN(2)] } }
	for n := range 16 {
		g := cube(5+r.IntN(9), 5+r.IntN(4), 5+r.IntN(9))
		if n%2 == 0 {
			g = line(g.Shape[grid.X], g.Shape[grid.Z])
		}
		other := func() grid.Grid {
			return g.Respaced(grid.Point{4.5 + float64(r.IntN(14)), float64(9 + r.IntN(20)), float64(2 + r.IntN(7))})
		}
		c := shale(t, g, either(800, 5000))
		ofDensity := []grid.Grid{g, g.Respaced(grid.Point{5, 10, 2.5})}[n/2%2]
		c.Density, c.ClipDelta = file(t, "r.sgy", ofDensity, either(0.4, 4)), true
		c.Epsilon, c.Delta = file(t, "e.sgy", g, either(0, 0.3)), file(t, "d.sgy", g, either(-0.1, 0.2))
		axes := usualAxes(g) // These values look like no earth.
		c.Axes = config.ModelAxes{VP: axes, Density: axes, Epsilon: axes, Delta: axes}
		m, read, to := load(t, c), propertiesOf(t, c), other()
		padded := to.Box().Grow(grid.Index{4, 4 * (g.Dims - 2), 4})
		whole, part := read(to, bandLimited(padded)), bandLimited(padded)
		for range 12 {
			for i := range read(to, part).Box.All() {
				v, want := cell(part, i), cell(whole, nearest(to, i))
				valid := v[0] > 0 && v[0] < 1.1201*5000 && v[1] > 0 && v[1] < 1e4 && v[2] >= 0 && v[3] <= v[2]
				if v != want || !valid {
					t.Fatalf("cell %v is %v in box %v, and %v in the whole", i, v, part.Box, want)
				}
			}
			a := r.IntN(3)
			lo := padded.Min[a] + r.IntN(padded.Size()[a])
			part.Box = part.Box.Slab(a, lo, lo+1+r.IntN(padded.Max[a]-lo))
		}

		scheme := physics.Scheme{Grid: to, Order: 8, Density: true, Anisotropic: true}
		want := scheme.StableStepIn(whole, to.Box())
		scanned, err := m.StableStep(t.Context(), scheme, math.Inf(1), 2)
		fromRanges, _ := m.StableStep(t.Context(), scheme, 0, 2)
		if err != nil || scanned != want || fromRanges > want {
			t.Errorf("the bound is %g s, or %g from the ranges alone, want %g; %v", scanned, fromRanges, want, err)
		}
	}
}
