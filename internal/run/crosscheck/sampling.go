package crosscheck

import (
	"context"
	"fmt"
	"slices"
)

// intervalInMilliseconds refuses traces that end before any wave could cross their spread, and whose
// sample interval would be a usual one in milliseconds.
func intervalInMilliseconds(_ context.Context, in Inputs) error {
	const (
		fastestRock    = 9000  // m/s
		longestUsual   = 32e-6 // s; no survey is sampled more coarsely than a thousand times this
		shortestPeriod = 1e-3  // s; a wavelet of a shorter period is not a seismic one
	)
	h, peak := in.Headers, in.Config.Source.PeakFrequency
	interval, duration := h.Interval.Low, h.Duration.Low
	if h.Traces == 0 || interval == 0 || interval > longestUsual || in.Config.Data.Interval != 0 {
		return nil
	}
	crossesSpread := duration*fastestRock > h.Distance.High/4
	holdsPeriod := peak == 0 || 1/peak < shortestPeriod || duration*peak > 1
	if crossesSpread && holdsPeriod {
		return nil
	}
	return fmt.Errorf("data.files: the sample interval (bytes 3217-3218 and 117-118) is %.4g microseconds, "+
		"so a trace lasts only %.4g s, with receivers up to %.0f m from their source. "+
		"If the headers hold milliseconds, set data.interval = %.4g",
		1e6*interval, duration, h.Distance.High, 1e3*interval)
}

// A frequencyKey is a key whose value is a frequency that the traces must be able to hold.
type frequencyKey struct {
	name string
	// top is the key's value, or the highest of its corners. It is 0 if the key is not set.
	top float64
}

func (in Inputs) frequencyKeys() []frequencyKey {
	highest := func(corners []float64) float64 { return slices.Max(append([]float64{0}, corners...)) }
	c := in.Config
	return []frequencyKey{
		{"source.peak_frequency", c.Source.PeakFrequency},
		{"source.corners", highest(c.Source.Corners)},
		{"data.bandpass", highest(c.Data.Bandpass)},
		{"propagation.max_frequency", c.Propagation.MaxFrequency},
	}
}

// frequencyOutsideRecord refuses a frequency whose period the traces are too short to hold, and a
// wavelet that their sample interval cannot hold.
func frequencyOutsideRecord(_ context.Context, in Inputs) error {
	duration, interval := in.Headers.Duration.High, in.Headers.Interval.Low
	if duration == 0 {
		return nil
	}
	intervalKey := "data.interval overrides it"
	if in.Config.Survey != nil {
		intervalKey = "survey.interval is in seconds"
	}
	for _, key := range in.frequencyKeys() {
		// A short record is a fair test of a seismic wavelet, but one under 1 Hz is for records of minutes.
		fewestPeriods, cure := 1.0, fmt.Sprintf("Check it, and the sample interval of %g s (%s)", interval, intervalKey)
		if key.top < 1 {
			fewestPeriods, cure = 3, fmt.Sprintf("Frequencies are in hertz; if this one is in kHz, give %.6g", 1e3*key.top)
		}
		if key.top > 0 && key.top*duration < fewestPeriods {
			return fmt.Errorf("%s reaches only %g Hz, whose period is %.4g s, but the traces last %.4g s. %s",
				key.name, key.top, 1/key.top, duration, cure)
		}
	}
	if peak, nyquist := in.Config.Source.PeakFrequency, 0.5/interval; peak > nyquist {
		return fmt.Errorf("source.peak_frequency = %g Hz is above the Nyquist frequency of traces that are "+
			"sampled every %g s, which is %.4g Hz; correct it, or the interval (%s)", peak, interval, nyquist, intervalKey)
	}
	return nil
}

func scalarNotPowerOfTen(_ context.Context, in Inputs) error {
	if in.Headers.OddScalar == 0 {
		return nil
	}
	return doubt("the coordinate or elevation scalar %d is not a power of ten (bytes 69-72), and is applied as it is; "+
		`if it is junk, set data.coordinate_scalar or data.headers.elevation_scalar = "none"`, in.Headers.OddScalar)
}
