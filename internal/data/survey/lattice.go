package survey

import (
	"iter"
	"math"

	"rtm.example/rtm/grid"
)

// A lattice is the map positions first + i·step[0] + j·step[1], for i below count[0] and j below
// count[1]. They are all at one depth. Its methods find the points in the model without visiting each,
// since a regular survey may have a billion traces.
type lattice struct {
	first grid.Point
	step  [2]grid.Point
	count [2]int
}

func (l lattice) size() int { return l.count[0] * l.count[1] }

func (l lattice) at(i, j int) grid.Point {
	p := l.first
	for _, a := range [...]int{grid.X, grid.Y} {
		p[a] += float64(i)*l.step[0][a] + float64(j)*l.step[1][a]
	}
	return p
}

// A patch is a rectangle of a lattice's indices (i, j), from low to high inclusive.
type patch struct{ low, high [2]int }

func (l lattice) whole() patch { return patch{high: [2]int{l.count[0] - 1, l.count[1] - 1}} }

func (p patch) size() int { return max(0, p.high[0]-p.low[0]+1) * max(0, p.high[1]-p.low[1]+1) }

func (l lattice) corners(p patch) [4]grid.Point {
	return [4]grid.Point{
		l.at(p.low[0], p.low[1]), l.at(p.low[0], p.high[1]),
		l.at(p.high[0], p.low[1]), l.at(p.high[0], p.high[1]),
	}
}

// clip narrows one axis of p to the indices k for which low ≤ k·step ≤ high.
func (p *patch) clip(axis int, step, low, high float64) {
	from, to := float64(p.low[axis]), float64(p.high[axis])
	switch {
	case step > 0:
		from = max(from, math.Ceil(low/step))
		to = min(to, math.Floor(high/step))
	case step < 0:
		from = max(from, math.Ceil(high/step))
		to = min(to, math.Floor(low/step))
	case low > 0 || high < 0: // With a step of 0, either every index passes or none does.
		to = from - 1
	}
	if from > to { // These may be too large for an int.
		from, to = 0, -1
	}
	p.low[axis], p.high[axis] = int(from), int(to)
}

// patchesIn yields the points of the lattice that are in the region. They are one patch, unless an
// edge of the model cuts the lattice obliquely; then each row of constant i is a patch.
func (l lattice) patchesIn(r region) iter.Seq[patch] {
	return func(yield func(patch) bool) {
		first := r.frame.Local(l.first)
		if !r.contains(grid.Point{grid.Z: first[grid.Z]}) {
			return
		}
		// Point (i, j) is in the region if low(a) ≤ i·di[a] + j·dj[a] ≤ high(a) on both local axes a.
		rotation := grid.Frame{X: r.frame.X, Y: r.frame.Y}
		di, dj := rotation.Local(l.step[0]), rotation.Local(l.step[1])
		low := func(a int) float64 { return -r.margin[a] - first[a] }
		high := func(a int) float64 { return r.extent[a] + r.margin[a] - first[a] }
		horizontal := [...]int{grid.X, grid.Y}

		p := l.whole()
		oblique := false
		for _, a := range horizontal {
			switch {
			case dj[a] == 0:
				p.clip(0, di[a], low(a), high(a))
			case di[a] == 0:
				p.clip(1, dj[a], low(a), high(a))
			default:
				oblique = true
			}
		}
		if p.size() == 0 {
			return
		}
		if !oblique || l.isInside(p, r) {
			yield(p)
			return
		}

		for i := p.low[0]; i <= p.high[0]; i++ {
			row := patch{low: [2]int{i, p.low[1]}, high: [2]int{i, p.high[1]}}
			for _, a := range horizontal {
				row.clip(1, dj[a], low(a)-float64(i)*di[a], high(a)-float64(i)*di[a])
			}
			if row.size() > 0 && !yield(row) {
				return
			}
		}
	}
}

// isInside reports whether all of a patch is in the region.
func (l lattice) isInside(p patch, r region) bool {
	for _, corner := range l.corners(p) {
		if !r.contains(r.frame.Local(corner)) {
			return false
		}
	}
	return true
}

// A footprint says how a lattice lies relative to the model.
type footprint struct {
	// size is the number of points, and inside the number of those that are in the model.
	size, inside int
	// all bounds the map positions of all points.
	all bounds
	// kept bounds the local positions of the points that are in the model.
	kept bounds
}

func (l lattice) footprint(r region) footprint {
	f := footprint{size: l.size()}
	for _, corner := range l.corners(l.whole()) {
		f.all.include(corner)
	}
	for p := range l.patchesIn(r) {
		f.inside += p.size()
		for _, corner := range l.corners(p) {
			f.kept.include(r.frame.Local(corner))
		}
	}
	return f
}
