package decomp

import (
	"math"

	"rtm.example/rtm/grid"
)

// A layout is a domain's pieces under one choice of cuts.
type layout struct {
	Domain
	cuts  Cuts
	boxes []grid.Box
}

func (d Domain) layout(c Cuts) layout { return layout{d, c, d.pieces(c)} }

// faceBytes returns the bytes that cross one face of b, on an axis, each way at each step.
func (d Domain) faceBytes(b grid.Box, axis int) float64 {
	return float64(4 * max(1, d.Fields) * b.Slab(axis, 0, d.Reach).Cells())
}

// arrange assigns pieces to the ranks of a group. It takes the ranks in the tree's order, and
// returns them in the order of their pieces.
//
// It works by recursive bisection. It halves the ranks at their slowest links and the pieces across
// their smallest section, so that each part of the network holds a compact block of pieces.
func (t *tree) arrange(l layout, group []int) []int {
	if t.rankOrder {
		return group
	}
	pieces := make([]grid.Index, len(group))
	for p := range pieces {
		pieces[p] = l.cuts.Index(p)
	}
	arranged := make([]int, len(group))
	scratch := make([]grid.Index, len(group))
	var halve func(ranks []int, pieces []grid.Index)
	halve = func(ranks []int, pieces []grid.Index) {
		if len(ranks) == 1 {
			arranged[l.cuts.piece(pieces[0])] = ranks[0]
			return
		}
		axis, n := l.smallestSection(pieces, t.slowestLinks(ranks))
		sortAlong(axis, pieces, scratch)
		halve(ranks[:n], pieces[:n])
		halve(ranks[n:], pieces[n:])
	}
	halve(group, pieces)
	return arranged
}

// sortAlong sorts pieces stably by their index on an axis, by counting sort.
func sortAlong(axis int, pieces, scratch []grid.Index) {
	planes := boundingBox(pieces)
	lo := planes.Min[axis]
	next := make([]int, planes.Size()[axis]+1)
	for _, i := range pieces {
		next[i[axis]-lo+1]++
	}
	for plane := 1; plane < len(next); plane++ {
		next[plane] += next[plane-1]
	}
	for _, i := range pieces {
		scratch[next[i[axis]-lo]] = i
		next[i[axis]-lo]++
	}
	copy(pieces, scratch)
}

// boundingBox returns the smallest box that holds the indices.
func boundingBox(pieces []grid.Index) grid.Box {
	b := grid.Box{Min: pieces[0]}
	for p := range pieces {
		for a, i := range &pieces[p] {
			b.Min[a], b.Max[a] = min(b.Min[a], i), max(b.Max[a], i+1)
		}
	}
	return b
}

// slowestLinks returns each n for which ranks[n−1] and ranks[n] share the fewest parts.
// Those are the best places to halve the list.
func (t *tree) slowestLinks(ranks []int) []int {
	var gaps []int
	fewest := math.MaxInt
	for n := 1; n < len(ranks); n++ {
		shared := t.shared(ranks[n-1], ranks[n])
		if shared < fewest {
			fewest = shared
			gaps = gaps[:0]
		}
		if shared == fewest {
			gaps = append(gaps, n)
		}
	}
	return gaps
}

// smallestSection picks an axis, and one of the counts, such that taking that many pieces from
// the low end of the axis cuts the least area for each piece on the smaller side.
func (l layout) smallestSection(pieces []grid.Index, counts []int) (axis, count int) {
	planes := boundingBox(pieces).Size()
	// area holds the relative area of a whole section across each axis, if all pieces were equal.
	var area [3]float64
	for a := range area {
		area[a] = float64(l.cuts[a]) / float64(l.Box.Size()[a]*planes[a])
	}
	least := math.Inf(1)
	for a := range area {
		for _, n := range counts {
			cut := area[a]
			if n*planes[a]%len(pieces) != 0 { // the section has a step in it
				cut += (area[(a+1)%3] + area[(a+2)%3]) / float64(planes[a])
			}
			cut /= float64(min(n, len(pieces)-n))
			if planes[a] > 1 && cut < least {
				least, axis, count = cut, a, n
			}
		}
	}
	return axis, count
}
