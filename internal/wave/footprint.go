package wave

import (
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/wave/physics"
)

// A Radiation is the pattern in which a station radiates. A station at xs has the source term
//
//	Monopole·δ(x − xs) + Dipole·∇ₛδ(x − xs)
//
// times its time function, where ∇ₛ is the gradient with respect to xs.
type Radiation struct {
	Monopole float64
	// Dipole must be zero under a free surface.
	Dipole grid.Point
}

// A footprint is the cells around one station, and their weights.
type footprint struct {
	box grid.Box
	// weights holds the interpolation weights of each axis, from the box's first cell. The product of
	// a cell's three weights stands for δ(x − xs).
	weights [3]signal.Taps
	// dipole holds the derivatives of those weights, each times the dipole's component along its axis.
	dipole   [3]signal.Taps
	monopole float64
}

// footprintOf returns that of a station on the indices of a block, even where they lie beyond its rows.
func footprintOf(c physics.Scheme, b *physics.Block, p grid.Point, r Radiation) footprint {
	f := footprint{box: grid.Box{Max: grid.Index{1, 1, 1}}, weights: [3]signal.Taps{grid.Y: {1}}, monopole: r.Monopole}
	for _, a := range grid.Axes(c.Grid.Dims) {
		index, h := b.Locate(a, p[a])
		first, weights := signal.Sinc(index)
		count := kernel.Taps
		if r.Dipole[a] != 0 {
			for k, w := range signal.Derivative(index - float64(first)) {
				f.dipole[a][k] = float32(float64(w) * r.Dipole[a] / h)
			}
		} else if k := slices.Index(weights[:], 1); k >= 0 && weights[0] == 0 {
			// The station lies exactly on a grid plane, so one cell is enough along this axis.
			first += k
			count = 1
			weights = signal.Taps{1}
		}
		f.box = f.box.Slab(a, first, first+count)
		f.weights[a] = weights
	}
	if c.FreeSurface && b.Index == 0 && f.box.Min[grid.Z] <= 0 {
		f.foldAtFreeSurface()
	}
	return f
}

// A cell's weight as a source is the sum of kernel.InjectTerms terms. Each is a horizontal weight,
// which depends on the cell's column, times a vertical one. The first term is the monopole and the
// vertical dipole, and the second is the horizontal dipole.

// horizontalWeights returns those of each term in the column of a cell.
func (f *footprint) horizontalWeights(cell grid.Index) [kernel.InjectTerms]float32 {
	i, j := cell[grid.X]-f.box.Min[grid.X], cell[grid.Y]-f.box.Min[grid.Y]
	x, y := f.weights[grid.X][i], f.weights[grid.Y][j]
	return [...]float32{x * y, float32(f.dipole[grid.X][i]*y) + float32(x*f.dipole[grid.Y][j])}
}

// verticalWeights returns those of each term in the footprint's k-th cell from the top.
func (f *footprint) verticalWeights(k int) [kernel.InjectTerms]float64 {
	z := float64(f.weights[grid.Z][k])
	return [...]float64{f.monopole*z + float64(f.dipole[grid.Z][k]), z}
}

// foldAtFreeSurface moves the weights above the surface to their mirror images below it, with the
// opposite sign, since the pressure is odd in depth about a free surface.
func (f *footprint) foldAtFreeSurface() {
	top := f.box.Min[grid.Z]
	var folded signal.Taps
	for k, w := range f.weights[grid.Z] {
		z := top + k
		if z > 0 {
			folded[z-1] += w
		} else if z < 0 {
			folded[-z-1] -= w
		}
	}
	f.box = f.box.Slab(grid.Z, 1, max(f.box.Max[grid.Z], 1-top))
	f.weights[grid.Z] = folded
}

// CellsTouched returns the cells that any station between the corners low and high may touch.
func CellsTouched(g grid.Grid, low, high grid.Point) grid.Box {
	b := grid.Box{Max: grid.Index{1, 1, 1}}
	for _, a := range grid.Axes(g.Dims) {
		first, _ := signal.Sinc(low[a] / g.Spacing[a])
		last, _ := signal.Sinc(high[a] / g.Spacing[a])
		b = b.Slab(a, first, last+kernel.Taps)
	}
	return b
}
