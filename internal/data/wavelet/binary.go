package wavelet

import (
	"fmt"
	"slices"
	"strings"

	"rtm.example/rtm/io/npy"
	"rtm.example/rtm/io/rsf"
	"rtm.example/rtm/io/segy"
	"rtm.example/rtm/io/su"
)

// readTrace reads the one trace of a SEG-Y or SU file.
func readTrace(path string) (series, error) {
	f, err := su.OpenAny(path)
	if err != nil {
		return series{}, err
	}
	defer f.Close()
	if f.Traces != 1 || f.Samples > mostSamples {
		return series{}, fmt.Errorf("%s holds %d traces of %d samples; a wavelet is one trace of at most %d, so save the one that you mean alone", path, f.Traces, f.Samples, mostSamples)
	}
	samples := make([]float32, f.Samples)
	if err := f.Read(samples, 0, 0, f.Samples); err != nil {
		return series{}, err
	}
	s := series{values: widen(samples)}
	err = f.Scan(0, 1, func(_ int, h *segy.Header) error {
		s.start, s.interval = 1e-3*h.Start(), 1e-6*f.IntervalOf(h)
		return nil
	})
	return s, err
}

func readArray(path string) (series, error) {
	f, err := npy.Open(path)
	if err != nil {
		return series{}, err
	}
	defer f.Close()
	return readTable(path, f.Shape(), f.Read)
}

func readRSF(path string) (series, error) {
	f, err := rsf.Open(path)
	if err != nil {
		return series{}, err
	}
	defer f.Close()
	long := slices.DeleteFunc(slices.Clone(f.Axes), func(a rsf.Axis) bool { return a.N == 1 })
	if len(long) != 1 {
		return series{}, fmt.Errorf("%s has the shape %v; a wavelet is one trace, so save the one that you mean alone", path, f.Shape())
	}
	s, err := readTable(path, f.Shape(), f.Read)
	if s.start, s.interval = long[0].Origin, long[0].Step; strings.EqualFold(long[0].Unit, "ms") {
		s.start, s.interval = s.start/1000, s.interval/1000
	}
	return s, err
}

func readTable(path string, shape []int, read func(dst []float32, first, size []int) error) (series, error) {
	sides := append(slices.DeleteFunc(slices.Clone(shape), func(n int) bool { return n == 1 }), 1, 1)
	if cells := sides[0] * sides[1]; len(sides) > 4 || cells == 0 || cells > 2*mostSamples {
		return series{}, fmt.Errorf("%s has the shape %v; a wavelet is one column of at most %d amplitudes, or two of time and amplitude", path, shape, mostSamples)
	}
	cells := make([]float32, sides[0]*sides[1])
	if err := read(cells, make([]int, len(shape)), shape); err != nil {
		return series{}, err
	}
	s, err := tabled(sides[0], sides[1], widen(cells))
	if err != nil {
		return s, fmt.Errorf("%s %w", path, err)
	}
	return s, nil
}

func widen(samples []float32) []float64 {
	wide := make([]float64, len(samples))
	for i, v := range samples {
		wide[i] = float64(v)
	}
	return wide
}
