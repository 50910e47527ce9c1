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

// slot returns the first line that has the same nearest column as line i. That is i itself, unless
// the lines are closer together than the columns of g.
func (s Set) slot(g grid.Grid, axis, i int) int {
	for i > 0 && s.Column(g, axis, i-1) == s.Column(g, axis, i) {
		i--
	}
	return i
}

// Table returns the lookup table that tells kernel.CorrelateGradient in which columns of g to accumulate the
// vector G of an [AngleSorter], and where to store it.
//
// Its two rows give, for each x and for each y, a slot: the first line that is nearest to that
// column, or −1 if none is. The entries are 32-bit integers, stored in the bits of a float32.
func (s Set) Table(g grid.Grid) grid.Block {
	n := max(g.Shape[grid.X], g.Shape[grid.Y])
	table := grid.NewBlock(grid.Box{Max: grid.Index{2, 1, n}})
	for i := range table.Data {
		table.Data[i] = math.Float32frombits(math.MaxUint32)
	}
	for a, l := range s.Lines {
		for i := range l.Count {
			table.Data[a*n+s.Column(g, a, i)] = math.Float32frombits(uint32(s.slot(g, a, i)))
		}
	}
	return table
}
