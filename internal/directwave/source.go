package directwave

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/stat"
)

// sourceKind tells a line source from a point source by the direct wave, which is at that lag.
//
//	source                 fades with the distance r as   phase against the wavelet
//	line                   r^−0.5                         −45°
//	line, and its ghost    r^−1.5                         +45°
//	point                  r^−1                           0°
//	point, and its ghost   r^−2                           +90°
//
// A gain changes the first, and a wrong wavelet the second. So it takes a source for a line only if it fades like one,
// and either has that phase too or fits the power of r more closely than a real record would.
func sourceKind(traces []aligned, lag int) (line, certain bool) {
	const (
		linePhase  = 42   // degrees; a few wavelengths from the source it is a little under 45°
		phaseError = 15   // degrees
		exact      = 0.01 // the scatter of a modelled wave; that of a real one is some per cent
	)
	power, scatter := decay(traces, lag)
	var sum complex128
	for _, t := range traces {
		sum += t.values[lag] / complex(t.loudest, 0)
	}
	fades := func(as, within float64) bool { return math.Abs(power-as) < within }
	turned := func(degrees float64) bool { // in either polarity
		return math.Abs(math.Remainder(cmplx.Phase(sum)*180/math.Pi-degrees, 180)) < phaseError
	}
	modelled := scatter < exact
	switch {
	case fades(-0.45, 0.35) && turned(-linePhase): // a speed that rises with depth makes it fade more slowly
		return true, true
	case modelled && fades(-0.5, 0.1), modelled && fades(-1.5, 0.1) && turned(linePhase):
		return true, false
	}
	return false, fades(-1, 0.2) && turned(0)
}

// decay fits amplitude ∝ distance^power, with a strength for each gather. scatter is the RMS misfit of the logarithm.
func decay(traces []aligned, lag int) (power, scatter float64) {
	var x, y []float64
	for first := 0; first < len(traces); {
		begin := len(x)
		for gather := traces[first].gather; first < len(traces) && traces[first].gather == gather; first++ {
			if t := traces[first]; t.Distance > 0 {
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
