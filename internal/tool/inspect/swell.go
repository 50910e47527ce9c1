package inspect

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"rtm.example/rtm/internal/dsp/signal"
)

// swellCorner is the frequency, in hertz, that parts the swell from the signal.
const swellCorner = 3.5

// refitAboveSwell fits the Ricker wavelet again without the low frequencies, if they hold swell noise.
//
// A wavelet of a few hertz has its energy there too. Its arrivals are brief, whereas swell lasts for the whole record.
// So the low frequencies count as swell only if they are steadier than the rest, which is to say that their kurtosis is lower.
func (s *Spectrum) refitAboveSwell(traces [][]float32, interval float64) {
	const leastShare = 0.1 // of the energy; less hardly moves the fit
	var fastParts [][]float32
	var slowShare, excessKurtosis float64 // sums over the traces
	for _, trace := range traces {
		fast := make([]float64, len(trace))
		for i, v := range trace {
			fast[i] = float64(v)
		}
		floats.AddConst(-stat.Mean(fast, nil), fast)
		slow := signal.LowFrequencyPart(fast, interval, swellCorner)
		energy := floats.Dot(fast, fast)
		floats.Sub(fast, slow)
		excess := stat.ExKurtosis(fast, nil) - stat.ExKurtosis(slow, nil)
		if math.IsNaN(excess) { // the trace is constant, or not finite
			continue
		}
		slowShare += floats.Dot(slow, slow) / energy
		excessKurtosis += excess
		fastPart := make([]float32, len(fast))
		for i, v := range fast {
			fastPart[i] = float32(v)
		}
		fastParts = append(fastParts, fastPart)
	}
	if slowShare <= leastShare*float64(len(fastParts)) || excessKurtosis <= 0 {
		return
	}
	if above := NewSpectrum(fastParts, interval); above != nil && above.Ricker > 2*swellCorner {
		s.Ricker, s.Swell = above.Ricker, true
	}
}
