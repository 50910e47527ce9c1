package directwave

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/stat"
)

// linedUp returns the earliest event that all the traces hold at one time, or nil if there is none.
func (s search) linedUp(traces []aligned) *Arrival {
	const fewest, drift = 5, 0.25
	if len(traces) < fewest {
		return nil
	}
	// A short spread cannot tell one moveout from another, but for one down a well, along which reflections move out fast.
	times, depths := each(traces, straightTime), each(traces, func(t aligned) float64 { return t.Depth })
	speed := traces[0].Distance / traces[0].Straight
	if max(spread(times), spread(depths)/speed) < s.period {
		return nil
	}
	envelope, semblance := stack(traces)
	lag, found := earliestEvent(envelope, semblance)
	if !found {
		return nil
	}
	// Far out, a shallow reflection nearly lines up too. Its phase drifts along the spread, and would go on drifting to the source.
	mean, travel := meanPhasor(traces, lag), stat.Mean(times, nil)
	phases := each(traces, func(t aligned) float64 { return cmplx.Phase(t.values[lag] / mean) })
	if _, slope := stat.LinearRegression(times, phases, nil, false); spread(times) >= s.period && slope*travel > 2*math.Pi*drift {
		return nil
	}
	peak := s.top(lag, envelope[lag-1], envelope[lag], envelope[lag+1])
	return &Arrival{Peak: peak, TravelTime: travel, Source: s.sourceOf(traces, peak)}
}

// meanPhasor returns the mean of the traces' values at a lag, each scaled to a magnitude of 1.
func meanPhasor(traces []aligned, lag int) (mean complex128) {
	for _, t := range traces {
		mean += cmplx.Rect(1/float64(len(traces)), cmplx.Phase(t.values[lag]))
	}
	return mean
}

// stack returns the envelope of the mean of the traces, each scaled to 1, and their semblance, which is 1 where all are equal.
func stack(traces []aligned) (envelope, semblance []float64) {
	n := float64(len(traces))
	for lag := range traces[0].values {
		var sum complex128
		var energy float64
		for _, t := range traces {
			v := t.values[lag] / complex(t.loudest, 0)
			sum, energy = sum+v, energy+real(v)*real(v)+imag(v)*imag(v)
		}
		mean := cmplx.Abs(sum) / n
		envelope, semblance = append(envelope, mean), append(semblance, mean*mean/(energy/n))
	}
	return envelope, semblance
}

// earliestEvent returns the first peak of the envelope on which the traces agree, and which is no side lobe of a later one.
func earliestEvent(envelope, semblance []float64) (lag int, found bool) {
	const (
		agreement = 0.6
		faintest  = 0.01 // of each trace's loudest event; its ghost nearly cancels a streamer's direct wave
		sideLobe  = 0.3
	)
	var peaks []int
	strongest := 0.0
	for i := 1; i < len(envelope)-1; i++ {
		if e := envelope[i]; e > envelope[i-1] && e >= envelope[i+1] && e > faintest && semblance[i] > agreement {
			peaks, strongest = append(peaks, i), max(strongest, e)
		}
	}
	for _, i := range peaks {
		if envelope[i] > sideLobe*strongest {
			return i, true
		}
	}
	return 0, false
}
