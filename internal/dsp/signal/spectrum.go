package signal

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
)

// spectrum returns the amplitude spectrum of a sampled wavelet, and the transform that gave it.
// The wavelet is padded enough to resolve its notches.
func (w Wavelet) spectrum() (*fourier.FFT, []float64) {
	padded := make([]float64, fftLength(max(8*len(w.Samples), 4096)))
	for i, v := range w.Samples {
		padded[i] = float64(v)
	}
	fft := fourier.NewFFT(len(padded))
	amplitudes := make([]float64, len(padded)/2+1)
	for k, c := range fft.Coefficients(nil, padded) {
		amplitudes[k] = cmplx.Abs(c)
	}
	return fft, amplitudes
}

// AmplitudeSpectrum returns the magnitude of the Fourier transform of the wavelet, as it was before
// it was normalised, as a function of frequency.
func (w Wavelet) AmplitudeSpectrum() func(f float64) float64 {
	w = w.withSamples()
	fft, amplitudes := w.spectrum()
	return func(f float64) float64 {
		whole, part := math.Modf(f * w.Axis.Interval * float64(fft.Len()))
		if whole+1 >= float64(len(amplitudes)) {
			return 0
		}
		k := int(whole)
		return w.Amplitude * w.Axis.Interval * ((1-part)*amplitudes[k] + part*amplitudes[k+1])
	}
}

// frequencies returns the dominant and the highest frequency of a sampled wavelet.
//
// The dominant one is the centroid of the power spectrum, since a flat or notched spectrum has no
// useful peak. The highest is the last at which the spectrum, relative to its peak, is as strong as
// a Ricker's is at its own highest frequency.
func (w Wavelet) frequencies() (dominant, highest float64) {
	const x = rickerBandwidth
	fft, amplitudes := w.spectrum()
	threshold := slices.Max(amplitudes) * x * x * math.Exp(1-x*x)
	var moment, power float64
	for k, a := range amplitudes {
		f := fft.Freq(k) / w.Axis.Interval
		moment += f * a * a
		power += a * a
		if a >= threshold {
			highest = f
		}
	}
	return moment / power, highest
}

// MinimumPhase returns the minimum-phase wavelet that has the same amplitude spectrum and starts at
// time 0. It uses Kolmogorov's spectral factorisation: the phase is that of the causal part of the
// cepstrum.
func (w Wavelet) MinimumPhase() Wavelet {
	// The logarithm needs a floor, as a fraction of the spectrum's peak. A lower one would delay
	// the wavelet.
	const whiteNoise = 1e-3
	w = w.withSamples()
	fft, amplitudes := w.spectrum()
	n := fft.Len()
	floor := whiteNoise * slices.Max(amplitudes)
	c := make([]complex128, len(amplitudes))
	for k, a := range amplitudes {
		c[k] = complex(math.Log(math.Hypot(a, floor))/float64(n), 0)
	}
	cepstrum := fft.Sequence(nil, c)
	for i := 1; i < n/2; i++ {
		cepstrum[i] *= 2
		cepstrum[n-i] = 0
	}
	for k, logSpectrum := range fft.Coefficients(c, cepstrum) {
		c[k] = cmplx.Rect(amplitudes[k]/float64(n), imag(logSpectrum))
	}
	samples := make([]float32, 2*len(w.Samples))
	for i, v := range fft.Sequence(cepstrum, c)[:len(samples)] {
		samples[i] = float32(v)
	}
	causal := Sampled(Axis{Interval: w.Axis.Interval, Count: len(samples)}, samples)
	causal.Name = w.Name
	causal.Frequency, causal.MaxFrequency = w.Frequency, w.MaxFrequency
	causal.Amplitude = w.Amplitude
	return causal
}
