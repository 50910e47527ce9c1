package active

import "rtm.example/rtm/grid"

// A lattice groups cells into bricks of one shape. Brick 0 starts at cell 0.
type lattice grid.Index

// touched returns the bricks that hold any of the cells.
func (l lattice) touched(cells grid.Box) (b grid.Box) {
	if cells.Empty() {
		return b
	}
	for a, side := range l {
		b.Min[a] = floorDiv(cells.Min[a], side)
		b.Max[a] = floorDiv(cells.Max[a]-1, side) + 1
	}
	return b
}

// cells returns the cells of the bricks.
func (l lattice) cells(b grid.Box) grid.Box {
	for a, side := range l {
		b.Min[a] *= side
		b.Max[a] *= side
	}
	return b
}

// owned returns the bricks that belong to one rank's part of a domain. Each border between two parts
// moves to the nearest edge of a brick, so that every brick has one owner.
func (l lattice) owned(part, domain grid.Box) grid.Box {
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

// coarsened doubles the sides of l's bricks until the domain has at most that many of them. Each
// time it doubles the side that is shortest in metres.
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

// corners returns the nodes at the corners of the bricks. Node i is the first corner of brick i.
func corners(bricks grid.Box, dims int) grid.Box {
	for _, a := range grid.Axes(dims) {
		bricks.Max[a]++
	}
	return bricks
}

// single returns the box that holds only the index i.
func single(i grid.Index) grid.Box {
	return grid.Box{Min: i, Max: grid.Index{i[grid.X] + 1, i[grid.Y] + 1, i[grid.Z] + 1}}
}

// floorDiv returns n/d rounded down, for a positive d.
func floorDiv(n, d int) int {
	if n < 0 {
		n -= d - 1
	}
	return n / d
}
