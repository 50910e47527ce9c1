package infill

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
)

// This file measures how well a trace matches one neighbour, in each window and at each lag.

// Two traces are compared over the four hops around a window's centre. The inner two have the weight 1, and
// the outer two this one. They reach beyond the window, so that one which holds only the edge of an event
// still has its slope.
const outerWeight = 0.3

// A broadband is the second difference of an integrated trace, and so has the recorded spectrum again.
type broadband struct {
	// samples holds it between two margins of zeros, and running holds the running sum of their squares.
	samples []float32
	running []float64
	// energies[t+reach] is the weighted energy of the four hops around sample t.
	energies []float64
}

// set takes a series that will be delayed by up to reach samples. The margins let no window pass the ends.
func (b *broadband) set(series []float32, hop, reach int) {
	margin := reach + 2*hop
	b.samples = resize(b.samples, margin+len(series)+hop+margin)
	clear(b.samples)
	for i := 1; i < len(series)-1; i++ {
		b.samples[margin+i] = series[i-1] - 2*series[i] + series[i+1]
	}

	running, sum := resize(b.running, len(b.samples)+1), 0.0
	for i, v := range b.samples {
		sum += float64(v) * float64(v)
		running[i+1] = sum
	}
	energies := resize(b.energies, len(running)-4*hop)
	for i := range energies {
		outer, inner := running[i+4*hop]-running[i], running[i+3*hop]-running[i+hop]
		energies[i] = outerWeight*outer + (1-outerWeight)*inner
	}
	b.running, b.energies = running, energies
}

// total returns the energy of the whole trace.
func (b *broadband) total() float64 { return b.running[len(b.running)-1] }

// resize returns a slice of n elements, and reuses the buffer if it can.
func resize[T any](buffer []T, n int) []T { return slices.Grow(buffer[:0], n)[:n] }

// A neighbour is a trace that is compared with the one whose slopes are sought.
type neighbour struct {
	offset
	broadband
	// reach is the largest lag, and products holds the sums of the two traces' products over each hop,
	// for each lag from −reach to reach. It begins two hops before the traces, and ends one after them.
	reach    int
	products []float32
	// match holds, for each lag, the semblance of the two traces in the present window: from −1 to 1.
	match []float64
	// delays holds the terms of the delay for each slope of the scan.
	delays []delayTerms
}

// delayTerms give the delay of one slope at one neighbour, as linear + curvature·bend.
type delayTerms struct{ linear, bend float64 }

// correlate compares a trace with a series that lies at the offset d from it.
func (n *neighbour) correlate(own *broadband, series []float32, d offset, w *windows) {
	n.offset = d
	n.reach = int(steepest*math.Sqrt(d.square)) + 2
	n.set(series, w.hop, n.reach)
	lags := 2*n.reach + 1
	n.match = resize(n.match, lags)
	n.products = resize(n.products, (w.count+3)*lags)
	clear(n.products)
	for k := 2; k <= w.count; k++ {
		crossCorrelate(n.products[k*lags:][:lags], own.samples[k*w.hop:][:w.hop], n.samples[k*w.hop:])
	}
}

// crossCorrelate sets each sums[lag] to Σ a[i]·b[i+lag]. It needs at least four lags, which it takes at
// once so that the processor can overlap their additions.
func crossCorrelate(sums, a, b []float32) {
	for next := 0; next < len(sums); next += 4 {
		lag := min(next, len(sums)-4)
		var s0, s1, s2, s3 float32
		b0, b1, b2 := b[lag], b[lag+1], b[lag+2]
		for i, b3 := range b[lag+3:][:len(a)] {
			s0, s1, s2, s3 = s0+a[i]*b0, s1+a[i]*b1, s2+a[i]*b2, s3+a[i]*b3
			b0, b1, b2 = b1, b2, b3
		}
		sums[lag], sums[lag+1], sums[lag+2], sums[lag+3] = s0, s1, s2, s3
	}
}

// matchWindow sets the match in window k, in which the other trace has the energy own.
func (n *neighbour) matchWindow(k, hop int, own float64) {
	match := n.match
	products := func(h int) []float32 { return n.products[(k+h)*len(match):][:len(match)] }
	first, second, third, fourth := products(0), products(1), products(2), products(3)
	for i, energy := range n.energies[k*hop:][:len(match)] {
		sum := outerWeight*float64(first[i]) + float64(second[i]) + float64(third[i]) + outerWeight*float64(fourth[i])
		match[i] = sum * (2 / (own + energy))
	}
}

// expect prepares addMatches for some slopes.
func (n *neighbour) expect(slopes []r2.Vec) {
	n.delays = resize(n.delays, len(slopes))
	for i, slope := range slopes {
		n.delays[i] = delayTerms{r2.Dot(slope, n.Vec), n.bend(slope)}
	}
}

// addMatches adds to the score of each slope the match at its delay.
func (n *neighbour) addMatches(scores []float64, curvature float64) {
	match, reach := n.match, n.reach
	for i, d := range n.delays[:len(scores)] {
		scores[i] += match[lagIndex(d.linear+curvature*d.bend, reach)]
	}
}

// lagIndex returns the index of the match that is nearest to a delay, short of the two ends.
func lagIndex(delay float64, reach int) int {
	return max(1, min(int(delay+(float64(reach)+0.5)), 2*reach-1))
}

// peakNear returns the lag of the match's peak near a delay, to a fraction of a sample, and its height.
func (n *neighbour) peakNear(delay float64) (lag, height float64) {
	i := lagIndex(delay, n.reach)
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
