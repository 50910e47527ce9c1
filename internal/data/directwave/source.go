package directwave

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// A Source is what the geometrical spreading and the phase of the direct wave say about its source.
type Source struct {
	// Line is set for a line source, as in 2D modelling. Every real source is a point.
	Line bool
	// Certain is set if the spreading and the phase both give the same answer. The next two fields
	// have a meaning only then.
	Certain bool
	// Reversed is set if the traces have the opposite polarity to the wavelet.
	Reversed bool
	// Ghosted is set if the reflection from the sea surface follows the direct wave closely, and nearly
	// cancels it.
	Ghosted bool
}

// outweighs reports whether s rests on better evidence than another. An uncertain point source is only
// the default, and so counts for less than an uncertain line source.
func (s Source) outweighs(other Source) bool { return s.Certain || s.Line && !other.Certain }

// classifySource tells a line source from a point source by the direct wave, which is at the lag peak.
//
//	source              amplitude at the distance r   phase relative to the wavelet
//	line                r^−0.5                        −45°, or a little less near the source
//	line, with ghost    r^−1.5                        +45°
//	point               r^−1                          0°
//	point, with ghost   r^−2                          +90°
//
// A gain changes the amplitudes, and a wrong wavelet changes the phase. So either one alone shows a
// line source only if it holds more exactly than it would in field data.
func (s search) classifySource(traces []alignedTrace, peak float64) Source {
	const (
		linePhase      = 40   // degrees
		phaseTolerance = 16   // degrees
		minCoherence   = 0.96 // the magnitude of the mean phasor
		synthetic      = 0.01 // the scatter of modelled data; that of field data is several per cent
	)
	lag := min(s.nearestLag(peak), s.lags.Count-2)
	power, scatter := fitSpreading(traces, lag)
	phase, coherence := s.phaseAt(traces, lag, peak)

	hasPower := func(want, tolerance float64) bool { return math.Abs(power-want) < tolerance }
	hasPhase := func(degrees float64) bool { // in either polarity
		return math.Abs(math.Remainder(phase-degrees, 180)) < phaseTolerance
	}
	certain := func(kind Source, degrees float64) Source {
		kind.Certain = true
		kind.Reversed = math.Abs(math.Remainder(phase-degrees, 360)) > 90
		return kind
	}
	// Refractions, and reflections from a shallow sea floor, can give a line source's wave any other
	// spreading and mean phase. They give themselves away by turning the phase from trace to trace.
	isolated := coherence > minCoherence

	switch {
	case hasPower(-0.45, 0.35) && hasPhase(-linePhase): // A velocity gradient slows the decay.
		return certain(Source{Line: true}, -linePhase)
	case isolated && hasPower(-1, 0.2) && hasPhase(0):
		return certain(Source{}, 0)
	case isolated && hasPower(-1.5, 0.2) && hasPhase(linePhase):
		return certain(Source{Line: true, Ghosted: true}, linePhase)
	case isolated && hasPower(-2, 0.3) && hasPhase(90):
		return certain(Source{Ghosted: true}, 90)
	case scatter < synthetic && hasPower(-0.5, 0.1) && !hasPhase(0): // modelled with another wavelet
		return Source{Line: true}
	case 1-coherence < synthetic && hasPhase(-linePhase): // modelled, and then gained
		return Source{Line: true}
	}
	return Source{}
}

// phaseAt returns the mean phase of the traces in degrees, interpolated to a time between the samples
// lag and lag + 1. The coherence is the magnitude of their mean phasor at lag.
func (s search) phaseAt(traces []alignedTrace, lag int, time float64) (degrees, coherence float64) {
	mean := meanPhasor(traces, lag)
	advance := cmplx.Phase(meanPhasor(traces, lag+1) / mean)
	fraction := (time - s.lags.Time(lag)) / s.lags.Interval
	return (cmplx.Phase(mean) + fraction*advance) * 180 / math.Pi, cmplx.Abs(mean)
}

// fitSpreading fits amplitude = strength · distance^power to the envelopes at a lag, by least squares
// on the logarithms. Each gather has a strength of its own. The scatter is the RMS misfit of the
// logarithm.
func fitSpreading(traces []alignedTrace, lag int) (power, scatter float64) {
	var x, y []float64 // the logarithms of distance and of amplitude
	gatherStart := 0
	for i, t := range traces {
		if t.Distance > 0 && t.values[lag] != 0 {
			x = append(x, math.Log(t.Distance))
			y = append(y, math.Log(cmplx.Abs(t.values[lag])))
		}
		if i == len(traces)-1 || traces[i+1].gather != t.gather {
			// Removing each gather's means removes its strength.
			subtractMean(x[gatherStart:])
			subtractMean(y[gatherStart:])
			gatherStart = len(x)
		}
	}
	_, power = stat.LinearRegression(x, y, nil, true)
	var sumOfSquares float64
	for i := range x {
		misfit := y[i] - power*x[i]
		sumOfSquares += misfit * misfit
	}
	return power, math.Sqrt(sumOfSquares / float64(len(x)))
}

func subtractMean(values []float64) { floats.AddConst(-stat.Mean(values, nil), values) }
