package gathers

import (
	"math"
	"sort"

	"rtm.example/rtm/grid"
)

// Column returns the index along an axis of g that is nearest to line i.
func (s Set) Column(g grid.Grid, axis, i int) int {
	return min(int(math.Round(s.Lines[axis].Position(i)/g.Spacing[axis])), g.Shape[axis]-1)
}

// Within returns the lines whose nearest columns lie in a box of g, with that box's depths.
func (s Set) Within(g grid.Grid, b grid.Box) grid.Box {
	for a, l := range s.Lines {
		from := func(column int) int {
			return sort.Search(l.Count, func(i int) bool { return s.Column(g, a, i) >= column })
		}
		b = b.Slab(a, from(b.Min[a]), from(b.Max[a]))
	}
	return b.Intersect(b)
}

// Slot returns the first line that has the same nearest column as line i. Only lines closer than g's cells share one.
func (s Set) Slot(g grid.Grid, axis, i int) int {
	for i > 0 && s.Column(g, axis, i-1) == s.Column(g, axis, i) {
		i--
	}
	return i
}

// Table returns kernel.Gradient's table for g: two rows that give the slot at each x and at each y, or −1.
func (s Set) Table(g grid.Grid) grid.Block {
	n := max(g.Shape[grid.X], g.Shape[grid.Y])
	table := grid.NewBlock(grid.Box{Max: grid.Index{2, 1, n}})
	for i := range table.Data {
		table.Data[i] = math.Float32frombits(math.MaxUint32)
	}
	for a, l := range s.Lines {
		for i := range l.Count {
			table.Data[a*n+s.Column(g, a, i)] = math.Float32frombits(uint32(s.Slot(g, a, i)))
		}
	}
	return table
}
