package signal

import "math"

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

// MergeWindows returns windows, which come in order, with those that overlap or whose fades meet made one.
func MergeWindows(windows []Window) (joined []Window) {
	for _, w := range windows {
		if n := len(joined); n > 0 && w.From-w.Fade < joined[n-1].To+w.Fade {
			joined[n-1].To = max(joined[n-1].To, w.To)
		} else {
			joined = append(joined, w)
		}
	}
	return joined
}
