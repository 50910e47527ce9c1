package signal

import (
	"math"
	"slices"
)

// LowFrequencyPart returns the part of a trace that lies below a corner frequency, by a zero-phase
// filter. The samples are interval seconds apart.
func LowFrequencyPart(samples []float64, interval, corner float64) []float64 {
	// Padding the end of the reversed trace pads the start of the trace.
	padded := slices.Clone(samples)
	slices.Reverse(padded)
	padded = padEnd(padded, interval, corner)
	slices.Reverse(padded)
	first := len(padded) - len(samples)
	padded = append(padded[:first], padEnd(slices.Clone(samples), interval, corner)...)
	butterworthLowPass(padded, corner*interval)
	return padded[first : first+len(samples)]
}

// padEnd appends to a trace its point reflection about its last sample, which keeps both value and
// slope. It adds enough for the transient of a filter with that corner frequency to die away.
func padEnd(trace []float64, interval, corner float64) []float64 {
	const periods = 3
	last := len(trace) - 1
	for k := 1; k <= last && float64(k)*interval*corner < periods; k++ {
		trace = append(trace, 2*trace[last]-trace[last-k])
	}
	return trace
}

// butterworthLowPass applies a fourth-order Butterworth filter forward and then backward, which
// gives the zero-phase response 1/(1 + (f/corner)⁸). The corner is in cycles per sample.
//
// The filter is two second-order sections, one for each pair of poles, by the bilinear transform.
func butterworthLowPass(samples []float64, corner float64) {
	k := math.Tan(math.Pi * min(corner, 0.45))
	for range 2 {
		for _, poleAngle := range [...]float64{math.Pi / 8, 3 * math.Pi / 8} {
			damping := 2 * math.Cos(poleAngle) * k
			norm := 1 + damping + k*k
			b := k * k / norm
			a1 := 2 * (k*k - 1) / norm
			a2 := (1 - damping + k*k) / norm
			var x1, x2, y1, y2 float64 // the last two inputs and outputs
			for i, x := range samples {
				y := b*(x+2*x1+x2) - a1*y1 - a2*y2
				samples[i] = y
				x1, x2 = x, x1
				y1, y2 = y, y1
			}
		}
		slices.Reverse(samples)
	}
}
