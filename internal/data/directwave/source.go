package directwave

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/stat"
)

// A Source is what the fading and the phase of the direct wave say of its source.
type Source struct {
	Line     bool // as in 2D modelling; every real source is a point
	Certain  bool // its fading and its phase both say so
	Reversed bool // if Certain: the traces hold the wavelet upside down
	Ghosted  bool // if Certain: its reflection from the sea surface follows it closely, and nearly cancels it
}

// outweighs reports whether s rests on better evidence than another. A point source is only the default.
func (s Source) outweighs(other Source) bool { return s.Certain || s.Line && !other.Certain }

// sourceOf tells a line source from a point source by the direct wave, which peaks at that time.
//
//	source                 fades with the distance r as   phase against the wavelet
//	line                   r^−0.5                         −45°, or a little less near the source
//	line, and its ghost    r^−1.5                         +45°
//	point                  r^−1                           0°
//	point, and its ghost   r^−2                           +90°
//
// A gain changes the first, and a wrong wavelet the second. So one of the two alone shows
// a line source only if it holds more exactly than it would in a real record.
func (s search) sourceOf(traces []aligned, peak float64) Source {
	const (
		linePhase  = 40   // degrees
		phaseError = 16   // degrees
		coherent   = 0.96 // the length of the mean of the traces' unit phasors
		exact      = 0.01 // the scatter of a modelled wave; that of a real one is some per cent
	)
	lag := min(s.index(peak), s.lags.Count-2)
	power, scatter := decay(traces, lag)
	mean, between := meanPhasor(traces, lag), (peak-s.lags.Time(lag))/s.lags.Interval
	phase := (cmplx.Phase(mean) + between*cmplx.Phase(meanPhasor(traces, lag+1)/mean)) * 180 / math.Pi
	fades := func(as, within float64) bool { return math.Abs(power-as) < within }
	turned := func(degrees float64) bool { return math.Abs(math.Remainder(phase-degrees, 180)) < phaseError } // in either polarity
	certain := func(kind Source, degrees float64) Source {
		kind.Certain, kind.Reversed = true, math.Abs(math.Remainder(phase-degrees, 360)) > 90
		return kind
	}
	// Reflections from a shallow sea floor, and refractions, can give the wave of a line source any other fading and mean phase.
	// They also turn its phase from trace to trace.
	alone := cmplx.Abs(mean) > coherent
	switch {
	case fades(-0.45, 0.35) && turned(-linePhase): // a speed that rises with depth makes it fade more slowly
		return certain(Source{Line: true}, -linePhase)
	case alone && fades(-1, 0.2) && turned(0):
		return certain(Source{}, 0)
	case alone && fades(-1.5, 0.2) && turned(linePhase):
		return certain(Source{Line: true, Ghosted: true}, linePhase)
	case alone && fades(-2, 0.3) && turned(90):
		return certain(Source{Ghosted: true}, 90)
	case scatter < exact && fades(-0.5, 0.1) && !turned(0), // of another wavelet
		1-cmplx.Abs(mean) < exact && turned(-linePhase): // gained
		return Source{Line: true}
	}
	return Source{}
}

// decay fits amplitude ∝ distance^power, with a strength for each gather. scatter is the RMS misfit of the logarithm.
func decay(traces []aligned, lag int) (power, scatter float64) {
	var x, y []float64
	for first := 0; first < len(traces); {
		begin := len(x)
		for gather := traces[first].gather; first < len(traces) && traces[first].gather == gather; first++ {
			if t := traces[first]; t.Distance > 0 && t.values[lag] != 0 {
				x, y = append(x, math.Log(t.Distance)), append(y, math.Log(cmplx.Abs(t.values[lag])))
			}
		}
		meanX, meanY := stat.Mean(x[begin:], nil), stat.Mean(y[begin:], nil)
		for i := begin; i < len(x); i++ {
			x[i], y[i] = x[i]-meanX, y[i]-meanY
		}
	}
	_, power = stat.LinearRegression(x, y, nil, true)
	for i := range x {
		scatter += (y[i] - power*x[i]) * (y[i] - power*x[i])
	}
	return power, math.Sqrt(scatter / float64(len(x)))
}
