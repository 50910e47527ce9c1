package directwave

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/stat"
)

// pickBySemblance picks the earliest event that is flat across some aligned traces. It returns nil if
// there is none.
func (s search) pickBySemblance(traces []alignedTrace) *Arrival {
	const minTraces = 5
	if len(traces) < minTraces {
		return nil
	}
	// A spread shorter than a period cannot tell one moveout from another. In a well the range of depths
	// counts too, since reflections move out quickly along it.
	times := travelTimes(traces)
	depths := collect(traces, func(t alignedTrace) float64 { return t.Depth })
	velocity := traces[0].Distance / traces[0].Straight
	if max(span(times), span(depths)/velocity) < s.period {
		return nil
	}

	envelope, semblance := stack(traces)
	lag, found := earliestEvent(envelope, semblance)
	if !found || s.phaseDrifts(traces, lag) {
		return nil
	}
	peak := s.interpolatePeak(lag, envelope[lag-1], envelope[lag], envelope[lag+1])
	return &Arrival{Peak: peak, TravelTime: stat.Mean(times, nil), Source: s.classifySource(traces, peak)}
}

// phaseDrifts reports whether the event at a lag is a shallow reflection, which is nearly flat too at
// long offsets. Its phase drifts along the spread, and that drift, extrapolated back to the source,
// comes to more than a quarter of a cycle.
func (s search) phaseDrifts(traces []alignedTrace, lag int) bool {
	const maxDrift = 0.25 // cycles
	times := travelTimes(traces)
	mean := meanPhasor(traces, lag)
	phases := collect(traces, func(t alignedTrace) float64 { return cmplx.Phase(t.values[lag] / mean) })
	_, slope := stat.LinearRegression(times, phases, nil, false)
	return span(times) >= s.period && slope*stat.Mean(times, nil) > 2*math.Pi*maxDrift
}

// meanPhasor returns the mean of the traces' values at a lag, each scaled to a magnitude of 1.
// The magnitude of that mean is 1 only if all the traces have the same phase.
func meanPhasor(traces []alignedTrace, lag int) complex128 {
	var mean complex128
	for _, t := range traces {
		mean += cmplx.Rect(1/float64(len(traces)), cmplx.Phase(t.values[lag]))
	}
	return mean
}

// stack returns, for each lag, the envelope of the mean of the n traces and their semblance
// (Neidell and Taner 1971). With each trace v scaled to a largest envelope of 1, these are
//
//	envelope  = |Σ v| / n
//	semblance = |Σ v|² / (n Σ |v|²)
//
// The semblance is 1 where all the traces are equal.
func stack(traces []alignedTrace) (envelope, semblance []float64) {
	n := float64(len(traces))
	for lag := range traces[0].values {
		var sum complex128
		var energy float64
		for _, t := range traces {
			v := t.values[lag] / complex(t.maxEnvelope, 0)
			sum += v
			energy = energy + real(v)*real(v) + imag(v)*imag(v)
		}
		mean := cmplx.Abs(sum) / n
		envelope = append(envelope, mean)
		semblance = append(semblance, mean*mean/(energy/n))
	}
	return envelope, semblance
}

// earliestEvent returns the first peak of the envelope that has a high semblance, and is too strong to
// be a side lobe of another such peak.
func earliestEvent(envelope, semblance []float64) (lag int, found bool) {
	const (
		minSemblance = 0.6
		// minEnvelope is low, because the ghost nearly cancels the direct wave on a streamer.
		minEnvelope = 0.01
		// maxSideLobe is a fraction of the strongest peak.
		maxSideLobe = 0.3
	)
	var peaks []int
	strongest := 0.0
	for i := 1; i < len(envelope)-1; i++ {
		e := envelope[i]
		isPeak := e > envelope[i-1] && e >= envelope[i+1]
		if isPeak && e > minEnvelope && semblance[i] > minSemblance {
			peaks = append(peaks, i)
			strongest = max(strongest, e)
		}
	}
	for _, i := range peaks {
		if envelope[i] > maxSideLobe*strongest {
			return i, true
		}
	}
	return 0, false
}
