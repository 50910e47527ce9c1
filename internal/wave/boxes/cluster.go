// Package boxes covers flagged bricks of cells with a few boxes, by the clustering algorithm of Berger and
// Rigoutsos (1991). That shrinks a box to its flags, and accepts it if it is full enough. Otherwise it
// cuts the box in two where its signature suggests, and does the same with each half.
//
// Indices count bricks, and may be negative.
package boxes

import (
	"slices"

	"rtm.example/rtm/grid"
)

// Flags marks the bricks of a box that must be covered.
type Flags struct {
	Box grid.Box
	// Set has one flag for each brick, laid out like the data of a [grid.Block].
	Set []bool
}

// A Rule says when to accept a box without cutting it further.
type Rule struct {
	// Efficiency is the fraction of flagged bricks at which a box is accepted.
	Efficiency float64
	// Smallest is the number of bricks at or below which a box is accepted, however empty it is.
	Smallest int
	// Shortest is the shortest side that a cut may leave along each axis, unless it is at a plane
	// without flags. A box that cannot be cut is accepted.
	Shortest grid.Index
}

// cover is the serial algorithm. It appends to found the disjoint boxes that cover the runs, which
// lie in b. It overwrites the runs, and uses s as scratch memory.
func (r Rule) cover(found []grid.Box, b grid.Box, all runs, s *signature) []grid.Box {
	s.measure(b, all)
	d := r.decide(*s)
	if !d.cut {
		return append(found, d.boxes...)
	}
	for i, half := range all.split(d.boxes[0], d.boxes[1]) {
		found = r.cover(found, d.boxes[i], half, s)
	}
	return found
}

// sorted orders boxes by their Min, with x slowest, and returns them.
func sorted(all []grid.Box) []grid.Box {
	slices.SortFunc(all, func(a, b grid.Box) int { return slices.Compare(a.Min[:], b.Min[:]) })
	return all
}
