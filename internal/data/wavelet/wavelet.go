// Package wavelet makes the source wavelet that a configuration describes, from a formula or a file.
package wavelet

import (
	"cmp"
	"fmt"
	"math"

	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/rtm/config"
)

// Make returns the wavelet on the traces' time axis, and a warning or "". Its band ends at
// maxFrequency, if that is not 0. Its errors are bad input.
func Make(c config.Source, maxFrequency float64) (w signal.Wavelet, warning string, err error) {
	switch c.Wavelet {
	case config.Ricker:
		w = signal.Ricker{Frequency: c.PeakFrequency}.Wavelet()
	case config.Ormsby:
		w = signal.Ormsby([4]float64(c.Corners))
	default:
		if w, err = read(c.Wavelet, c.Interval); err != nil {
			return w, "", fmt.Errorf("source.wavelet: %w", err)
		}
	}
	if c.MinimumPhase {
		w = w.MinimumPhase()
	}
	if c.Align == "origin" {
		w = w.Shifted(c.Delay)
	} else {
		if c.Delay == 0 && math.Abs(w.Delay) > 0.02/w.Frequency {
			warning = fmt.Sprintf(`the wavelet peaks %.4g s after its own time 0, and is moved to peak at source.delay = 0; if the traces hold it unmoved, set source.align = "origin"`, w.Delay)
		}
		w = w.Shifted(c.Delay - w.Delay)
		w.Delay = c.Delay
	}
	w, err = limited(w.WithDuration(), c.PeakFrequency, maxFrequency)
	return w, warning, err
}

// RickerNeedsLowPass reports whether a band that ends at top leaves out so much of a Ricker that the wavelet must be low-passed.
func RickerNeedsLowPass(peak, top float64) bool { return top < 2*peak }

// limited gives a wavelet the frequencies that the keys state, and removes from it what the grid would not carry.
func limited(w signal.Wavelet, peak, top float64) (signal.Wavelet, error) {
	const slack, faint = 1.05, 1e-3
	const finest = 1e4 // samples in the band's shortest period; the filter's length grows with them
	top = cmp.Or(top, signal.Ricker{Frequency: peak}.Wavelet().MaxFrequency, w.MaxFrequency)
	if w.Samples != nil && w.MaxFrequency > slack*top || w.Samples == nil && RickerNeedsLowPass(peak, top) {
		var below signal.Wavelet
		if top*cmp.Or(w.Axis.Interval, 1/(8*w.MaxFrequency))*finest > 1 {
			below = w.LowPassed(top)
		}
		if !(below.Amplitude > faint*w.Amplitude) {
			return w, fmt.Errorf("source.wavelet holds next to nothing below %g Hz, where the run's band ends: its own is around %.4g Hz; check source.interval and propagation.max_frequency", top, w.Frequency)
		}
		if w.Samples == nil { // a Ricker keeps its strength within the band, so that a trial at a lower frequency has the full run's scale
			for i := range below.Samples {
				below.Samples[i] *= float32(below.Amplitude)
			}
			below.Amplitude = 1
		}
		w = below
	}
	w.Frequency, w.MaxFrequency = cmp.Or(peak, w.Frequency), top
	return w, nil
}
