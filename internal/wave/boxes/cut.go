package boxes

import "rtm.example/rtm/grid"

// A decision says what becomes of a box.
type decision struct {
	// cut says that the box is cut in two, and that each half needs a decision of its own.
	cut bool
	// boxes holds the lower and the upper half of a cut, or else the accepted boxes.
	boxes []grid.Box
}

// A cut lies before the plane at of a signature, along an axis. A score of 0 stands for no cut.
type cut struct{ axis, at, score int }

// A scorer rates a cut before the plane at, given the flag counts of all the planes along its axis
// and the shortest side that is allowed. It returns 0 for a cut that it rules out.
type scorer func(counts []int, at, shortest int) int

// decide shrinks a box to its flags, and then accepts it or cuts it. It prefers a cut at a hole, then
// one at an inflection, and then one at the middle. It uses only the signature, so the result does
// not depend on how the flags are spread over the ranks.
func (r Rule) decide(s signature) decision {
	s = s.shrunk()
	b := s.box
	if b.Empty() {
		return decision{}
	}
	if r.wantsCut(b.Cells(), s.flags()) {
		for _, score := range [...]scorer{scoreHole, scoreInflection, scoreMiddle} {
			c := r.bestCut(s, score)
			if c.score == 0 {
				continue
			}
			at := b.Min[c.axis] + c.at
			lower, upper := b.Slab(c.axis, b.Min[c.axis], at), b.Slab(c.axis, at, b.Max[c.axis])
			return decision{cut: true, boxes: []grid.Box{lower, upper}}
		}
	}
	return decision{boxes: []grid.Box{b}}
}

// wantsCut reports whether a box with that many bricks and flags is too large and too empty to accept.
func (r Rule) wantsCut(bricks, flags int) bool {
	return bricks > r.Smallest && flags < bricks && float64(flags) < r.Efficiency*float64(bricks)
}

// bestCut returns the cut with the highest score, after two weights. One is the shorter side that the
// cut leaves, which keeps the tree of cuts shallow and the boxes compact. The other favours x and y,
// because a cut in z shortens the rows that the kernels run along.
func (r Rule) bestCut(s signature, score scorer) cut {
	axisWeights := grid.Index{grid.X: 4, grid.Y: 3, grid.Z: 1}
	var best cut
	for a, counts := range s.planes {
		for at := 1; at < len(counts); at++ {
			weighted := axisWeights[a] * min(at, len(counts)-at) * score(counts, at, r.Shortest[a])
			if weighted > best.score {
				best = cut{axis: a, at: at, score: weighted}
			}
		}
	}
	return best
}

// scoreHole allows a cut at a plane without flags.
func scoreHole(counts []int, at, _ int) int {
	if counts[at] == 0 {
		return 1
	}
	return 0
}

// scoreInflection allows a cut where the second difference of the counts changes sign, which marks
// an edge of the flagged region. The score is the size of that change.
func scoreInflection(counts []int, at, shortest int) int {
	if min(at, len(counts)-at) < max(shortest, 2) {
		return 0
	}
	before := counts[at-2] - 2*counts[at-1] + counts[at]
	after := counts[at-1] - 2*counts[at] + counts[at+1]
	if before*after >= 0 {
		return 0
	}
	return max(before-after, after-before)
}

// scoreMiddle scores all allowed cuts alike, so that the weights of bestCut choose the middle one.
func scoreMiddle(counts []int, at, shortest int) int {
	if min(at, len(counts)-at) < shortest {
		return 0
	}
	return 1
}
