package inspect

import (
	"math"
	"math/bits"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/dsp/window"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// A Spectrum describes the mean power spectrum of some traces, each scaled to the same energy.
// Frequencies are in hertz.
type Spectrum struct {
	// Peak is the frequency of the greatest power.
	Peak float64 `json:"peak"`
	// Low and High bound the frequencies whose power is within 20 dB of the peak.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// Ricker is the peak frequency of the Ricker wavelet whose power has the same median frequency.
	// Ghost notches, mains hum and swell noise move it less than they move Peak.
	Ricker float64 `json:"ricker"`
	// Swell is true if swell noise holds over a tenth of the energy, and was left out of Ricker.
	Swell bool `json:"-"`

	// Amplitude[k] is the amplitude at the frequency k·Step, relative to the peak.
	Step      float64   `json:"-"`
	Amplitude []float64 `json:"-"`
}

// NewSpectrum measures traces that share one sample interval, in seconds. It returns nil if every
// trace is constant or has samples that are not finite.
func NewSpectrum(traces [][]float32, interval float64) *Spectrum {
	const minSamples = 4
	if len(traces) == 0 || len(traces[0]) < minSamples || !(interval > 0) {
		return nil
	}
	samples := len(traces[0])
	n := 2 << bits.Len(uint(samples)) // The FFT is more than twice as long as a trace.
	power := sumPower(traces, n)
	peak := floats.MaxIdx(power)
	if power[peak] == 0 {
		return nil
	}
	s := &Spectrum{Step: 1 / (float64(n) * interval), Amplitude: make([]float64, len(power))}
	s.Peak = float64(peak) * s.Step

	const minus20dB = 0.1
	var band Range
	for k, p := range power {
		s.Amplitude[k] = math.Sqrt(p / power[peak])
		if s.Amplitude[k] >= minus20dB {
			band.Include(float64(k) * s.Step)
		}
	}
	s.Low, s.High = band.Min, band.Max

	// The power of a Ricker wavelet of peak frequency fp is proportional to f⁴·exp(−2f²/fp²). So
	// 4f²/fp² follows a χ² distribution with five degrees of freedom, whose median is 4.351, and the
	// median frequency is √(4.351/4)·fp.
	const medianOverPeak = 1.043
	cumulative := clipSpectralLines(power, n/samples)
	floats.CumSum(cumulative, cumulative)
	medianBin, _ := slices.BinarySearch(cumulative, cumulative[n/2]/2)
	s.Ricker = float64(medianBin) * s.Step / medianOverPeak
	return s
}

// sumPower adds up the power spectra of the traces, from FFTs of length n. Each trace first has its
// mean removed, its ends tapered and its energy scaled to 1.
func sumPower(traces [][]float32, n int) []float64 {
	fft := fourier.NewFFT(n)
	padded := make([]float64, n)
	power := make([]float64, n/2+1)
	for _, trace := range traces {
		clear(padded)
		x := padded[:min(len(trace), n)]
		for i := range x {
			x[i] = float64(trace[i])
		}
		floats.AddConst(-stat.Mean(x, nil), x)
		window.Tukey{Alpha: 0.05}.Transform(x)
		norm := floats.Norm(x, 2)
		if !(norm > 0) || math.IsInf(norm, 0) {
			continue
		}
		for k, c := range fft.Coefficients(nil, padded) {
			power[k] += math.Pow(cmplx.Abs(c)/norm, 2)
		}
	}
	return power
}

// clipSpectralLines returns a power spectrum without the narrow peaks of mains hum and swell. One
// such peak spans halfWidth bins on each side. Each bin is limited to twice the median of the bins
// around it, which leaves a smooth spectrum unchanged.
func clipSpectralLines(power []float64, halfWidth int) []float64 {
	// At the ends of the spectrum a window can have two middle values. This quantile takes the greater.
	const upperMedian = 0.5 + 1e-9
	radius := 6 * halfWidth
	clipped := make([]float64, len(power))
	for k, p := range power {
		around := slices.Sorted(slices.Values(power[max(k-radius, 0):min(k+radius+1, len(power))]))
		clipped[k] = min(p, 2*stat.Quantile(upperMedian, stat.Empirical, around, nil))
	}
	return clipped
}
