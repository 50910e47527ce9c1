package wavelet

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"rtm.example/rtm/internal/sys/unit"
	"rtm.example/rtm/io/npy"
	"rtm.example/rtm/io/rsf"
	"rtm.example/rtm/io/segy"
	"rtm.example/rtm/io/su"
)

// readTrace reads the only trace of a SEG-Y or SU file, with an increase of pressure positive.
func readTrace(path string) (series, error) {
	f, err := su.OpenAny(path)
	if err != nil {
		return series{}, err
	}
	defer f.Close()
	if f.Traces != 1 || f.Samples > maxSamples {
		return series{}, fmt.Errorf("%s holds %d traces of %d samples; a wavelet is one trace of at most %d, "+
			"so save the one that you mean alone", path, f.Traces, f.Samples, maxSamples)
	}
	samples := make([]float32, f.Samples)
	if err := f.Read(samples, 0, 0, f.Samples); err != nil {
		return series{}, err
	}
	s := series{values: toFloat64(samples)}
	if f.Recording.Reversed {
		floats.Scale(-1, s.values)
	}
	err = f.Scan(0, 1, func(_ int, h *segy.Header) error {
		s.start = 1e-3 * h.Start()
		s.interval = 1e-6 * f.IntervalOf(h)
		return nil
	})
	return s, err
}

// readNpy reads a NumPy array of amplitudes, or of times and amplitudes.
func readNpy(path string) (series, error) {
	f, err := npy.Open(path)
	if err != nil {
		return series{}, err
	}
	defer f.Close()
	return readArray(path, f)
}

// readRSF reads an RSF file that has only one axis longer than a sample, which is time.
func readRSF(path string) (series, error) {
	f, err := rsf.Open(path)
	if err != nil {
		return series{}, err
	}
	defer f.Close()
	axes := slices.DeleteFunc(slices.Clone(f.Axes), func(a rsf.Axis) bool { return a.N == 1 })
	if len(axes) != 1 {
		return series{}, fmt.Errorf("%s has the shape %v; a wavelet is one trace, "+
			"so save the one that you mean alone", path, f.Shape())
	}
	s, err := readArray(path, f)
	if err != nil {
		return series{}, err
	}
	s.start, s.interval = axes[0].Origin, axes[0].Step
	u := unit.Stated(axes[0].Unit, axes[0].Label)
	if u.Quantity == unit.Time {
		s.convertFrom(u)
	} else if u.Quantity != unit.Unknown || strings.EqualFold(u.Name, "Hz") {
		return series{}, fmt.Errorf("%s has an axis in %s; a wavelet is sampled in time, "+
			"so convert it, or correct the unit", path, u.Name)
	}
	return s, nil
}

// An arrayFile is an open NumPy or RSF file.
type arrayFile interface {
	Shape() []int
	Read(dst []float32, first, size []int) error
}

// readArray reads an array as a table. At most two of its axes may be longer than a sample.
func readArray(path string, f arrayFile) (series, error) {
	shape := f.Shape()
	lengths := slices.DeleteFunc(slices.Clone(shape), func(n int) bool { return n == 1 })
	padded := append(slices.Clone(lengths), 1, 1)
	rows, columns := padded[0], padded[1]
	if len(lengths) > 2 || rows*columns == 0 || rows*columns > maxCells {
		return series{}, fmt.Errorf("%s has the shape %v; a wavelet is one column of at most %d amplitudes, "+
			"or two of time and amplitude", path, shape, maxSamples)
	}
	cells := make([]float32, rows*columns)
	if err := f.Read(cells, make([]int, len(shape)), shape); err != nil {
		return series{}, err
	}
	s, err := fromTable(rows, columns, toFloat64(cells))
	if err != nil {
		return series{}, fmt.Errorf("%s %w", path, err)
	}
	return s, nil
}

func toFloat64(samples []float32) []float64 {
	values := make([]float64, len(samples))
	for i, v := range samples {
		values[i] = float64(v)
	}
	return values
}
