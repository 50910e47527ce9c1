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

// SlowPart returns what a trace holds below a frequency. The interval is in seconds, and the frequency in hertz.
// The trace is continued beyond each end by its point reflection, until the filter has settled.
func SlowPart(samples []float64, interval, corner float64) []float64 {
	n := len(samples)
	pad := int(min(3/(interval*corner), float64(n-1)))
	padded := slices.Concat(make([]float64, pad), samples, make([]float64, pad))
	for k := 1; k <= pad; k++ {
		padded[pad-k] = 2*samples[0] - samples[k]
		padded[pad+n-1+k] = 2*samples[n-1] - samples[n-1-k]
	}
	lowPass(padded, corner*interval)
	return padded[pad : pad+n]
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
