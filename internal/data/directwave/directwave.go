// Package directwave finds the direct wave in the near-offset traces of a few shots. From it, it
// estimates when the source wavelet peaks, which no header says, and whether the source is a point
// or a line.
//
// Each trace is first shifted earlier by its predicted travel time, and correlated with the wavelet
// (align.go). The direct wave is then a flat event, and its time is that of the wavelet's peak.
// Three pickers look for that event (pick.go, semblance.go), and its amplitude and phase classify the
// source (source.go).
//
// Times and tolerances are mostly given in periods of the wavelet's peak frequency.
package directwave

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"rtm.example/rtm/internal/dsp/signal"
)

// A Trace is a trace that was recorded near its source.
type Trace struct {
	Axis    signal.Axis
	Samples []float32
	// Distance is that from the source to the receiver, and Depth is the receiver's, in metres.
	Distance, Depth float64
	// Straight is the travel time through the model along the straight ray, in seconds. First is that
	// of the first arrival, which may be a refraction.
	Straight, First float64
}

// An Arrival is what the direct wave shows.
type Arrival struct {
	// Peak is the time on the traces' axis at which the source wavelet peaks, in seconds.
	Peak float64
	// TravelTime is the mean travel time to the traces that were used, in seconds.
	TravelTime float64
	// Rough is set if other waves overlap the direct wave, so that Peak may be a third of a period off.
	Rough bool
	Source
}

// A search holds the aligned traces in which the direct wave is sought.
type search struct {
	traces []alignedTrace
	// lags is the time axis of the aligned traces: the time after each trace's travel time.
	lags signal.Axis
	// period is that of the wavelet's peak frequency, in seconds.
	period float64
	// lead is the time from the wavelet's onset to its peak, in seconds.
	lead float64
}

// Find returns the direct wave in some gathers, or nil if it cannot be told from other events.
//
// Within a wavelength of the source, the direct wave is the strongest event, whatever lies below.
// Farther out it is the earliest event that is flat once the travel times are removed. Reflections are
// not flat then, since their moveout is hyperbolic.
func Find(gathers [][]Trace, w signal.Wavelet) *Arrival {
	s := newSearch(gathers, w)
	near, complete := s.pickNearField()
	far := s.pickFarField()
	switch {
	case near == nil && far == nil:
		return s.pickFirstBreaks()
	case near == nil:
		return far
	case far == nil:
		return near
	}
	agree := math.Abs(near.Peak-far.Peak) < s.period/2
	if agree && !complete {
		return far
	}
	if agree && far.outweighs(near.Source) {
		near.Source = far.Source
	}
	return near
}

func newSearch(gathers [][]Trace, w signal.Wavelet) search {
	const (
		// The peak is sought from this many periods before time 0 and the stated delay, to this many
		// after them.
		periodsBefore, periodsAfter = 6, 30
		samplesPerPeriod            = 10
		maxSamples                  = 1 << 16
	)
	period := 1 / w.Frequency
	from := min(w.Delay, 0) - periodsBefore*period
	to := max(w.Delay, 0) + periodsAfter*period
	lags := signal.Axis{
		Start:    from,
		Interval: period / samplesPerPeriod,
		Count:    int(min((to-from)/period*samplesPerPeriod, maxSamples)),
	}
	return search{traces: align(gathers, w, lags), lags: lags, period: period, lead: w.Lead}
}

// nearest returns those of some traces whose straight travel time exceeds the least in their gather
// by at most so many periods.
func (s search) nearest(traces []alignedTrace, periods float64) []alignedTrace {
	least := map[int]float64{}
	for _, t := range traces {
		if earliest, seen := least[t.gather]; !seen || t.Straight < earliest {
			least[t.gather] = t.Straight
		}
	}
	return without(traces, func(t alignedTrace) bool { return t.Straight > least[t.gather]+periods*s.period })
}

// without returns a copy of some traces that lacks those for which drop is true.
func without(traces []alignedTrace, drop func(alignedTrace) bool) []alignedTrace {
	return slices.DeleteFunc(slices.Clone(traces), drop)
}

// collect returns a value for each trace.
func collect(traces []alignedTrace, value func(alignedTrace) float64) []float64 {
	values := make([]float64, len(traces))
	for i, t := range traces {
		values[i] = value(t)
	}
	return values
}

func travelTimes(traces []alignedTrace) []float64 {
	return collect(traces, func(t alignedTrace) float64 { return t.Straight })
}

// span returns the difference between the greatest and the least of some values.
func span(values []float64) float64 { return slices.Max(values) - slices.Min(values) }

// lowMedian returns gonum's interpolated 0.5 quantile. That is the value of rank n/2, half a rank
// below the textbook median: for 1, 2 and 3 it is 1.5. The delay that `rtm init` drafts depends on it.
func lowMedian(values []float64) float64 {
	return stat.Quantile(0.5, stat.LinInterp, slices.Sorted(slices.Values(values)), nil)
}
