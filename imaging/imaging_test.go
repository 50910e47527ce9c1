package imaging_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/imaging"
)

func cube(nx, ny, nz int) grid.Grid {
	return grid.Grid{Dims: 3, Shape: grid.Index{nx, ny, nz}, Spacing: grid.Point{10, 12.5, 5}}
}

func section(nx, nz int) grid.Grid {
	return grid.Grid{Dims: 2, Shape: grid.Index{nx, 1, nz}, Spacing: grid.Point{10, 1, 5}}
}

// formula samples f, and fails if it is asked for cells outside g.
func formula(g grid.Grid, f func(p grid.Point) float64) imaging.Source {
	return func(b grid.Block) error {
		if !b.Box.In(g.Box()) {
			return fmt.Errorf("%v is outside the grid", b.Box)
		}
		for i := range b.Box.All() {
			b.Data[b.Offset(i)] = float32(f(g.Position(i)))
		}
		return nil
	}
}

func read(t *testing.T, s imaging.Source, box grid.Box) grid.Block {
	t.Helper()
	b := grid.Block{Box: box, Data: slices.Repeat([]float32{float32(math.NaN())}, box.Cells())}
	if err := s(b); err != nil {
		t.Fatal(err)
	}
	return b
}

// worst returns the largest difference between s and f in a box of g.
func worst(t *testing.T, g grid.Grid, s imaging.Source, box grid.Box, f func(p grid.Point) float64) float64 {
	t.Helper()
	if box.Empty() {
		t.Fatal("nothing to compare")
	}
	b, most := read(t, s, box), 0.0
	for i := range box.All() {
		most = max(most, math.Abs(float64(b.At(i))-f(g.Position(i))))
	}
	return most
}

func wave(k grid.Point) func(p grid.Point) float64 {
	return func(p grid.Point) float64 { return math.Cos(k[0]*p[0] + k[1]*p[1] + k[2]*p[2] + 0.3) }
}

func zero(grid.Point) float64 { return 0 }

func TestLaplacianScalesAWaveByItsSquaredWavenumber(t *testing.T) {
	for g, k := range map[grid.Grid]grid.Point{cube(15, 14, 20): {0.06, 0.04, 0.13}, section(15, 20): {0.06, 0, 0.13}} {
		k2 := k[0]*k[0] + k[1]*k[1] + k[2]*k[2]
		inner := g.Box().Grow(grid.Index{-3, -3 * (g.Dims - 2), -3})
		e := worst(t, g, imaging.Laplacian(g, formula(g, wave(k))), inner, func(p grid.Point) float64 { return k2 * wave(k)(p) })
		if !(e < 3e-4*k2) {
			t.Errorf("%v: relative error %g", g, e/k2)
		}
	}
}

func TestLaplacianOfARampHasNoFrame(t *testing.T) {
	for _, g := range []grid.Grid{cube(9, 8, 10), cube(2, 1, 3), section(9, 2), section(1, 1)} {
		ramp := formula(g, func(p grid.Point) float64 { return 100 + p[0] - 2*p[1] + 3*p[2] })
		if e := worst(t, g, imaging.Laplacian(g, ramp), g.Box(), zero); !(e < 1e-5) {
			t.Errorf("%v: reaches %g", g, e)
		}
	}
}

func TestResamplePassesAndStopsTheStatedBands(t *testing.T) {
	for _, a := range grid.Axes(3) {
		for _, ratio := range []float64{0.37, 0.5, 1.4, 2, 3.3} {
			from := cube(2, 2, 2)
			from.Shape[a] = 120
			h := from.Spacing
			h[a] *= ratio
			to := from.Respaced(h)
			margin := int(6/min(1, ratio)) + 1
			inner := to.Box().Slab(a, margin, to.Shape[a]-margin)
			for _, fraction := range []float64{0, 0.3, 0.5, 0.7, 1.3, 1.4} {
				var k grid.Point
				k[a] = fraction * math.Pi / max(h[a], from.Spacing[a])
				want := wave(k)
				if fraction > 1 {
					want = zero
				}
				if e := worst(t, to, imaging.Resample(from, to, formula(from, wave(k))), inner, want); fraction < max(1, ratio) && !(e < 0.01) {
					t.Errorf("axis %d, ratio %g, %g of Nyquist: error %g", a, ratio, fraction, e)
				}
			}
		}
	}
}

func TestResampleSharplyIsTrueCloseToTheNyquistWavenumber(t *testing.T) {
	for _, a := range grid.Axes(3) {
		for _, ratio := range []float64{0.5, 0.8625} {
			from := cube(2, 2, 2)
			from.Shape[a] = 120
			h := from.Spacing
			h[a] *= ratio
			to := from.Respaced(h)
			margin := int(16/ratio) + 1
			inner := to.Box().Slab(a, margin, to.Shape[a]-margin)
			for _, fraction := range []float64{0, 0.5, 0.8, 0.85, 0.88, 0.9} {
				var k grid.Point
				k[a] = fraction * math.Pi / from.Spacing[a]
				got := imaging.ResampleSharply(from, to, formula(from, wave(k)))
				if e := worst(t, to, got, inner, wave(k)); !(e < 0.01) {
					t.Errorf("axis %d, ratio %g, %g of Nyquist: error %g", a, ratio, fraction, e)
				}
			}
		}
	}
}

func TestResampleToTheSameGridCopies(t *testing.T) {
	g := cube(5, 4, 6)
	s := formula(g, wave(grid.Point{1, 2, 3}))
	if !slices.Equal(read(t, imaging.Resample(g, g, s), g.Box()).Data, read(t, s, g.Box()).Data) {
		t.Error("the values changed")
	}
}

func compensate(t *testing.T, g grid.Grid, image, energy func(p grid.Point) float64) imaging.Source {
	t.Helper()
	s, err := imaging.Compensate(g, formula(g, image), formula(g, energy))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestCompensateRestoresDeepReflectorsAtAnyScale(t *testing.T) {
	g := cube(41, 33, 200)
	for _, scale := range []float64{1e-22, 1, 3e20} {
		energy := func(p grid.Point) float64 { // 1/r², with a spike of 10⁸ times the deepest value
			return scale / ((p[0]-200)*(p[0]-200) + (p[1]-200)*(p[1]-200) + p[2]*p[2] + 0.01)
		}
		reflectivity := wave(grid.Point{0, 0, 0.1})
		s := compensate(t, g, func(p grid.Point) float64 { return energy(p) * reflectivity(p) }, energy)
		if e := worst(t, g, s, g.Box(), reflectivity); !(e < 0.01) {
			t.Errorf("scale %g: error %g", scale, e)
		}
	}
}

func TestCompensateLeavesUnilluminatedCellsDark(t *testing.T) {
	g := section(200, 20)
	for _, faint := range []float64{0, 1e-14} {
		energy := func(p grid.Point) float64 {
			if p[0] < 200 {
				return 1
			}
			return faint
		}
		s := compensate(t, g, func(p grid.Point) float64 { return math.Sqrt(energy(p)) + 1e-6 }, energy)
		if e := worst(t, g, s, g.Box(), energy); !(e < 1e-3) {
			t.Errorf("nine tenths illuminated by %g: error %g", faint, e)
		}
	}
	if e := worst(t, g, compensate(t, g, zero, zero), g.Box(), zero); e != 0 {
		t.Errorf("an empty stack gives %g", e)
	}
}

func TestCompensateRefusesImpossibleEnergy(t *testing.T) {
	g := section(3, 3)
	for _, e := range []float64{-1, math.NaN(), math.Inf(1)} {
		if _, err := imaging.Compensate(g, formula(g, zero), formula(g, func(grid.Point) float64 { return e })); err == nil {
			t.Errorf("energy %g is accepted", e)
		}
	}
}

// pipeline chains the three filters, with an energy that varies from cell to cell.
func pipeline(t *testing.T, from, to grid.Grid, image imaging.Source) imaging.Source {
	t.Helper()
	s, err := imaging.Compensate(from, image, formula(from, func(p grid.Point) float64 { return 1 + p[0] + p[2] }))
	if err != nil {
		t.Fatal(err)
	}
	return imaging.Resample(from, to, imaging.Laplacian(from, s))
}

func TestValuesDoNotDependOnTheBox(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		from := cube(1+r.IntN(30), 1+r.IntN(9), 1+r.IntN(30))
		to := from.Respaced(grid.Point{4 + 20*r.Float64(), 6 + 20*r.Float64(), 2 + 9*r.Float64()})
		s := pipeline(t, from, to, formula(from, wave(grid.Point{1, 2, 3})))
		whole, box := read(t, s, to.Box()), to.Box()
		for range 20 { // moving one axis at a time revisits the planes that the filters hold
			a := r.IntN(3)
			lo := r.IntN(to.Shape[a])
			box = box.Slab(a, lo, lo+1+r.IntN(to.Shape[a]-lo))
			want := grid.NewBlock(box)
			want.Copy(whole)
			if !slices.Equal(read(t, s, box).Data, want.Data) {
				t.Fatalf("%v to %v: box %v differs from the whole", from, to, box)
			}
		}
	}
}

func TestAscendingPlanesReadEachCellOnce(t *testing.T) {
	from, cells := cube(60, 7, 9), 0
	to := from.Respaced(grid.Point{17, 8, 5})
	s := pipeline(t, from, to, func(b grid.Block) error {
		cells += b.Box.Cells()
		return formula(from, zero)(b)
	})
	for x := range to.Shape[grid.X] {
		read(t, s, to.Box().Slab(grid.X, x, x+1))
	}
	if most := from.Box().Cells() * 6 / 5; cells > most { // a few edge planes come twice
		t.Errorf("read %d cells of %d", cells, from.Box().Cells())
	}
}

func TestReadErrorsComeThrough(t *testing.T) {
	g, broken := section(9, 9), errors.New("broken")
	s := pipeline(t, g, g, func(grid.Block) error { return broken })
	if err := s(grid.NewBlock(g.Box())); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}
