package regrid_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/image/regrid"
	"rtm.example/rtm/internal/wave/mesh"
	"rtm.example/rtm/internal/wave/physics"
)

func uniformScheme() physics.Scheme {
	g := grid.Grid{Dims: 3, Shape: grid.Index{44, 40, 100}, Spacing: grid.Point{10, 12, 9}}
	return physics.Scheme{Grid: g, Order: 8, Fastest: 3000, Frequency: 15}
}

// gradedLayout returns three blocks, whose rows grow from 9 m to 16 m. The first has the columns of the image.
func gradedLayout() *physics.Layout {
	c := uniformScheme()
	c.Mesh = mesh.Uniform(c.Grid, c.Order)
	heights := make([]float64, 60)
	for row := range heights {
		heights[row] = 9 + 7*math.Pow(math.Sin(math.Pi/2*float64(row)/59), 2)
	}
	c.Mesh.Depths = mesh.NewDepths(heights)
	c.Mesh.Blocks = append(c.Mesh.Blocks,
		mesh.Block{FirstRow: 28, Spacing: [2]float64{13, 15}},
		mesh.Block{FirstRow: 56, Spacing: [2]float64{17.5, 18}})
	l := c.LayOut(c.Grid.Box())
	return &l
}

// sampled returns f in the cells of each block that some cells of the image need.
func sampled(l *physics.Layout, r regrid.Regridding, image grid.Box, f func(grid.Point) float64) (values []grid.Block) {
	for i := range l.Blocks {
		b, block := grid.NewBlock(r.Needed(i, image)), &l.Blocks[i]
		for cell := range b.Box.All() {
			var p grid.Point
			for a := range p {
				p[a] = block.Position(a, cell[a])
			}
			b.Data[b.Offset(cell)] = float32(f(p))
		}
		values = append(values, b)
	}
	return values
}

// interpolated returns some cells of the image. They are NaN before they are read.
func interpolated(r regrid.Regridding, values []grid.Block, image grid.Box) grid.Block {
	b := grid.Block{Box: image, Data: slices.Repeat([]float32{float32(math.NaN())}, image.Cells())}
	r.NewReader(values, r.Axes).Read(b)
	return b
}

// largestError returns that of interpolating f to some cells within an aperture.
func largestError(k regrid.Kernel, aperture, image grid.Box, f func(grid.Point) float64) (worst float64) {
	l := gradedLayout()
	r := regrid.New(l, aperture, k)
	b := interpolated(r, sampled(l, r, image, f), image)
	for cell := range image.All() {
		worst = max(worst, math.Abs(float64(b.At(cell))-f(l.Grid.Position(cell))))
	}
	return worst
}

// planeWave has four or five cells of the last block in its wavelength along each axis.
func planeWave(p grid.Point) float64 { return math.Sin(p[grid.X]/11 + p[grid.Y]/14 - p[grid.Z]/10) }

func TestTheSincInterpolatesAPlaneWaveAcrossTheSeams(t *testing.T) {
	all := uniformScheme().Grid.Box()
	inner := all.Grow(grid.Index{-14, -12, -14}) // Nearer to the edge, the continuation beyond it is felt.
	if worst := largestError(regrid.Sinc, all, inner, planeWave); !(worst < 3e-4) {
		t.Errorf("the largest error is %.2g", worst)
	}
}

func TestASlopeIsKeptUpToTheEdgesOfTheAperture(t *testing.T) {
	aperture := uniformScheme().Grid.Box().Slab(grid.X, 5, 38).Slab(grid.Y, 0, 31)
	slope := func(p grid.Point) float64 { return (p[grid.X] - 2*p[grid.Y] + p[grid.Z]) / 1000 }
	for _, kernel := range []regrid.Kernel{regrid.Linear, regrid.Sinc} {
		if worst := largestError(kernel, aperture, aperture, slope); !(worst < 4e-5) {
			t.Errorf("with a half-width of %d, the largest error is %.2g", kernel, worst)
		}
	}
}

func TestLinearInterpolationStaysWithinTheValues(t *testing.T) {
	l, random := gradedLayout(), rand.New(rand.NewPCG(1, 2))
	all := l.Grid.Box()
	r := regrid.New(l, all, regrid.Linear)
	b := interpolated(r, sampled(l, r, all, func(grid.Point) float64 { return float64(random.IntN(2)) }), all)
	if least, greatest := slices.Min(b.Data), slices.Max(b.Data); least != 0 || !(math.Abs(float64(greatest)-1) < 1e-6) {
		t.Errorf("values of 0 and 1 become %g to %g", least, greatest)
	}
}

func TestTheUniformGridIsCopied(t *testing.T) {
	c := uniformScheme()
	l, image := c.LayOut(c.Grid.Box()), c.Grid.Box().Slab(grid.X, 3, 9).Slab(grid.Z, 20, 100)
	r := regrid.New(&l, c.Grid.Box(), regrid.Sinc)
	values := sampled(&l, r, image, planeWave)
	if values[0].Box != image || r.Reached(0, image) != image || !slices.Equal(interpolated(r, values, image).Data, values[0].Data) {
		t.Errorf("%v needs %v and reaches %v, or its values change", image, values[0].Box, r.Reached(0, image))
	}
}

func TestAnyBoxOfTheImageFollowsFromTheCellsThatItNeeds(t *testing.T) {
	l, random := gradedLayout(), rand.New(rand.NewPCG(3, 4))
	all := l.Grid.Box()
	for _, kernel := range []regrid.Kernel{regrid.Linear, regrid.Sinc} {
		r := regrid.New(l, all, kernel)
		whole := interpolated(r, sampled(l, r, all, planeWave), all)
		for range 20 {
			box := all
			for a, n := range all.Size() {
				first := random.IntN(n)
				box = box.Slab(a, first, first+1+random.IntN(n-first))
			}
			want := grid.NewBlock(box)
			want.Copy(whole)
			if !slices.Equal(interpolated(r, sampled(l, r, box, planeWave), box).Data, want.Data) {
				t.Fatalf("with a half-width of %d, %v differs from the same cells of the whole", kernel, box)
			}
		}
	}
}

// The ranks of a split shot each interpolate their own cells of a wavefield, to the cells that those reach.
func TestThePartsOfAMeshAddUpToTheWhole(t *testing.T) {
	l := gradedLayout()
	all := l.Grid.Box()
	r := regrid.New(l, all, regrid.Sinc)
	values := sampled(l, r, all, planeWave)
	rest := interpolated(r, values, all)
	for block, b := range values {
		middle := b.Box.Max[grid.X] / 2
		for _, half := range []grid.Box{b.Box.Slab(grid.X, 0, middle), b.Box.Slab(grid.X, middle, b.Box.Max[grid.X])} {
			own := make([]grid.Block, len(values))
			own[block] = grid.NewBlock(half)
			own[block].Copy(b)
			part := interpolated(r, own, r.Reached(block, half).Intersect(all))
			for cell := range part.Box.All() {
				rest.Data[rest.Offset(cell)] -= part.At(cell)
			}
		}
	}
	if worst := max(slices.Max(rest.Data), -slices.Min(rest.Data)); !(worst < 1e-6) {
		t.Errorf("the sum of the parts is off by %.2g", worst)
	}
}
