// Package directwave finds the direct wave in the near traces of some shots. It tells when the
// source's wavelet peaks, which no header says, and whether the source is a point or a line.
package directwave

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"rtm.example/rtm/internal/dsp/signal"
)

// A Trace is one that was recorded near its source.
type Trace struct {
	Axis     signal.Axis
	Samples  []float32
	Distance float64 // from the source, m
	Depth    float64 // of the receiver, m

	// The travel times through the model, s: along the straight line, and of the first arrival.
	Straight, First float64
}

// An Arrival is what the direct wave shows.
type Arrival struct {
	Peak       float64 // the time on the traces' axis at which the source's wavelet peaks, s
	TravelTime float64 // the mean of those of the traces that show it, s
	Rough      bool    // other waves overlap it, so Peak may be a third of a period off
	Source
}

// A search holds aligned traces, and the axis of their values.
type search struct {
	traces []aligned
	lags   signal.Axis
	period float64
	lead   float64 // of the wavelet
}

// Find returns the direct wave of some gathers, or nil if it cannot be told from other events.
//
// Within a wavelength of the source the direct wave is the loudest event, whatever lies below. Farther out, it is the earliest
// event that all traces hold at one time after their travel times. Reflections do not line up so, since their moveout is hyperbolic.
func Find(gathers [][]Trace, w signal.Wavelet) *Arrival {
	const earliest, latest, perPeriod = 6, 30, 10 // in periods: the range of peak times that is searched, and its sampling
	s := search{period: 1 / w.Frequency, lead: w.Lead}
	from, to := min(w.Delay, 0)-earliest*s.period, max(w.Delay, 0)+latest*s.period
	s.lags = signal.Axis{Start: from, Interval: s.period / perPeriod, Count: int(min((to-from)/s.period*perPeriod, 1<<16))}
	s.traces = align(gathers, w, s.lags)

	near, whole := s.nearField()
	far := s.farField()
	agree := near != nil && far != nil && math.Abs(near.Peak-far.Peak) < s.period/2
	switch {
	case near == nil && far == nil:
		return s.firstBreaks()
	case near == nil, agree && !whole:
		return far
	case agree && far.outweighs(near.Source):
		near.Source = far.Source
	}
	return near
}

// within returns the traces whose straight travel time is at most so many periods more than the least in their gather.
// It first leaves out those under a period from the source, if skipNear is set.
func (s search) within(periods float64, skipNear bool) (some []aligned) {
	least := map[int]float64{}
	far := slices.DeleteFunc(slices.Clone(s.traces), func(t aligned) bool { return skipNear && t.Straight < s.period })
	for _, t := range far {
		if earliest, seen := least[t.gather]; !seen || t.Straight < earliest {
			least[t.gather] = t.Straight
		}
	}
	return slices.DeleteFunc(far, func(t aligned) bool { return t.Straight > least[t.gather]+periods*s.period })
}

func each(traces []aligned, value func(aligned) float64) (values []float64) {
	for _, t := range traces {
		values = append(values, value(t))
	}
	return values
}

func straightTime(t aligned) float64 { return t.Straight }

func spread(values []float64) float64 { return slices.Max(values) - slices.Min(values) }

func median(values []float64) float64 {
	return stat.Quantile(0.5, stat.LinInterp, slices.Sorted(slices.Values(values)), nil)
}

// nearField returns the loudest event of the traces within a wavelength of the source, if it moves out as a direct wave.
// whole is false if the records begin too late to hold the start of its wavelet, which biases its time.
func (s search) nearField() (a *Arrival, whole bool) {
	const fewest, shortest, slopeError, scatter = 3, 0.25, 0.3, 0.15
	traces := slices.DeleteFunc(s.within(0.8, false), func(t aligned) bool { return t.Straight > 1.1*s.period })
	times := each(traces, straightTime)
	if len(traces) < fewest || spread(times) < shortest*s.period {
		return nil, false
	}
	peaks := each(traces, func(t aligned) float64 { return s.firstPeak(t, 0.99) })
	_, slope := stat.LinearRegression(times, peaks, nil, false) // a reflection's is near −1
	peak := median(peaks)
	deviations := make([]float64, len(peaks))
	for i, t := range peaks {
		deviations[i] = math.Abs(t - peak)
	}
	if !(math.Abs(slope) < slopeError && median(deviations) < scatter*s.period) {
		return nil, false
	}
	whole = !slices.ContainsFunc(traces, func(t aligned) bool { return peak+t.Straight-0.8*s.lead < t.Axis.Start })
	if !whole && math.Abs(peak) < s.period/4 { // the usual reason is a zero-phase wavelet that peaks at time 0
		peak = 0
	}
	return &Arrival{Peak: peak, TravelTime: stat.Mean(times, nil), Source: s.sourceOf(traces, peak)}, whole
}

// farField returns the earliest event that lines up along the direct wave or, failing that, along the first arrival.
// It tries a short spread too, on which shallow reflections have not yet caught up with the direct wave.
func (s search) farField() *Arrival {
	for _, traces := range [][]aligned{s.within(4, true), s.within(1.5, true), s.alongFirstArrival(s.within(4, true))} {
		if a := s.linedUp(traces); a != nil {
			return a
		}
	}
	return nil
}

// firstBreaks returns the first strong event of the nearest traces, if that of the farther ones
// follows the travel times. It serves in shallow water and under weathering, where several waves arrive together.
func (s search) firstBreaks() *Arrival {
	const strong, share = 0.3, 0.75
	const farthest, later, earlier = 3, 0.35, 0.12 // periods; a reflection comes ever earlier after the straight travel time
	nearest, traces := s.within(0.3, false), s.within(3, false)
	if len(traces) < 5 || spread(each(traces, straightTime)) < 2*s.period || median(each(nearest, straightTime)) > farthest*s.period {
		return nil
	}
	peak := median(each(nearest, func(t aligned) float64 { return s.firstPeak(t, strong) }))
	following := slices.DeleteFunc(slices.Clone(traces), func(t aligned) bool {
		late := s.firstPeak(t, strong) - peak
		return late > later*s.period || late < t.First-t.Straight-earlier*s.period
	})
	if float64(len(following)) < share*float64(len(traces)) {
		return nil
	}
	a := &Arrival{Peak: peak, TravelTime: stat.Mean(each(nearest, straightTime), nil), Rough: true}
	a.Source = s.sourceOf(s.within(1, false), peak)
	a.Certain = false
	return a
}
