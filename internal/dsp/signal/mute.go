package signal

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// cutTaper is the duration, in seconds, of the taper where the top mute or a maximum time cuts
// through a trace.
const cutTaper = 0.04

// A Mute is a top mute, which removes everything before a time that depends on offset. It lists
// points of (absolute offset, time) in order of rising offset.
type Mute [][2]float64

// At returns the mute time at an offset. It is linear between the points and constant beyond them.
// An empty mute returns a time before that of any sample.
func (m Mute) At(offset float64) float64 {
	if len(m) == 0 {
		return -math.MaxFloat32
	}
	for i, far := range m {
		if offset > far[0] {
			continue
		}
		if i == 0 {
			return far[1]
		}
		near := m[i-1]
		return near[1] + (far[1]-near[1])*(offset-near[0])/(far[0]-near[0])
	}
	return m[len(m)-1][1]
}

// apply zeroes a trace before the mute time at its offset, and tapers it in after that.
func (m Mute) apply(samples []float64, a Axis, offset float64) {
	start := m.At(offset)
	for k := 0; k < len(samples) && a.Time(k) < start+cutTaper; k++ {
		samples[k] *= Ramp(a.Time(k), start, start+cutTaper)
	}
}

// A Window is a surgical mute, which zeroes a trace between the times From and To. The trace is
// tapered out over the duration Fade before that, and tapered in over Fade after it.
type Window struct{ From, To, Fade float64 }

func (w Window) apply(samples []float64, a Axis) {
	for k := 0; k < len(samples) && a.Time(k) < w.To+w.Fade; k++ {
		t := a.Time(k)
		samples[k] *= 1 - Ramp(t, w.From-w.Fade, w.From) + Ramp(t, w.To, w.To+w.Fade)
	}
}

// affects reports whether the window or its tapers change the sample at time t.
func (w Window) affects(t float64) bool { return w.From-w.Fade < t && t < w.To+w.Fade }

// removeBias subtracts a trace's DC bias, which the windows would otherwise turn into a false event
// along their edges. It measures the bias outside them.
func removeBias(samples []float64, a Axis, windows []Window) {
	var sum, count float64
	for k, v := range samples {
		t := a.Time(k)
		if !slices.ContainsFunc(windows, func(w Window) bool { return w.affects(t) }) {
			sum += v
			count++
		}
	}
	floats.AddConst(-sum/max(count, 1), samples)
}

// MergeWindows joins those windows that overlap or whose tapers meet. They must come in order of
// their start.
func MergeWindows(windows []Window) (merged []Window) {
	for _, w := range windows {
		last := len(merged) - 1
		if last >= 0 && w.From-w.Fade < merged[last].To+w.Fade {
			merged[last].To = max(merged[last].To, w.To)
		} else {
			merged = append(merged, w)
		}
	}
	return merged
}
