package earth_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/earth"
)

// windows returns a model of f on g, and a function that reads from it.
func windows(t *testing.T, g grid.Grid, f func(grid.Index) float64) (earth.Model, func(grid.Grid, grid.Box) grid.Block) {
	t.Helper()
	d := raw(t, g, sample(g, f))
	d.Source.Axes = d.Storage.String() // these patterns look like no earth
	m := scan(t, d, 1)
	r, err := m.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	return m, func(to grid.Grid, box grid.Box) grid.Block {
		b := grid.Block{Box: box, Data: slices.Repeat([]float32{-1}, box.Cells())}
		if err := r.Velocity(to, b); err != nil {
			t.Fatal(err)
		}
		return b
	}
}

func nearest(g grid.Grid, i grid.Index) grid.Index {
	for a, n := range g.Shape {
		i[a] = min(max(i[a], 0), n-1)
	}
	return i
}

func TestEqualSpacingCopiesAndExtends(t *testing.T) {
	g := line(60, 41)
	for _, unit := range []float64{1, 1000} {
		_, read := windows(t, g, func(i grid.Index) float64 { return marine(i) / unit })
		typed := g.Respaced(grid.Point{10 + 1e-9, 1, 5})
		for _, box := range []grid.Box{g.Box().Grow(grid.Index{4, 0, 7}), g.Box().Slab(grid.X, -9, -2), g.Box().Slab(grid.Z, 50, 52)} {
			b := read(typed, box)
			for i := range box.All() {
				if want := float32(marine(nearest(g, i))/unit) * float32(unit); b.At(i) != want {
					t.Fatalf("cell %v is %g, want %g", i, b.At(i), want)
				}
			}
		}
	}
}

func TestLinearSlownessIsReproduced(t *testing.T) {
	g := cube(20, 18, 30)
	velocity := func(p grid.Point) float64 { return 1 / (6e-4 - 3e-7*p[0] + 1e-7*p[1] - 2e-6*p[2]) }
	_, read := windows(t, g, func(i grid.Index) float64 { return velocity(g.Position(i)) })
	for _, h := range []grid.Point{{3.7, 11, 2}, {13, 47, 12}, {10, 7, 9}} {
		to := g.Respaced(h)
		b := read(to, to.Box().Grow(grid.Index{-1, -1, -1}))
		for i := range b.Box.All() {
			if want := velocity(to.Position(i)); math.Abs(float64(b.At(i))/want-1) > 2e-6 {
				t.Fatalf("spacing %v, cell %v: %g, want %g", h, i, b.At(i), want)
			}
		}
	}
}

func TestCoarseningKeepsTheDelayOfAThinLayer(t *testing.T) {
	g := line(2, 60)
	for depth := 25; depth < 30; depth++ {
		_, read := windows(t, g, func(i grid.Index) float64 { return map[bool]float64{true: 1500, false: 3000}[i[grid.Z] == depth] })
		to, delay := g.Respaced(grid.Point{10, 1, 17}), 0.0
		for _, v := range read(to, to.Box().Slab(grid.X, 0, 1)).Data {
			delay += 17 * (1/float64(v) - 1./3000)
		}
		if want := 5 * (1./1500 - 1./3000); math.Abs(delay/want-1) > 1e-4 {
			t.Errorf("layer at cell %d: delay %g s, want %g", depth, delay, want)
		}
	}
}

func TestValuesStayInRangeAndDoNotDependOnTheBox(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 30 {
		g := cube(1+r.IntN(20), 1+r.IntN(9), 1+r.IntN(20))
		m, read := windows(t, g, func(i grid.Index) float64 { return 1481.3 + 3001.1*float64((i[0]/7+i[1]/5+i[2]/6)%2) })
		to := g.Respaced(grid.Point{4 + 20*r.Float64(), 9 + 40*r.Float64(), 2 + 9*r.Float64()})
		inside, padded := read(to, to.Box()), to.Box().Grow(grid.Index{5, 5, 5})
		if lo, hi := slices.Min(inside.Data), slices.Max(inside.Data); float64(lo) < m.Min || float64(hi) > m.Max {
			t.Fatalf("%g to %g leaves the range %g to %g", lo, hi, m.Min, m.Max)
		}
		box := padded
		for range 20 {
			a := r.IntN(3)
			lo := padded.Min[a] + r.IntN(padded.Size()[a])
			box = box.Slab(a, lo, lo+1+r.IntN(padded.Max[a]-lo))
			b := read(to, box)
			for i := range box.All() {
				if want := inside.At(nearest(to, i)); b.At(i) != want {
					t.Fatalf("%v to %v: cell %v is %g in box %v, and %g in the whole", g, to, i, b.At(i), box, want)
				}
			}
		}
	}
}
