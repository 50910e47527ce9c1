package wavelet

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/dsp/signal"
)

// mostSamples is far beyond any signature, and bounds the work that a wrong file can cause.
const mostSamples = 1 << 17

var errManySamples = fmt.Errorf("holds more than the %d samples that a wavelet may have; cut it", mostSamples)

// A series is what a file holds. An interval of 0 means that it gives none.
type series struct {
	start, interval float64 // s
	values          []float64
}

// read returns the wavelet in a file, on the file's own time axis. An interval that is not 0 overrides the file's.
func read(path string, interval float64) (signal.Wavelet, error) {
	decode := readText
	switch strings.ToLower(filepath.Ext(path)) {
	case ".sgy", ".segy", ".su":
		decode = readTrace
	case ".npy":
		decode = readArray
	case ".rsf", ".hh":
		decode = readRSF
	}
	s, err := decode(path)
	if err != nil {
		return signal.Wavelet{}, err
	}
	w, err := s.wavelet(interval)
	if err != nil {
		return w, fmt.Errorf("%s %w", path, err)
	}
	return w, nil
}

func (s series) wavelet(interval float64) (w signal.Wavelet, _ error) {
	const finest, coarsest, latest = 1e-9, 0.1, 1e3 // s
	if len(s.values) > mostSamples {
		return w, errManySamples
	}
	if interval != 0 && s.interval != 0 {
		s.start *= interval / s.interval
	}
	s.interval = cmp.Or(interval, s.interval)
	samples := make([]float32, len(s.values))
	for i, v := range s.values {
		if samples[i] = float32(v); !(math.Abs(v) <= math.MaxFloat32) {
			return w, fmt.Errorf("holds %g in sample %d; repair it", v, i+1)
		}
	}
	switch {
	case len(samples) < 2 || slices.Max(samples) == slices.Min(samples):
		return w, fmt.Errorf("holds no wavelet: its %d samples do not vary", len(samples))
	case slices.IsSorted(samples):
		return w, errors.New("holds numbers that only rise, as times do; give the amplitudes of a wavelet, alone or in a second column")
	case s.interval == 0:
		return w, errors.New("does not give the time between its samples; set source.interval, in seconds")
	case !(finest <= s.interval && s.interval < coarsest):
		return w, fmt.Errorf("has a step of %g between its samples, which cannot be seconds; set source.interval, in seconds, such as 0.002 for 2 ms", s.interval)
	case !(math.Abs(s.start) < latest):
		return w, fmt.Errorf("starts at %g s; give times from the shot's instant", s.start)
	}
	w = signal.Sampled(signal.Axis{Start: s.start, Interval: s.interval, Count: len(samples)}, samples)
	w.Name = fmt.Sprintf("%d samples of %.6g s from %.6g s with the digest %.8x", len(samples), s.interval, s.start, sha256.Sum256(comm.Bytes(samples)))
	if w.Frequency*s.interval*float64(len(samples)) < 0.5 {
		return w, errors.New("holds less than half a period of its dominant frequency; remove its mean, and check that it is the amplitudes of a wavelet")
	}
	return w, nil
}

// timed returns the series of a table of times and amplitudes, whose times must be regular but may be rounded.
func timed(times, values []float64) (series, error) {
	n := len(times)
	s := series{times[0], (times[n-1] - times[0]) / float64(max(n-1, 1)), values}
	for i, t := range times {
		if !(math.Abs(t-s.start-float64(i)*s.interval) < 0.3*s.interval) {
			return s, fmt.Errorf("has two columns, but the first is not times that rise in equal steps: sample %d has %g. Give time and amplitude, or amplitudes alone, with decimal points", i+1, t)
		}
	}
	return s, nil
}

// tabled returns the series in a table, row after row, that has one or two columns, or else one or two rows.
func tabled(rows, columns int, cells []float64) (series, error) {
	switch {
	case rows == 1 || columns == 1:
		return series{values: cells}, nil
	case columns == 2:
		times, values := make([]float64, rows), make([]float64, rows)
		for i := range rows {
			times[i], values[i] = cells[2*i], cells[2*i+1]
		}
		return timed(times, values)
	case rows == 2:
		return timed(cells[:columns], cells[columns:])
	}
	return series{}, fmt.Errorf("holds %d rows of %d numbers; a wavelet is one column of amplitudes, or two of time and amplitude", rows, columns)
}
