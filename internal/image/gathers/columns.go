package gathers

import (
	"math"
	"sort"

	"rtm.example/rtm/grid"
)

// The lines of a set are samples of the written image, whose spacing may differ from that of the
// grid on which a shot is migrated. This file maps them to the columns of such a grid.

// Column returns the index, along an axis of g, of the column that is nearest to line i.
func (s Set) Column(g grid.Grid, axis, i int) int {
	return min(int(math.Round(s.Lines[axis].Position(i)/g.Spacing[axis])), g.Shape[axis]-1)
}

// Within returns the lines whose nearest columns lie in the box b of g. In the result, x and y count
// lines, and z is as in b.
func (s Set) Within(g grid.Grid, b grid.Box) grid.Box {
	for a, l := range s.Lines {
		firstLineFrom := func(column int) int {
			return sort.Search(l.Count, func(i int) bool { return s.Column(g, a, i) >= column })
		}
		b = b.Slab(a, firstLineFrom(b.Min[a]), firstLineFrom(b.Max[a]))
	}
	return b.Intersect(b) // This makes an empty box the zero box.
}
