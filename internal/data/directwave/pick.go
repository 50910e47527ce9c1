package directwave

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// pickNearField picks the strongest event on the traces within about a wavelength of the source. It
// returns nil unless that event has the moveout of a direct wave. The second result is false if some
// records begin too late to hold the onset of the wavelet, which biases the pick.
func (s search) pickNearField() (a *Arrival, complete bool) {
	const (
		minTraces  = 3
		minSpan    = 0.25 // periods of travel time that the traces must cover
		maxSlope   = 0.3  // of the picks against travel time; a reflection's is near −1
		maxScatter = 0.15 // periods, as the median absolute deviation of the picks
	)
	traces := without(s.nearest(s.traces, 0.8), func(t alignedTrace) bool { return t.Straight > 1.1*s.period })
	times := travelTimes(traces)
	if len(traces) < minTraces || span(times) < minSpan*s.period {
		return nil, false
	}

	picks := collect(traces, func(t alignedTrace) float64 { return s.firstPeak(t, 0.99) })
	_, slope := stat.LinearRegression(times, picks, nil, false)
	peak := lowMedian(picks)
	deviations := make([]float64, len(picks))
	for i, pick := range picks {
		deviations[i] = math.Abs(pick - peak)
	}
	// A trace with no pick makes the slope NaN, which fails this test too.
	flat := math.Abs(slope) < maxSlope && lowMedian(deviations) < maxScatter*s.period
	if !flat {
		return nil, false
	}

	missesOnset := func(t alignedTrace) bool { return peak+t.Straight-0.8*s.lead < t.Axis.Start }
	complete = !slices.ContainsFunc(traces, missesOnset)
	if !complete && math.Abs(peak) < s.period/4 {
		peak = 0 // The usual cause is a zero-phase wavelet that peaks at time 0.
	}
	return &Arrival{Peak: peak, TravelTime: stat.Mean(times, nil), Source: s.classifySource(traces, peak)}, complete
}

// pickFarField picks the earliest flat event on the traces that are at least a period from the source.
// It tries a long spread, and then a short one, on which shallow reflections have not yet caught up
// with the direct wave. Failing those, it aligns the long spread on the first arrival instead.
func (s search) pickFarField() *Arrival {
	far := without(s.traces, func(t alignedTrace) bool { return t.Straight < s.period })
	long, short := s.nearest(far, 4), s.nearest(far, 1.5)
	for _, traces := range [][]alignedTrace{long, short, s.alignOnFirstArrival(long)} {
		if a := s.pickBySemblance(traces); a != nil {
			return a
		}
	}
	return nil
}

// pickFirstBreaks picks the first strong event on the nearest traces, provided that on most of the
// farther ones it follows the travel times. This serves in shallow water and under a weathered layer,
// where several waves arrive together.
func (s search) pickFirstBreaks() *Arrival {
	const (
		strong       = 0.3  // of a trace's largest envelope
		minTraces    = 5    // within three periods of the nearest
		maxNearest   = 3    // periods of travel time to the nearest traces
		minFollowing = 0.75 // the fraction of the traces whose pick must follow the travel times

		// These are the periods by which a pick may follow the straight ray, or precede the first
		// arrival. The second is tighter, since a reflection's pick gets ever earlier with offset.
		maxLate, maxEarly = 0.35, 0.12
	)
	nearest, traces := s.nearest(s.traces, 0.3), s.nearest(s.traces, 3)
	if len(traces) < minTraces || span(travelTimes(traces)) < 2*s.period {
		return nil
	}
	if lowMedian(travelTimes(nearest)) > maxNearest*s.period {
		return nil
	}

	firstBreak := func(t alignedTrace) float64 { return s.firstPeak(t, strong) }
	peak := lowMedian(collect(nearest, firstBreak))
	following := without(traces, func(t alignedTrace) bool {
		late := firstBreak(t) - peak
		return late > maxLate*s.period || late < t.First-t.Straight-maxEarly*s.period
	})
	if float64(len(following)) < minFollowing*float64(len(traces)) {
		return nil
	}
	source := s.classifySource(s.nearest(s.traces, 1), peak)
	source.Certain = false
	return &Arrival{Peak: peak, TravelTime: stat.Mean(travelTimes(nearest), nil), Rough: true, Source: source}
}
