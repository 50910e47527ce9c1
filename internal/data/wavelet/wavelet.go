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

// A Signature is the wavelet of a source, placed in time as the traces record it.
type Signature struct {
	// Wavelet is limited to propagation.max_frequency, which is its MaxFrequency. Modelling fires it.
	signal.Wavelet
	// Whole has all the frequencies that recorded traces hold.
	Whole signal.Wavelet
}

// Make returns the source's signature, and a warning or "". If maxFrequency is not 0, the wavelet's
// band ends there. Every error is a fault of the input.
func Make(c config.Source, maxFrequency float64) (s Signature, warning string, err error) {
	w, err := named(c)
	if err != nil {
		return Signature{}, "", fmt.Errorf("source.wavelet: %w", err)
	}
	if c.MinimumPhase {
		w = w.MinimumPhase()
	}
	w, warning = align(w, c)
	s.Whole = w.WithDuration()
	s.Wavelet, err = limitBand(s.Whole, cmp.Or(maxFrequency, defaultMaxFrequency(c, w)))
	s.Frequency = cmp.Or(c.PeakFrequency, s.Frequency)
	return s, warning, err
}

// ForMigration returns the wavelet that a migration fires, and the band of its traces. The corners
// are those of data.bandpass, or nil. The band ends at the last of them, if that is below the
// signature's maximum frequency.
func (s Signature) ForMigration(corners []float64) (signal.Wavelet, signal.Band, error) {
	b := signal.Band{Limit: s.MaxFrequency, Corners: corners}
	if corners != nil {
		b.Limit = min(b.Limit, corners[3])
	}
	if b.Limit == s.MaxFrequency && !isTooWide(s.Whole, b.Limit) {
		return s.Wavelet, b, nil
	}
	if _, ok := lowPass(s.Whole, b.Limit); !ok {
		return signal.Wavelet{}, b, fmt.Errorf("data.bandpass = %v leaves next to nothing of the wavelet, "+
			"whose band is around %.4g Hz; its corners are in hertz", corners, s.Frequency)
	}
	source, b := s.Whole.CutShort(b)
	source.Frequency = min(source.Frequency, s.Frequency)
	return source, b, nil
}

// named returns the wavelet that source.wavelet names, on its own time axis.
func named(c config.Source) (signal.Wavelet, error) {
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

// isTooWide reports whether a wavelet has frequencies above limit that are strong enough to need
// filtering out.
func isTooWide(w signal.Wavelet, limit float64) bool {
	const slack = 1.05
	if w.Samples == nil {
		return RickerNeedsLowPass(w.Frequency, limit)
	}
	return w.MaxFrequency > slack*limit
}

// defaultMaxFrequency returns the end of the band of a Ricker with the stated peak frequency, or of
// w if none is stated.
func defaultMaxFrequency(c config.Source, w signal.Wavelet) float64 {
	return cmp.Or(signal.Ricker{Frequency: c.PeakFrequency}.Wavelet().MaxFrequency, w.MaxFrequency)
}

// limitBand ends a wavelet's band at maxFrequency, and filters out what the grid would not carry.
func limitBand(w signal.Wavelet, maxFrequency float64) (signal.Wavelet, error) {
	if !isTooWide(w, maxFrequency) {
		w.MaxFrequency = maxFrequency
		return w, nil
	}
	low, ok := lowPass(w, maxFrequency)
	if !ok {
		own := fmt.Sprintf("its own is around %.4g Hz", w.Frequency)
		if w.Name != "" {
			own += fmt.Sprintf(", at a sample interval of %.4g s", w.Axis.Interval)
		}
		return signal.Wavelet{}, fmt.Errorf("source.wavelet holds next to nothing below %g Hz, "+
			"where the run's band ends: %s; check source.interval and propagation.max_frequency", maxFrequency, own)
	}
	return low, nil
}

// lowPass removes the frequencies above limit. It reports false if next to nothing is left.
func lowPass(w signal.Wavelet, limit float64) (low signal.Wavelet, ok bool) {
	const (
		minShareLeft = 1e-3 // of the amplitude
		// The filter's length grows with the number of samples in the band's shortest period.
		maxSamplesPerPeriod = 1e4
	)
	interval := cmp.Or(w.Axis.Interval, 1/(8*w.MaxFrequency))
	if limit*interval*maxSamplesPerPeriod > 1 {
		low = w.LowPassed(limit)
	}
	return low, low.Amplitude > minShareLeft*w.Amplitude
}
