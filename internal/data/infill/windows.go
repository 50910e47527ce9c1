package infill

import (
	"math"
	"slices"

	"rtm.example/rtm/internal/dsp/signal"
)

// phases is the number of delays between two samples that have their own interpolator.
const phases = 64

// windows cuts a series into Hann windows that add up to 1. Window k is centred on sample k·hop, and
// reaches to the centres of those beside it.
type windows struct {
	hop, count int
	taper      []float32
	taps       []signal.Taps
}

func newWindows(samples, hop int) windows {
	w := windows{hop: hop, count: (samples-1)/hop + 2, taps: signal.PolyphaseTaps(phases)}
	for i := range 2 * hop {
		w.taper = append(w.taper, float32(0.5-0.5*math.Cos(math.Pi*float64(i)/float64(hop))))
	}
	return w
}

// margin is the number of zeros on each side of a segment, which the interpolator reads.
const margin = signal.TapCount - 1

// segmentLength returns the number of samples in a window and its margins.
func (w *windows) segmentLength() int { return len(w.taper) + 2*margin }

// cut sets a segment, whose margins are zero, to weight times window k of a series. It returns the sample
// at which the segment starts.
func (w *windows) cut(segment, series []float32, k int, weight float32) (start int) {
	start = (k - 1) * w.hop
	window := segment[margin:][:len(w.taper)]
	lo, hi := max(0, -start), min(len(window), len(series)-start)
	if hi-lo < len(window) {
		clear(window)
	}
	window, taper := window[lo:hi], w.taper[lo:hi]
	for i, v := range series[start+lo:][:len(window)] {
		window[i] = weight * taper[i] * v
	}
	return start - margin
}

// addInterpolated adds from(i + shift) to each to[i] for which the interpolator lies within from.
func (w *windows) addInterpolated(to, from []float32, shift float64) {
	whole := math.Floor(shift + 0.5/phases)
	taps := &w.taps[min(int((shift-whole)*phases+0.5), phases-1)]
	first := int(whole) - signal.TapRadius + 1
	lo, hi := max(0, -first), min(len(to), len(from)-signal.TapCount-first+1)
	if lo >= hi {
		return
	}
	to, from = to[lo:hi], from[first+lo:]
	t0, t1, t2, t3, t4, t5, t6, t7 := taps[0], taps[1], taps[2], taps[3], taps[4], taps[5], taps[6], taps[7]
	for i := range to {
		v := from[i : i+signal.TapCount : i+signal.TapCount]
		to[i] += (t0*v[0] + t1*v[1] + (t2*v[2] + t3*v[3])) + (t4*v[4] + t5*v[5] + (t6*v[6] + t7*v[7]))
	}
}

// highPass filters a series forward and backward with a Butterworth high-pass of the fourth order. Its
// gain is ½ at the corner, in cycles per sample. The series counts as going on in a straight line at
// both ends, so that an abrupt end does not ring.
func highPass(series []float32, corner float64) {
	k := math.Tan(math.Pi * corner)
	for _, damping := range [...]float64{2 * math.Cos(math.Pi/8), 2 * math.Cos(3*math.Pi/8)} {
		gain := 1 / (1 + damping*k + k*k)
		a1, a2 := 2*(k*k-1)*gain, (1-damping*k+k*k)*gain
		for range 2 {
			x1 := 2*float64(series[0]) - float64(series[1])
			x2 := 2*x1 - float64(series[0])
			var y1, y2 float64
			for i, v := range series {
				x := float64(v)
				y := gain*(x-2*x1+x2) - a2*y2 - a1*y1
				x1, x2, y1, y2 = x, x1, y, y1
				series[i] = float32(y)
			}
			slices.Reverse(series)
		}
	}
}
