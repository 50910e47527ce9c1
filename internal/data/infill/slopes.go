package infill

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
)

// A moveout is the local shape of an event at a receiver. Times are in samples. At a horizontal distance
// d from the receiver, the event comes later by
//
//	slope·d + curvature·(|d|²/v² − (slope·d)²)/2
//
// In a constant velocity v, a plane reflector at the time t has the curvature 1/t, whatever its dip.
type moveout struct {
	slope     r2.Vec
	curvature float64
}

// An offset is a horizontal distance d, with the square of the time that a wave needs for it, |d|²/v².
type offset struct {
	r2.Vec
	square float64
}

// bend returns the factor of the curvature in the delay.
func (d offset) bend(slope r2.Vec) float64 {
	linear := r2.Dot(slope, d.Vec)
	return max(d.square-linear*linear, 0) / 2
}

func (m moveout) delay(d offset) float64 { return r2.Dot(m.slope, d.Vec) + m.curvature*d.bend(m.slope) }

// A neighbour is a trace that is compared with the one whose slopes are sought.
type neighbour struct {
	offset
	// reach is the largest lag, and products holds the sums of the two traces' products over each hop,
	// for each lag from −reach to reach. energy holds the running sum of the neighbour's squares.
	reach    int
	products []float32
	energy   []float64
	// match holds, for each lag, the semblance of the two traces in the present window: from −1 to 1.
	match []float64
}

// A scanner finds the moveouts of one trace after another. It is not safe for concurrent use.
type scanner struct {
	windows
	// slowness is 1/v, and sourceTime is when the source fires.
	slowness, sourceTime float64

	own        neighbour
	neighbours []neighbour
	// axes are the directions of the scan, each as long as one step, and steps is how far it goes.
	axes  [2]r2.Vec
	steps [2]int
}

// hopWeights are those of the hops around a window's centre in the comparison of two traces. They reach
// beyond the window, so that one which holds only the edge of an event still has its slope.
var hopWeights = [...]float64{0.3, 1, 1, 0.3}

// scan returns the moveout in each window of a trace, which lies fromSource from the source.
func (s *scanner) scan(trace []float32, others [][]float32, offsets []offset, fromSource r2.Vec) []moveout {
	s.own.energy = runningEnergy(s.own.energy, trace)
	s.neighbours = slices.Grow(s.neighbours[:0], len(others))[:len(others)] // They keep their buffers.
	for j, other := range others {
		s.correlate(&s.neighbours[j], trace, other, offsets[j])
	}
	s.chooseAxes()

	moveouts := make([]moveout, s.count)
	for k := range moveouts {
		// A wave cannot come sooner than along the surface, and the expansion fails for a near source.
		t := max(float64(k*s.hop)-s.sourceTime, r2.Norm(fromSource)*s.slowness/2, s.farthest())
		normal := r2.Scale(s.slowness/max(t/s.slowness, r2.Norm(fromSource)), fromSource)
		moveouts[k] = moveout{normal, 1 / t}
		if s.matchWindow(k) {
			moveouts[k] = s.refine(s.best(moveouts[k]))
		}
	}
	return moveouts
}

// farthest returns the time that a wave needs to reach the farthest neighbour.
func (s *scanner) farthest() float64 {
	square := 1.0
	for j := range s.neighbours {
		square = max(square, s.neighbours[j].square)
	}
	return math.Sqrt(square)
}

func runningEnergy(sums []float64, trace []float32) []float64 {
	sums = append(sums[:0], 0)
	sum := 0.0
	for _, v := range trace {
		sum += float64(v) * float64(v)
		sums = append(sums, sum)
	}
	return sums
}

// steepest is the largest slope of the scan, over 1/v. It allows for a sloping surface.
const steepest = 1.1

func (s *scanner) correlate(n *neighbour, trace, other []float32, d offset) {
	n.offset = d
	n.reach = int(steepest*math.Sqrt(d.square)) + 2
	n.energy = runningEnergy(n.energy, other)
	n.match = append(n.match[:0], make([]float64, 2*n.reach+1)...)
	n.products = n.products[:0]
	for k := range s.count {
		for lag := -n.reach; lag <= n.reach; lag++ {
			from, to := max(k*s.hop, -lag), min((k+1)*s.hop, len(trace), len(trace)-lag)
			var sum float32
			if from < to {
				shifted := other[from+lag : to+lag]
				for i, v := range trace[from:to] {
					sum += v * shifted[i]
				}
			}
			n.products = append(n.products, sum)
		}
	}
}

// energyAround returns a trace's energy in window k, delayed by a lag.
func (s *scanner) energyAround(n *neighbour, k, lag int) float64 {
	between := func(hops int) float64 {
		last := len(n.energy) - 1
		return n.energy[max(0, min((k+hops)*s.hop+lag, last))] - n.energy[max(0, min((k-hops)*s.hop+lag, last))]
	}
	return hopWeights[0]*between(2) + (hopWeights[1]-hopWeights[0])*between(1)
}

// matchWindow sets the match of each neighbour in window k. It reports whether there is any signal.
func (s *scanner) matchWindow(k int) bool {
	own := s.energyAround(&s.own, k, 0)
	if own <= 1e-10*s.own.energy[len(s.own.energy)-1] {
		return false
	}
	for j := range s.neighbours {
		n := &s.neighbours[j]
		clear(n.match)
		for h, weight := range hopWeights {
			if hop := k - len(hopWeights)/2 + h; hop >= 0 && hop < s.count {
				for i, product := range n.products[hop*len(n.match):][:len(n.match)] {
					n.match[i] += weight * float64(product)
				}
			}
		}
		for i := range n.match {
			n.match[i] *= 2 / (own + s.energyAround(n, k, i-n.reach))
		}
	}
	return true
}

// chooseAxes lays the scan along the principal axes of the neighbours' offsets. A step along either
// changes no lag by more than a sample, so the scan is coarse where the receivers are dense.
func (s *scanner) chooseAxes() {
	var xx, xy, yy float64
	for j := range s.neighbours {
		d := s.neighbours[j].Vec
		xx, xy, yy = xx+d.X*d.X, xy+d.X*d.Y, yy+d.Y*d.Y
	}
	sin, cos := math.Sincos(math.Atan2(2*xy, xx-yy) / 2)
	for a, axis := range [...]r2.Vec{{X: cos, Y: sin}, {X: -sin, Y: cos}} {
		lag := 0.0
		for j := range s.neighbours {
			lag = max(lag, math.Abs(r2.Dot(axis, s.neighbours[j].Vec))*steepest*s.slowness)
		}
		s.steps[a] = int(lag + 0.5)
		s.axes[a] = r2.Scale(steepest*s.slowness/float64(max(s.steps[a], 1)), axis)
	}
}

// lagIndex returns the index of the match that is nearest to a delay, short of the two ends.
func (n *neighbour) lagIndex(delay float64) int {
	return max(1, min(int(delay+float64(n.reach)+0.5), 2*n.reach-1))
}

// best returns the moveout at which the neighbours match best. Where several are nearly as good, it takes
// that nearest to the normal moveout.
func (s *scanner) best(normal moveout) moveout {
	const preference = 0.1 // A slope that is off by 1/v must match better by this much.
	penalty := preference * float64(len(s.neighbours)) / (s.slowness * s.slowness)
	limit := 1.01 * steepest * steepest * s.slowness * s.slowness
	best, highest := normal, math.Inf(-1)
	for a := -s.steps[0]; a <= s.steps[0]; a++ {
		for b := -s.steps[1]; b <= s.steps[1]; b++ {
			m := moveout{r2.Add(r2.Scale(float64(a), s.axes[0]), r2.Scale(float64(b), s.axes[1])), normal.curvature}
			if r2.Norm2(m.slope) > limit {
				continue
			}
			score := -penalty * r2.Norm2(r2.Sub(m.slope, normal.slope))
			for j := range s.neighbours {
				n := &s.neighbours[j]
				score += n.match[n.lagIndex(m.delay(n.offset))]
			}
			if score > highest {
				best, highest = m, score
			}
		}
	}
	return best
}

// peakNear returns the lag of the match's peak near a delay, to a fraction of a sample, and its height.
func (n *neighbour) peakNear(delay float64) (lag, height float64) {
	i := n.lagIndex(delay)
	for range 2 {
		switch {
		case i > 1 && n.match[i-1] > max(n.match[i], n.match[i+1]):
			i--
		case i < 2*n.reach-1 && n.match[i+1] > n.match[i]:
			i++
		}
	}
	before, at, after := n.match[i-1], n.match[i], n.match[i+1]
	if at <= max(before, after, 0) {
		return delay, 0
	}
	return float64(i-n.reach) + (after-before)/(2*(2*at-before-after)), at
}

// refine fits a moveout to the peaks of the neighbours' matches near it, by damped least squares.
func (s *scanner) refine(m moveout) moveout {
	// The unknowns are the changes of the slope, over 1/v, and of the curvature, over itself.
	// The damping is in samples squared. It holds what the neighbours do not determine.
	system := [3][4]float64{{0: 0.005}, {1: 0.005}, {2: 0.02}}
	for j := range s.neighbours {
		n := &s.neighbours[j]
		delay := m.delay(n.offset)
		lag, height := n.peakNear(delay)
		row := [4]float64{n.X * s.slowness, n.Y * s.slowness, m.curvature * n.bend(m.slope), lag - delay}
		for a := range system {
			for b, v := range row {
				system[a][b] += height * height * row[a] * v
			}
		}
	}
	change := solve(system)
	m.slope = r2.Add(m.slope, r2.Vec{X: change[0] * s.slowness, Y: change[1] * s.slowness})
	if size := r2.Norm(m.slope); size > steepest*s.slowness {
		m.slope = r2.Scale(steepest*s.slowness/size, m.slope)
	}
	m.curvature *= max(0, min(1+change[2], 4))
	return m
}

// solve solves three equations with a positive definite matrix, whose right sides are the last column.
// It runs for every window, where gonum's general solvers would take longer than the scan.
func solve(system [3][4]float64) (x [3]float64) {
	for pivot := range system {
		for a := range system {
			if a == pivot {
				continue
			}
			factor := system[a][pivot] / system[pivot][pivot]
			for b := range system[a] {
				system[a][b] -= factor * system[pivot][b]
			}
		}
	}
	for a := range x {
		x[a] = system[a][3] / system[a][a]
	}
	return x
}
