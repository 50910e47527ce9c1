package signal

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Mute lists (|offset|, time) points by rising offset.
type Mute [][2]float64

// At returns the mute time at an offset: linear between the points, and constant beyond them.
func (m Mute) At(offset float64) float64 {
	if len(m) == 0 {
		return -math.MaxFloat32
	}
	for i, p := range m {
		if offset > p[0] {
			continue
		}
		if i == 0 {
			return p[1]
		}
		q := m[i-1]
		return q[1] + (p[1]-q[1])*(offset-q[0])/(p[0]-q[0])
	}
	return m[len(m)-1][1]
}

// Weight returns what the mute makes of a sample at an offset: 0 before its time, rising to 1 over 40 ms.
func (m Mute) Weight(offset float64) func(t float64) float64 {
	at := m.At(offset)
	return func(t float64) float64 { return Ramp(t, at, at+cutTaper) }
}

// A Window is a range of times in which a trace is zeroed. The trace fades out before it and in after it. All are seconds.
type Window struct{ From, To, Fade float64 }

// zero applies a window to a trace.
func (w Window) zero(samples []float64, a Axis) {
	for k := 0; k < len(samples) && a.Time(k) < w.To+w.Fade; k++ {
		samples[k] *= 1 - Ramp(a.Time(k), w.From-w.Fade, w.From) + Ramp(a.Time(k), w.To, w.To+w.Fade)
	}
}

// removeSlow takes out of a trace what a mute would otherwise turn into an event along its edge. That is the bias, measured
// outside the windows, and the swell below the low cut of a band-pass. It works in spare, and returns that for the next trace.
func removeSlow(samples, spare []float64, a Axis, windows []Window, lowCut float64) []float64 {
	var sum, count float64
	for k, v := range samples {
		t := a.Time(k)
		if !slices.ContainsFunc(windows, func(w Window) bool { return w.From-w.Fade < t && t < w.To+w.Fade }) {
			sum, count = sum+v, count+1
		}
	}
	floats.AddConst(-sum/max(count, 1), samples)
	if lowCut == 0 {
		return spare
	}
	// The swell goes on after the record, so the trace is continued by its point reflection until the filter has settled.
	n := len(samples)
	spare = append(spare[:0], samples...)
	for k := 1; k < n && float64(k)*a.Interval*lowCut < 3; k++ {
		spare = append(spare, 2*samples[n-1]-samples[n-1-k])
	}
	lowPass(spare, lowCut*a.Interval)
	floats.Sub(samples, spare[:n])
	return spare
}

// lowPass applies a Butterworth filter of the fourth order forward and backward, which gives the zero-phase
// response 1/(1 + (f/corner)⁸). The corner is in cycles per sample.
func lowPass(samples []float64, corner float64) {
	k := math.Tan(math.Pi * min(corner, 0.45))
	for range 2 {
		for _, angle := range [...]float64{math.Pi / 8, 3 * math.Pi / 8} { // of the two pairs of poles
			damping := 2 * math.Cos(angle) * k
			norm := 1 + damping + k*k
			b, a1, a2 := k*k/norm, 2*(k*k-1)/norm, (1-damping+k*k)/norm
			var x1, x2, y1, y2 float64
			for i, x := range samples {
				samples[i] = b*(x+2*x1+x2) - a1*y1 - a2*y2
				x1, x2, y1, y2 = x, x1, samples[i], y1
			}
		}
		slices.Reverse(samples)
	}
}

// Joined returns windows, which come in order, with those that overlap or whose fades meet made one.
func Joined(windows []Window) (joined []Window) {
	for _, w := range windows {
		if n := len(joined); n > 0 && w.From-w.Fade < joined[n-1].To+w.Fade {
			joined[n-1].To = max(joined[n-1].To, w.To)
		} else {
			joined = append(joined, w)
		}
	}
	return joined
}
