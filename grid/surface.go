package grid

import "math"

// A Surface is a horizon, such as the sea floor or the ground. It has one depth for each column of
// its grid. The zero Surface lies above everything.
type Surface struct {
	Grid Grid
	// Depths are in metres below the grid's first sample, with y varying fastest.
	Depths []float32
}

// Valid reports whether s is the zero Surface, or has a depth for each column of a grid whose
// spacings are positive.
func (s Surface) Valid() bool {
	if len(s.Depths) == 0 {
		return true
	}
	n, h := s.Grid.Shape, s.Grid.Spacing
	// This divides, since the product of a damaged file's counts could overflow.
	complete := n[Y] > 0 && len(s.Depths)%n[Y] == 0 && len(s.Depths)/n[Y] == n[X]
	return complete && h[X] > 0 && h[Y] > 0
}

// Under returns the depth of s in the column of cell i of g, which may be any grid on the same map.
// The depth is in metres below g's first sample. It is interpolated bilinearly between the
// surface's columns, and is constant beyond their edges.
func (s Surface) Under(g Grid, i Index) float64 {
	if len(s.Depths) == 0 {
		return math.Inf(-1)
	}
	p := s.Grid.Frame.Local(g.Frame.Map(g.Position(i)))
	x0, x1, wx := s.bracket(X, p[X])
	y0, y1, wy := s.bracket(Y, p[Y])
	ny := s.Grid.Shape[Y]
	alongY := func(x int) float64 {
		return (1-wy)*float64(s.Depths[x*ny+y0]) + wy*float64(s.Depths[x*ny+y1])
	}
	return (1-wx)*alongY(x0) + wx*alongY(x1) + s.Grid.Frame.Origin[Z] - g.Frame.Origin[Z]
}

// bracket returns the columns on either side of a local position, and the weight of the upper one.
func (s Surface) bracket(axis int, position float64) (lo, hi int, weight float64) {
	last := s.Grid.Shape[axis] - 1
	u := min(max(position/s.Grid.Spacing[axis], 0), float64(last))
	return int(u), min(int(u)+1, last), u - math.Floor(u)
}

// Above returns how many samples lie above s in the column of cell i of g.
// A sample on the surface is not above it.
func (s Surface) Above(g Grid, i Index) int {
	const tolerance = 1e-2 // of a cell
	samples := math.Ceil(s.Under(g, i)/g.Spacing[Z] - tolerance)
	return int(min(max(samples, 0), float64(g.Shape[Z])))
}
