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

	"gonum.org/v1/gonum/floats"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/sys/filekind"
	"rtm.example/rtm/internal/sys/unit"
)

const (
	// maxSamples is far more than any signature has. It bounds the work that a wrong file can cause.
	maxSamples = 1 << 17
	// maxCells is the size of a table that has a time for each of those samples.
	maxCells = 2 * maxSamples

	wantedColumns = "a wavelet is one column of amplitudes, or two of time and amplitude"
)

var errTooManySamples = fmt.Errorf("holds more than the %d samples that a wavelet may have; cut it", maxSamples)

// A series is the contents of a wavelet file, before they are checked. The errors about one are
// worded to follow the file's name.
type series struct {
	// start and interval are in seconds. The interval is 0 if the file gives no times.
	start, interval float64
	values          []float64
}

// read returns the wavelet in a file, on the file's own time axis. The extension chooses the
// format. If interval is not 0, it overrides the file's sample interval.
func read(path string, interval float64) (signal.Wavelet, error) {
	decode := readText
	switch strings.ToLower(filepath.Ext(path)) {
	case ".sgy", ".segy", ".su":
		decode = readTrace
	case ".npy":
		decode = readNpy
	case ".rsf", ".hh", ".h":
		decode = readRSF
	}
	s, err := decode(path)
	if err != nil {
		return signal.Wavelet{}, filekind.ExplainTable(path, err, "")
	}
	s.overrideInterval(interval)
	w, err := s.wavelet()
	if err != nil {
		return signal.Wavelet{}, fmt.Errorf("%s %w", path, err)
	}
	return w, nil
}

// convertFrom converts times that were read in a unit to seconds.
func (s *series) convertFrom(u unit.Unit) {
	perSecond := math.Round(1 / u.Factor)
	s.start /= perSecond
	s.interval /= perSecond
}

// overrideInterval applies source.interval, if it is set. The file's times are then taken to be in
// another unit, so the start is scaled too.
func (s *series) overrideInterval(interval float64) {
	if interval != 0 && s.interval != 0 {
		s.start *= interval / s.interval
	}
	s.interval = cmp.Or(interval, s.interval)
}

// wavelet checks the series and converts it.
func (s series) wavelet() (signal.Wavelet, error) {
	samples, err := s.samples()
	if err != nil {
		return signal.Wavelet{}, err
	}
	if err := s.checkTimes(); err != nil {
		return signal.Wavelet{}, err
	}
	w := signal.Sampled(signal.Axis{Start: s.start, Interval: s.interval, Count: len(samples)}, samples)
	w.Name = fmt.Sprintf("%d samples of %.6g s from %.6g s with the digest %.8x",
		len(samples), s.interval, s.start, sha256.Sum256(comm.Bytes(samples)))
	if periods := w.Frequency * s.interval * float64(len(samples)); periods < 0.5 {
		return signal.Wavelet{}, errors.New("holds less than half a period of its dominant frequency; " +
			"remove its mean, and check that it is the amplitudes of a wavelet")
	}
	return w, nil
}

// samples returns the values in single precision, if they can be the amplitudes of a wavelet.
func (s series) samples() ([]float32, error) {
	if len(s.values) > maxSamples {
		return nil, errTooManySamples
	}
	samples := make([]float32, len(s.values))
	for i, v := range s.values {
		if !(math.Abs(v) <= math.MaxFloat32) {
			return nil, fmt.Errorf("holds %g in sample %d; repair it", v, i+1)
		}
		samples[i] = float32(v)
	}
	if len(samples) < 2 || slices.Max(samples) == slices.Min(samples) {
		return nil, fmt.Errorf("holds no wavelet: its %d samples do not vary", len(samples))
	}
	if slices.IsSorted(samples) {
		return nil, errors.New("holds numbers that only rise, as times do; " +
			"give the amplitudes of a wavelet, alone or in a second column")
	}
	if i, found := wildSample(s.values); found {
		return nil, fmt.Errorf("holds %g in sample %d, which dwarfs the rest of the wavelet; "+
			"it is a null or a wild value, so repair it", s.values[i], i+1)
	}
	return samples, nil
}

// wildSample returns the index of a value that is far greater than all others. A spike among zeros or
// noise is a true wavelet, so the others must be a smooth signal.
func wildSample(values []float64) (index int, found bool) {
	const minRatio, minCorrelation = 20, 0.5
	for i, v := range values {
		if math.Abs(v) > math.Abs(values[index]) {
			index = i
		}
	}
	others := slices.Clone(values)
	others[index] = 0
	nextToEachOther := floats.Dot(others[1:], others[:len(others)-1])
	isSmooth := nextToEachOther > minCorrelation*floats.Dot(others, others)
	// A spike that was low-cut filtered has a smooth tail too, which cancels its mean.
	cancels := math.Abs(floats.Sum(values)) < math.Abs(values[index])/2
	return index, isSmooth && !cancels && math.Abs(values[index]) > minRatio*floats.Norm(others, math.Inf(1))
}

// checkTimes refuses a time axis that is missing, or that cannot be in seconds from the shot.
func (s series) checkTimes() error {
	const minInterval, maxInterval, maxStart = 1e-9, 0.1, 1e3 // s
	switch {
	case s.interval == 0:
		return errors.New("does not give the time between its samples; set source.interval, in seconds")
	case !(minInterval <= s.interval && s.interval < maxInterval):
		return fmt.Errorf("has a step of %g between its samples, which cannot be seconds; "+
			"set source.interval, in seconds, such as 0.002 for 2 ms", s.interval)
	case !(math.Abs(s.start) < maxStart):
		return fmt.Errorf("starts at %g s; give times from the shot's instant", s.start)
	}
	return nil
}

// fromTable returns the series in a table whose cells are stored row after row. One column or row
// holds amplitudes, and two hold times and amplitudes.
func fromTable(rows, columns int, cells []float64) (series, error) {
	switch {
	case rows == 1 || columns == 1:
		return series{values: cells}, nil
	case columns == 2:
		times, values := make([]float64, rows), make([]float64, rows)
		for i := range rows {
			times[i], values[i] = cells[2*i], cells[2*i+1]
		}
		return fromTimes(times, values)
	case rows == 2:
		return fromTimes(cells[:columns], cells[columns:])
	}
	return series{}, fmt.Errorf("holds %d rows of %d columns; %s, or more under titles that name those two",
		rows, columns, wantedColumns)
}

// fromTimes returns the series of values at those times, which must be regular but may be rounded.
func fromTimes(times, values []float64) (series, error) {
	const rounding = 0.3 // of an interval
	n := len(times)
	s := series{start: times[0], interval: (times[n-1] - times[0]) / float64(max(n-1, 1)), values: values}
	for i, t := range times {
		if !(math.Abs(t-s.start-float64(i)*s.interval) < rounding*s.interval) {
			return series{}, fmt.Errorf("has two columns, but the first is not times that rise in equal steps: "+
				"sample %d has %g. Give time and amplitude, or amplitudes alone, with decimal points", i+1, t)
		}
	}
	return s, nil
}
