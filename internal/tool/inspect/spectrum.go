package inspect

import (
	"math"
	"math/bits"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/dsp/window"
	"gonum.org/v1/gonum/floats"
)

// A Spectrum is the mean power spectrum of some traces, each scaled to the same energy. Frequencies are hertz.
type Spectrum struct {
	Peak float64 `json:"peak"`
	Low  float64 `json:"low"` // the band within 20 dB of the peak
	High float64 `json:"high"`
	// Ricker is the peak frequency of the Ricker wavelet with the same median frequency of power.
	// Notches, hum and swell move it less than they move Peak.
	Ricker float64 `json:"ricker"`
	Swell  bool    `json:"-"` // swell noise holds a tenth of the energy or more, and was left out of that fit

	Step      float64   `json:"-"`
	Amplitude []float64 `json:"-"` // at multiples of Step; 1 at the peak
}

// NewSpectrum measures traces sampled at one interval in seconds. It returns nil if all are constant or not finite.
func NewSpectrum(traces [][]float32, interval float64) *Spectrum {
	const shortest = 4
	if len(traces) == 0 || len(traces[0]) < shortest || !(interval > 0) {
		return nil
	}
	n := 2 << bits.Len(uint(len(traces[0])))
	fft, padded, power := fourier.NewFFT(n), make([]float64, n), make([]float64, n/2+1)
	for _, trace := range traces {
		clear(padded)
		x := padded[:min(len(trace), n)]
		for i := range x {
			x[i] = float64(trace[i])
		}
		floats.AddConst(-floats.Sum(x)/float64(len(x)), x)
		if norm := floats.Norm(window.Tukey{Alpha: 0.05}.Transform(x), 2); norm > 0 && !math.IsInf(norm, 0) {
			for k, c := range fft.Coefficients(nil, padded) {
				power[k] += math.Pow(cmplx.Abs(c)/norm, 2)
			}
		}
	}
	peak := floats.MaxIdx(power)
	if power[peak] == 0 {
		return nil
	}
	s := &Spectrum{Step: 1 / (float64(n) * interval), Amplitude: make([]float64, len(power))}
	var band Range
	for k, p := range power {
		if s.Amplitude[k] = math.Sqrt(p / power[peak]); s.Amplitude[k] >= 0.1 {
			band.Include(float64(k) * s.Step)
		}
	}
	// A Ricker's power goes as f⁴·exp(−2f²/fp²), so 4f²/fp² is χ² with five degrees of freedom, whose median is 4.351.
	const medianOverPeak = 1.043
	running := withoutLines(power, n/len(traces[0]))
	floats.CumSum(running, running)
	median, _ := slices.BinarySearch(running, running[n/2]/2)
	s.Peak, s.Low, s.High, s.Ricker = float64(peak)*s.Step, band.Min, band.Max, float64(median)*s.Step/medianOverPeak
	return s
}

// withoutLines returns a power spectrum without the narrow peaks of hum and swell, given the bins that one of them spans on each side.
// Each bin is held to twice the median of those around it, which leaves a smooth spectrum as it is.
func withoutLines(power []float64, width int) []float64 {
	const widths = 6
	clipped, reach := make([]float64, len(power)), widths*width
	for k, p := range power {
		around := slices.Sorted(slices.Values(power[max(k-reach, 0):min(k+reach+1, len(power))]))
		clipped[k] = min(p, 2*around[len(around)/2])
	}
	return clipped
}
