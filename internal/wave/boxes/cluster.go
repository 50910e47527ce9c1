// Package boxes covers flagged blocks with a few boxes, by the algorithm of Berger and Rigoutsos (1991):
// shrink a box to its flags, accept it if it is full enough, and otherwise cut it where its signatures suggest.
//
// Indices count blocks, and may be negative.
package boxes

import (
	"slices"

	"rtm.example/rtm/grid"
)

// Flags marks the blocks of a box that must be covered. Set is laid out like the data of a [grid.Block].
type Flags struct {
	Box grid.Box
	Set []bool
}

// A Rule says when to stop cutting. A box is also accepted if Shortest leaves no way to cut it.
type Rule struct {
	Efficiency float64    // a box is accepted if at least this fraction of it is flagged
	Smallest   int        // or if it has at most this many blocks
	Shortest   grid.Index // no cut at an inflection or a middle leaves a shorter side along its axis
}

// Cluster returns disjoint boxes that cover every flag, ordered by Min with x slowest.
func Cluster(f Flags, r Rule) []grid.Box {
	return sorted(r.cover(nil, f.Box, f.runs(), new(signature)))
}

// cover appends the boxes for the runs, which lie in b. It overwrites the runs and s.
func (r Rule) cover(found []grid.Box, b grid.Box, all runs, s *signature) []grid.Box {
	s.measure(b, all)
	v := r.judge(*s)
	if !v.cut {
		return append(found, v.boxes...)
	}
	for i, half := range all.split(v.boxes[0], v.boxes[1]) {
		found = r.cover(found, v.boxes[i], half, s)
	}
	return found
}

func sorted(all []grid.Box) []grid.Box {
	slices.SortFunc(all, func(a, b grid.Box) int { return slices.Compare(a.Min[:], b.Min[:]) })
	return all
}
