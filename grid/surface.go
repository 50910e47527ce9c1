package grid

import "math"

// A Surface has one depth for each column of a grid. The zero Surface lies above everything.
type Surface struct {
	Grid   Grid
	Depths []float32 // below the grid's first sample, with y fastest
}

// Valid reports whether s is zero, or has a depth for each column of a grid with positive spacings.
func (s Surface) Valid() bool {
	n, h := s.Grid.Shape, s.Grid.Spacing
	return len(s.Depths) == 0 || n[Y] > 0 && len(s.Depths)%n[Y] == 0 && len(s.Depths)/n[Y] == n[X] && h[X] > 0 && h[Y] > 0
}

// Under returns the local depth of s in the column of cell i of g, another grid on the same map.
// It interpolates linearly between the surface's columns, and continues its edges.
func (s Surface) Under(g Grid, i Index) float64 {
	if len(s.Depths) == 0 {
		return math.Inf(-1)
	}
	p, n := s.Grid.Frame.Local(g.Frame.Map(g.Position(i))), s.Grid.Shape
	between := func(a int) (lo, hi int, w float64) {
		u := min(max(p[a]/s.Grid.Spacing[a], 0), float64(n[a]-1))
		return int(u), min(int(u)+1, n[a]-1), u - math.Floor(u)
	}
	x0, x1, wx := between(X)
	y0, y1, wy := between(Y)
	line := func(x int) float64 { return (1-wy)*float64(s.Depths[x*n[Y]+y0]) + wy*float64(s.Depths[x*n[Y]+y1]) }
	return (1-wx)*line(x0) + wx*line(x1) + s.Grid.Frame.Origin[Z] - g.Frame.Origin[Z]
}

// Above returns how many cells lie above s in the column of cell i of g.
func (s Surface) Above(g Grid, i Index) int {
	const rounding = 1e-2 // of a cell: a sample on the surface is not above it
	return int(min(max(math.Ceil(s.Under(g, i)/g.Spacing[Z]-rounding), 0), float64(g.Shape[Z])))
}

// Lines is the numbering of a 3D survey: inlines along x and crosslines along y. The zero value has none.
type Lines struct {
	Origin Point      // on the map
	First  [2]int     // the inline and crossline there
	Pitch  [2]float64 // metres from one number to the next
}

// On returns the numbers of g's first column and their steps. If some column
// lies between two lines, it numbers them all from 1 and returns false.
func (l Lines) On(g Grid) (first, step [2]int, kept bool) {
	const rounding = 0.01 // of a line
	offset := g.Frame.Local(l.Origin)
	for a, pitch := range l.Pitch {
		start, stride := -offset[a]/pitch, g.Spacing[a]/pitch
		drift := math.Abs(start-math.Round(start)) + math.Abs(stride-math.Round(stride))*float64(g.Shape[a]-1)
		if !(drift < rounding && stride > 0.5) {
			return [2]int{1, 1}, [2]int{1, 1}, false
		}
		first[a], step[a] = l.First[a]+int(math.Round(start)), int(math.Round(stride))
	}
	return first, step, true
}
