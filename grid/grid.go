package grid

import (
	"fmt"
	"math"
	"strings"
)

// A Grid is a regular lattice of samples. Sample i lies at local position i[a]·Spacing[a].
// A 2D grid has Shape[Y] = 1 and Spacing[Y] = 1.
type Grid struct {
	// Dims is the number of dimensions, 2 or 3.
	Dims int
	// Shape counts the samples along each axis, and Spacing is their interval in metres.
	Shape   Index
	Spacing Point
	Frame   Frame
}

// Axes returns the axes of a grid with that many dimensions: x and z, or x, y and z.
func Axes(dims int) []int {
	if dims == 2 {
		return []int{X, Z}
	}
	return []int{X, Y, Z}
}

// Box returns all the cells of g.
func (g Grid) Box() Box { return Box{Max: g.Shape} }

// Position returns the local position of sample i.
func (g Grid) Position(i Index) Point {
	h := g.Spacing
	return Point{float64(i[X]) * h[X], float64(i[Y]) * h[Y], float64(i[Z]) * h[Z]}
}

// Extent returns the local position of the last sample.
func (g Grid) Extent() Point {
	return g.Position(Index{g.Shape[X] - 1, g.Shape[Y] - 1, g.Shape[Z] - 1})
}

// First returns the coordinate with which to label the first sample of an axis, in metres. That is
// its depth or its map coordinate. If the grid is rotated from the map's axes, its x and y have no
// single map coordinate: then mapped is false, and positions count from 0.
func (g Grid) First(axis int) (position float64, mapped bool) {
	const tolerance = 1e-4 // radians; a frame fitted to rounded headers is never exactly aligned
	along := func(v [2]float64, a int) bool { return v[a] > 0 && math.Abs(v[1-a]) < tolerance }
	aligned := along(g.Frame.X, X) && (g.Dims == 2 || along(g.Frame.Y, Y))
	if axis == Z || aligned {
		return g.Frame.Origin[axis], true
	}
	return 0, false
}

// Respaced returns the grid with spacing h that starts at g's first sample
// and reaches as far as it can without passing g's last.
func (g Grid) Respaced(h Point) Grid {
	const rounding = 1e-3 // of a cell: spacings fitted to rounded headers are not exact
	extent := g.Extent()
	for _, a := range Axes(g.Dims) {
		g.Shape[a] = int(extent[a]/h[a]+rounding) + 1
		g.Spacing[a] = h[a]
	}
	return g
}

// String formats g as "1601 × 401 cells of 7.5 × 7.5 m".
func (g Grid) String() string {
	var shape, spacing []string
	for _, a := range Axes(g.Dims) {
		shape = append(shape, fmt.Sprint(g.Shape[a]))
		spacing = append(spacing, fmt.Sprintf("%.5g", g.Spacing[a]))
	}
	return strings.Join(shape, " × ") + " cells of " + strings.Join(spacing, " × ") + " m"
}

// PerAxis returns the entries of v that a grid with that many dimensions uses.
func PerAxis[T any](dims int, v [3]T) []T {
	if dims == 2 {
		return []T{v[X], v[Z]}
	}
	return v[:]
}

// FromAxes is the inverse of [PerAxis] for a shape or a spacing.
// A list of two entries gets a y of 1.
func FromAxes[T int | float64](list []T) [3]T {
	if len(list) == 2 {
		return [3]T{list[0], 1, list[1]}
	}
	return [3]T(list)
}
