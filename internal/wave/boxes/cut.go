package boxes

import "rtm.example/rtm/grid"

// A verdict ends the work on a box.
type verdict struct {
	cut   bool
	boxes []grid.Box // the lower and upper half of a cut, or else the accepted boxes
}

// A cut lies before plane at of a signature. The best has the highest score, and none has score 0.
type cut struct{ axis, at, score int }

// judge decides from the signature alone, so that it does not matter which ranks counted it.
func (r Rule) judge(s signature) verdict {
	s = s.tight()
	b := s.box
	if b.Empty() {
		return verdict{}
	}
	if n := b.Cells(); n > r.Smallest && s.flags() < n && float64(s.flags()) < r.Efficiency*float64(n) {
		for _, score := range [...]func(p []int, at, shortest int) int{hole, inflection, middle} {
			if c := r.best(s, score); c.score > 0 {
				at := b.Min[c.axis] + c.at
				return verdict{true, []grid.Box{b.Slab(c.axis, b.Min[c.axis], at), b.Slab(c.axis, at, b.Max[c.axis])}}
			}
		}
	}
	return verdict{false, []grid.Box{b}}
}

// best weighs each score by the shorter side of its cut, which keeps the tree shallow and the boxes stout,
// and by its axis: a cut in z shortens the rows that kernels stream along.
func (r Rule) best(s signature, score func(p []int, at, shortest int) int) (best cut) {
	weights := grid.Index{grid.X: 4, grid.Y: 3, grid.Z: 1}
	for a, p := range s.planes {
		for at := 1; at < len(p); at++ {
			if n := weights[a] * min(at, len(p)-at) * score(p, at, r.Shortest[a]); n > best.score {
				best = cut{a, at, n}
			}
		}
	}
	return best
}

// hole scores a plane without flags.
func hole(p []int, at, _ int) int {
	if p[at] == 0 {
		return 1
	}
	return 0
}

// inflection scores a change of sign in the signature's second difference by its size.
func inflection(p []int, at, shortest int) int {
	if middle(p, at, max(shortest, 2)) == 0 {
		return 0
	}
	before, after := p[at-2]-2*p[at-1]+p[at], p[at-1]-2*p[at]+p[at+1]
	if before*after >= 0 {
		return 0
	}
	return max(before-after, after-before)
}

// middle scores all allowed cuts alike, which leaves the choice to the weights.
func middle(p []int, at, shortest int) int {
	if min(at, len(p)-at) < shortest {
		return 0
	}
	return 1
}
