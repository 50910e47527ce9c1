package active

import "rtm.example/rtm/grid"

// A lattice groups cells into blocks of one shape. Block 0 starts at cell 0.
type lattice grid.Index

// touched returns the blocks that hold any of the cells.
func (l lattice) touched(cells grid.Box) (b grid.Box) {
	if cells.Empty() {
		return b
	}
	for a, side := range l {
		b.Min[a], b.Max[a] = floorDiv(cells.Min[a], side), floorDiv(cells.Max[a]-1, side)+1
	}
	return b
}

// cells returns the cells of the blocks.
func (l lattice) cells(b grid.Box) grid.Box {
	for a, side := range l {
		b.Min[a], b.Max[a] = b.Min[a]*side, b.Max[a]*side
	}
	return b
}

// share returns the blocks that belong to a part of a domain: each cut moves to the nearest edge of a block.
func (l lattice) share(part, domain grid.Box) grid.Box {
	b := l.touched(domain)
	for a, side := range l {
		if part.Min[a] > domain.Min[a] {
			b.Min[a] = floorDiv(part.Min[a]+side/2, side)
		}
		if part.Max[a] < domain.Max[a] {
			b.Max[a] = floorDiv(part.Max[a]+side/2, side)
		}
	}
	return b
}

// coarsened returns the finest lattice of at most that many blocks on the domain that doubling l's
// sides makes. The side that is shortest in metres doubles first.
func (l lattice) coarsened(g grid.Grid, domain grid.Box, most int) lattice {
	for l.touched(domain).Cells() > most {
		shortest := grid.X
		for _, a := range grid.Axes(g.Dims) {
			if float64(l[a])*g.Spacing[a] < float64(l[shortest])*g.Spacing[shortest] {
				shortest = a
			}
		}
		l[shortest] *= 2
	}
	return l
}

// corners returns the nodes at the corners of the blocks. Node i is the first corner of block i.
func corners(blocks grid.Box, dims int) grid.Box {
	for _, a := range grid.Axes(dims) {
		blocks.Max[a]++
	}
	return blocks
}

func floorDiv(n, d int) int {
	if n < 0 {
		n -= d - 1
	}
	return n / d
}
