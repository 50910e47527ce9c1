package survey

import (
	"iter"
	"math"

	"rtm.example/rtm/grid"
)

// A lattice is the map positions first + i·step[0] + j·step[1], all at one depth.
type lattice struct {
	first grid.Point
	step  [2]grid.Point
	count [2]int
}

func (l lattice) size() int { return l.count[0] * l.count[1] }

func (l lattice) at(i, j int) grid.Point {
	p := l.first
	for a := range grid.Z {
		p[a] += float64(i)*l.step[0][a] + float64(j)*l.step[1][a]
	}
	return p
}

// A patch is the points of a lattice from indices low to high, inclusive.
type patch struct{ low, high [2]int }

func (l lattice) whole() patch { return patch{high: [2]int{l.count[0] - 1, l.count[1] - 1}} }

func (p patch) size() int { return max(0, p.high[0]-p.low[0]+1) * max(0, p.high[1]-p.low[1]+1) }

func (l lattice) corners(p patch) [4]grid.Point {
	return [4]grid.Point{l.at(p.low[0], p.low[1]), l.at(p.low[0], p.high[1]), l.at(p.high[0], p.low[1]), l.at(p.high[0], p.high[1])}
}

// clip keeps the indices k on one axis of p for which low ≤ k·step ≤ high.
func (p *patch) clip(axis int, step, low, high float64) {
	from, to := float64(p.low[axis]), float64(p.high[axis])
	switch {
	case step > 0:
		from, to = max(from, math.Ceil(low/step)), min(to, math.Floor(high/step))
	case step < 0:
		from, to = max(from, math.Ceil(high/step)), min(to, math.Floor(low/step))
	case low > 0 || high < 0:
		to = from - 1
	}
	if from > to {
		from, to = 0, -1
	}
	p.low[axis], p.high[axis] = int(from), int(to)
}

// patches yields the points that the region holds. That is one patch, unless an
// edge of the model cuts the lattice obliquely, when it is one for each row.
func (l lattice) patches(r region) iter.Seq[patch] {
	return func(yield func(patch) bool) {
		first, turn := r.frame.Local(l.first), grid.Frame{X: r.frame.X, Y: r.frame.Y}
		if !r.holds(grid.Point{grid.Z: first[grid.Z]}) {
			return
		}
		di, dj := turn.Local(l.step[0]), turn.Local(l.step[1])
		low := func(a int) float64 { return -r.slack[a] - first[a] }
		high := func(a int) float64 { return r.extent[a] + r.slack[a] - first[a] }
		p, oblique := l.whole(), false
		for a := range grid.Z {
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
		if !oblique || l.within(p, r) {
			yield(p)
			return
		}
		for i := p.low[0]; i <= p.high[0]; i++ {
			row := patch{[2]int{i, p.low[1]}, [2]int{i, p.high[1]}}
			for a := range grid.Z {
				row.clip(1, dj[a], low(a)-float64(i)*di[a], high(a)-float64(i)*di[a])
			}
			if row.size() > 0 && !yield(row) {
				return
			}
		}
	}
}

func (l lattice) within(p patch, r region) bool {
	for _, corner := range l.corners(p) {
		if !r.holds(r.frame.Local(corner)) {
			return false
		}
	}
	return true
}

// A footprint summarises a lattice against the model.
type footprint struct {
	size, inside int
	all          bounds // on the map
	kept         bounds // of the points inside, in local coordinates
}

func (l lattice) footprint(r region) footprint {
	f := footprint{size: l.size()}
	for _, corner := range l.corners(l.whole()) {
		f.all.include(corner)
	}
	for p := range l.patches(r) {
		f.inside += p.size()
		for _, corner := range l.corners(p) {
			f.kept.include(r.frame.Local(corner))
		}
	}
	return f
}
