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

// A scanner finds the moveouts of one trace after another. It is not safe for concurrent use.
type scanner struct {
	windows
	// slowness is 1/v, and sourceTime is when the source fires.
	slowness, sourceTime float64

	own        broadband
	neighbours []neighbour
	// slopes holds the slopes that are tried, and scores how well each fits the present window.
	slopes []r2.Vec
	scores []float64
}

// scan returns the moveout in each window of a trace, which lies fromSource from the source.
func (s *scanner) scan(trace []float32, others [][]float32, offsets []offset, fromSource r2.Vec) []moveout {
	s.own.set(trace, s.hop, 0)
	s.neighbours = slices.Grow(s.neighbours[:0], len(others))[:len(others)] // They keep their buffers.
	for j, other := range others {
		s.neighbours[j].correlate(&s.own, other, offsets[j], &s.windows)
	}
	s.chooseSlopes()

	moveouts := make([]moveout, s.count)
	// A wave cannot come sooner than along the surface, and the expansion fails for a near source.
	distance := r2.Norm(fromSource)
	earliest := max(distance*s.slowness/2, s.farthest())
	for k := range moveouts {
		t := max(float64(k*s.hop)-s.sourceTime, earliest)
		normal := r2.Scale(s.slowness/max(t/s.slowness, distance), fromSource)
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

// steepest is the largest slope of the scan, over 1/v. It allows for a sloping surface.
const steepest = 1.1

// matchWindow sets the match of each neighbour in window k. It reports whether there is any signal.
func (s *scanner) matchWindow(k int) bool {
	own := s.own.energies[k*s.hop]
	if own <= 1e-10*s.own.total() {
		return false
	}
	for j := range s.neighbours {
		s.neighbours[j].matchWindow(k, s.hop, own)
	}
	return true
}

// axes returns the directions of the scan, each as long as one step, and how many steps it goes. They are
// the principal axes of the neighbours' offsets. A step along either changes no lag by more than a sample,
// so the scan is coarse where the receivers are dense.
func (s *scanner) axes() (axes [2]r2.Vec, steps [2]int) {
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
		steps[a] = int(lag + 0.5)
		axes[a] = r2.Scale(steepest*s.slowness/float64(max(steps[a], 1)), axis)
	}
	return axes, steps
}

// chooseSlopes lists the slopes to try, which are the same in every window.
func (s *scanner) chooseSlopes() {
	axes, steps := s.axes()
	limit := 1.01 * steepest * steepest * s.slowness * s.slowness
	s.slopes = s.slopes[:0]
	for a := -steps[0]; a <= steps[0]; a++ {
		for b := -steps[1]; b <= steps[1]; b++ {
			slope := r2.Add(r2.Scale(float64(a), axes[0]), r2.Scale(float64(b), axes[1]))
			if r2.Norm2(slope) <= limit {
				s.slopes = append(s.slopes, slope)
			}
		}
	}
	s.scores = resize(s.scores, len(s.slopes))
	for j := range s.neighbours {
		s.neighbours[j].expect(s.slopes)
	}
}

// best returns the moveout at which the neighbours match best. Where several are nearly as good, it takes
// that nearest to the normal moveout.
func (s *scanner) best(normal moveout) moveout {
	const preference = 0.1 // A slope that is off by 1/v must match better by this much.
	penalty := preference * float64(len(s.neighbours)) / (s.slowness * s.slowness)
	for i, slope := range s.slopes {
		s.scores[i] = -penalty * r2.Norm2(r2.Sub(slope, normal.slope))
	}
	for j := range s.neighbours {
		s.neighbours[j].addMatches(s.scores, normal.curvature)
	}
	best, highest := normal, math.Inf(-1)
	for i, score := range s.scores {
		if score > highest {
			best.slope, highest = s.slopes[i], score
		}
	}
	return best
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
		x, y, bend, misfit := n.X*s.slowness, n.Y*s.slowness, m.curvature*n.bend(m.slope), lag-delay
		add := func(equation *[4]float64, weight float64) {
			equation[0] += weight * x
			equation[1] += weight * y
			equation[2] += weight * bend
			equation[3] += weight * misfit
		}
		add(&system[0], height*height*x)
		add(&system[1], height*height*y)
		add(&system[2], height*height*bend)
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
