package config

import (
	"cmp"
	"slices"
)

// Source is the [source] table: the source wavelet.
type Source struct {
	// Wavelet is [Ricker], [Ormsby] or the path of a file.
	Wavelet string `toml:"wavelet"`
	// PeakFrequency is the peak of the wavelet's spectrum. Only a Ricker wavelet needs it.
	PeakFrequency float64 `toml:"peak_frequency"`
	// Corners is the four corner frequencies of an Ormsby wavelet.
	Corners []float64 `toml:"corners"`
	// Interval is the sample interval of a wavelet file. Zero takes the file's own.
	Interval float64 `toml:"interval"`
	// MinimumPhase replaces the wavelet with the minimum-phase one of the same amplitude spectrum.
	MinimumPhase bool `toml:"minimum_phase"`
	// Delay is the time of the wavelet's peak on the traces' time axis.
	Delay float64 `toml:"delay"`
	// Align is "peak", or "origin" to put the wavelet's own time 0 at Delay instead of its peak.
	Align string `toml:"align"`
}

// The values of Source.Wavelet that need no file.
const (
	Ricker = "ricker"
	Ormsby = "ormsby"
)

// File returns the path of the wavelet's file, or "" if it has none.
func (s Source) File() string {
	if s.Wavelet == Ricker || s.Wavelet == Ormsby {
		return ""
	}
	return s.Wavelet
}

func (s Source) check() error {
	const maxInterval = 0.1 // A larger value was probably meant as milliseconds.
	return cmp.Or(
		want(s.Wavelet != "", "source.wavelet", s.Wavelet, `"ricker", "ormsby" or a file's path`),
		s.checkPeakFrequency(),
		s.checkCorners(),
		want(notNegative(s.Interval) && s.Interval < maxInterval, "source.interval", s.Interval,
			"the seconds between the wavelet's samples, such as 0.002 for 2 ms"),
		want(s.Interval == 0 || s.File() != "", "source.interval", s.Interval,
			"left out, unless source.wavelet is a file"),
		oneOf("source.align", s.Align, "peak", "origin"),
		want(finite(s.Delay), "source.delay", s.Delay, "a finite number of seconds"),
	)
}

func (s Source) checkPeakFrequency() error {
	if s.Wavelet != Ricker && s.PeakFrequency == 0 {
		return nil
	}
	return requiredPositive("source.peak_frequency", s.PeakFrequency, "Hz")
}

func (s Source) checkCorners() error {
	f := s.Corners
	if s.Wavelet != Ormsby {
		return want(len(f) == 0, "source.corners", f, `left out, unless source.wavelet is "ormsby"`)
	}
	const allowed = "four frequencies in Hz that rise from 0 or more, " +
		"of which only the middle two may be equal, such as [3, 6, 25, 30]"
	if len(f) == 0 {
		return missing("source.corners", allowed)
	}
	valid := len(f) == 4 && every(f, notNegative) && slices.IsSorted(f) && f[0] < f[1] && f[2] < f[3]
	return want(valid, "source.corners", f, allowed)
}
