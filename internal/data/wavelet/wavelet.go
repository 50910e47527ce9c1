// Package wavelet makes the source wavelet that the [source] table of run.toml describes, from a
// formula or from a file.
package wavelet

import (
	"cmp"
	"fmt"
	"math"

	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/rtm/config"
)

// Make returns the source wavelet, placed in time as the traces record it, and a warning or "". If
// maxFrequency is not 0, the wavelet's band ends there. Every error is a fault of the input.
func Make(c config.Source, maxFrequency float64) (w signal.Wavelet, warning string, err error) {
	w, err = signature(c)
	if err != nil {
		return signal.Wavelet{}, "", fmt.Errorf("source.wavelet: %w", err)
	}
	if c.MinimumPhase {
		w = w.MinimumPhase()
	}
	w, warning = align(w, c)
	w, err = limitBand(w.WithDuration(), c.PeakFrequency, maxFrequency)
	return w, warning, err
}

// signature returns the wavelet that source.wavelet names, on its own time axis.
func signature(c config.Source) (signal.Wavelet, error) {
	switch c.Wavelet {
	case config.Ricker:
		return signal.Ricker{Frequency: c.PeakFrequency}.Wavelet(), nil
	case config.Ormsby:
		return signal.Ormsby([4]float64(c.Corners)), nil
	}
	return read(c.Wavelet, c.Interval)
}

// align shifts the wavelet so that its peak, or with source.align = "origin" its own time 0, falls
// at source.delay. It warns of a shift that the user may not have meant.
func align(w signal.Wavelet, c config.Source) (_ signal.Wavelet, warning string) {
	if c.Align == "origin" {
		return w.Shifted(c.Delay), ""
	}
	const negligibleShift = 0.02 // of the dominant period
	if c.Delay == 0 && math.Abs(w.Delay) > negligibleShift/w.Frequency {
		warning = fmt.Sprintf("the wavelet peaks %.4g s after its own time 0, and is moved to peak at "+
			`source.delay = 0; if the traces hold it unmoved, set source.align = "origin"`, w.Delay)
	}
	w = w.Shifted(c.Delay - w.Delay)
	w.Delay = c.Delay // The shift may have been rounded.
	return w, warning
}

// RickerNeedsLowPass reports whether a band that ends at maxFrequency leaves out so much of a Ricker
// that the wavelet must be low-passed.
func RickerNeedsLowPass(peakFrequency, maxFrequency float64) bool {
	return maxFrequency < 2*peakFrequency
}

// limitBand gives a wavelet the peak and maximum frequencies that the keys state, where they are
// not 0, and filters out the frequencies that the grid would not carry.
func limitBand(w signal.Wavelet, peakFrequency, maxFrequency float64) (signal.Wavelet, error) {
	const slack = 1.05
	ricker := signal.Ricker{Frequency: peakFrequency}.Wavelet()
	maxFrequency = cmp.Or(maxFrequency, ricker.MaxFrequency, w.MaxFrequency)
	tooWide := w.MaxFrequency > slack*maxFrequency
	if w.Samples == nil {
		tooWide = RickerNeedsLowPass(peakFrequency, maxFrequency)
	}
	if tooWide {
		low, err := lowPass(w, maxFrequency)
		if err != nil {
			return signal.Wavelet{}, err
		}
		w = low
	}
	w.Frequency = cmp.Or(peakFrequency, w.Frequency)
	w.MaxFrequency = maxFrequency
	return w, nil
}

// lowPass removes the frequencies above limit, and fails if next to nothing is left.
func lowPass(w signal.Wavelet, limit float64) (signal.Wavelet, error) {
	const (
		minShareLeft = 1e-3 // of the amplitude
		// The filter's length grows with the number of samples in the band's shortest period.
		maxSamplesPerPeriod = 1e4
	)
	interval := cmp.Or(w.Axis.Interval, 1/(8*w.MaxFrequency))
	var low signal.Wavelet
	if limit*interval*maxSamplesPerPeriod > 1 {
		low = w.LowPassed(limit)
	}
	if !(low.Amplitude > minShareLeft*w.Amplitude) {
		return signal.Wavelet{}, fmt.Errorf("source.wavelet holds next to nothing below %g Hz, "+
			"where the run's band ends: its own is around %.4g Hz; "+
			"check source.interval and propagation.max_frequency", limit, w.Frequency)
	}
	// A Ricker is not normalised again, so a trial at a lower frequency has the full run's scale.
	if w.Samples == nil {
		for i := range low.Samples {
			low.Samples[i] *= float32(low.Amplitude)
		}
		low.Amplitude = 1
	}
	return low, nil
}
