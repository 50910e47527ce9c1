package inspect

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"rtm.example/rtm/internal/dsp/signal"
)

// swellCorner is the frequency in hertz that separates swell noise from the signal.
const swellCorner = 3.5

// refitAboveSwell fits the Ricker wavelet again without the low frequencies, if they hold swell
// noise. The sample interval is in seconds.
//
// A wavelet of a few hertz also has its energy at those frequencies. But its arrivals are brief,
// whereas swell lasts for the whole record. So the low frequencies count as swell only if they are
// steadier than the rest, which is to say that their kurtosis is lower.
func (s *Spectrum) refitAboveSwell(traces [][]float32, interval float64) {
	const minShare = 0.1 // Swell with a smaller share of the energy hardly moves the fit.
	var highPassed [][]float32
	var lowShareSum, kurtosisGapSum float64
	for _, trace := range traces {
		high := convert[float64](trace)
		floats.AddConst(-stat.Mean(high, nil), high)
		energy := floats.Dot(high, high)
		low := signal.LowFrequencyPart(high, interval, swellCorner)
		floats.Sub(high, low)
		kurtosisGap := stat.ExKurtosis(high, nil) - stat.ExKurtosis(low, nil)
		if math.IsNaN(kurtosisGap) { // The trace is constant, or not finite.
			continue
		}
		lowShareSum += floats.Dot(low, low) / energy
		kurtosisGapSum += kurtosisGap
		highPassed = append(highPassed, convert[float32](high))
	}
	if lowShareSum <= minShare*float64(len(highPassed)) || kurtosisGapSum <= 0 {
		return
	}
	above := NewSpectrum(highPassed, interval)
	if above != nil && above.Ricker > 2*swellCorner {
		s.Ricker = above.Ricker
		s.Swell = true
	}
}

// convert copies samples to another precision.
func convert[To, From float32 | float64](samples []From) []To {
	converted := make([]To, len(samples))
	for i, v := range samples {
		converted[i] = To(v)
	}
	return converted
}
