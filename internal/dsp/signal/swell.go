package signal

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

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
	spare = continued(append(spare[:0], samples...), a.Interval, lowCut) // the swell goes on after the record
	lowPass(spare, lowCut*a.Interval)
	floats.Sub(samples, spare[:len(samples)])
	return spare
}

// LowFrequencyPart returns what a trace holds below a frequency. The interval is in seconds, and the frequency in hertz.
func LowFrequencyPart(samples []float64, interval, corner float64) []float64 {
	padded := slices.Clone(samples)
	slices.Reverse(padded)
	padded = continued(padded, interval, corner) // before its first sample
	slices.Reverse(padded)
	first := len(padded) - len(samples)
	padded = append(padded[:first], continued(slices.Clone(samples), interval, corner)...)
	lowPass(padded, corner*interval)
	return padded[first : first+len(samples)]
}

// continued appends to a trace its point reflection about its last sample, until a filter with that corner frequency has settled.
func continued(trace []float64, interval, corner float64) []float64 {
	const periods = 3
	last := len(trace) - 1
	for k := 1; k <= last && float64(k)*interval*corner < periods; k++ {
		trace = append(trace, 2*trace[last]-trace[last-k])
	}
	return trace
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
