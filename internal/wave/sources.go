package wave

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/dsp/signal"
)

// A Clock gives the time of each time level: level n is at Start + n·Step seconds, for n from 0 to Last.
type Clock struct {
	Start, Step float64
	Last        int
}

// Axis returns the times of a series that has one sample for every so many levels. It includes the
// samples beyond each end that interpolation needs.
func (c Clock) Axis(every int) signal.Axis {
	interval := float64(every) * c.Step
	return signal.Axis{Start: c.Start - signal.TapRadius*interval, Interval: interval, Count: c.Last/every + kernel.Taps + 1}
}

// Sources are point sources and their time functions: a shot's wavelet, or its traces at the receivers.
type Sources struct {
	Points []grid.Point
	// Radiation holds the pattern of each point. If it is nil, all are monopoles of strength 1.
	Radiation []Radiation
	Clock     Clock
	// Every is the number of time levels between samples. The device interpolates between them.
	Every int
	// Peak is about the largest magnitude of any sample. It scales the test for divergence.
	Peak float64
	// Fill writes the samples of each listed point, on Clock.Axis(Every). It is asked only for the
	// points that touch this rank's cells.
	Fill func(points []int, samples [][]float32)
}

// Wavelet returns sources that fire the same wavelet at all the points.
func Wavelet(w signal.Wavelet, d signal.Dispersion, c Clock, points ...grid.Point) Sources {
	fill := func(_ []int, samples [][]float32) {
		for _, series := range samples {
			w.Fill(series, c.Axis(1), d)
		}
	}
	return Sources{Points: points, Clock: c, Every: 1, Peak: 1, Fill: fill}
}

// Subset returns the sources with those indices.
func (s Sources) Subset(indices []int) Sources {
	subset := s
	subset.Points = pick(s.Points, indices)
	if s.Radiation != nil {
		subset.Radiation = pick(s.Radiation, indices)
	}
	subset.Fill = func(points []int, samples [][]float32) { s.Fill(pick(indices, points), samples) }
	return subset
}

func pick[T any](from []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, j := range indices {
		picked[i] = from[j]
	}
	return picked
}
