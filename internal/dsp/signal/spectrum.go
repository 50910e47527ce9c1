package signal

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
)

// spectrum returns the wavelet's amplitude spectrum, from a transform long enough to resolve its notches.
func (w Wavelet) spectrum() (*fourier.FFT, []float64) {
	padded := make([]float64, fastLength(max(8*len(w.Samples), 4096)))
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

// band returns the mean frequency, weighted by power, and the highest that is as strong as the top of a Ricker's band.
// The mean stands for the dominant frequency, since a flat or notched spectrum has no useful peak.
func (w Wavelet) band() (dominant, top float64) {
	fft, amplitudes := w.spectrum()
	floor := slices.Max(amplitudes) * rickerTop * rickerTop * math.Exp(1-rickerTop*rickerTop)
	var power float64
	for k, a := range amplitudes {
		f := fft.Freq(k) / w.Axis.Interval
		if dominant, power = dominant+f*a*a, power+a*a; a >= floor {
			top = f
		}
	}
	return dominant / power, top
}

// MinimumPhase returns the wavelet with the same amplitude spectrum whose energy comes earliest, from time 0.
// Its log spectrum is that of the causal part of the cepstrum (Kolmogorov's factorisation).
func (w Wavelet) MinimumPhase() Wavelet {
	const white = 1e-3 // of the spectrum's peak: the log needs a floor, and a lower one delays the wavelet
	w = w.sampled()
	fft, amplitudes := w.spectrum()
	n, floor, c := fft.Len(), white*slices.Max(amplitudes), make([]complex128, len(amplitudes))
	for k, a := range amplitudes {
		c[k] = complex(math.Log(math.Hypot(a, floor))/float64(n), 0)
	}
	cepstrum := fft.Sequence(nil, c)
	for i := 1; i < n/2; i++ {
		cepstrum[i], cepstrum[n-i] = 2*cepstrum[i], 0
	}
	for k, v := range fft.Coefficients(c, cepstrum) {
		c[k] = cmplx.Rect(amplitudes[k]/float64(n), imag(v))
	}
	samples := make([]float32, 2*len(w.Samples))
	for i, v := range fft.Sequence(cepstrum, c)[:len(samples)] {
		samples[i] = float32(v)
	}
	causal := Sampled(Axis{0, w.Axis.Interval, len(samples)}, samples)
	causal.Name, causal.Frequency, causal.MaxFrequency, causal.Amplitude = w.Name, w.Frequency, w.MaxFrequency, w.Amplitude
	return causal
}

// Ormsby returns the zero-phase wavelet of height 1 at time 0 whose spectrum is a trapezoid with the corners f,
// of which only the middle two may be equal. Its tails fall as 1/t², so they are faded out once the steeper
// slope is resolved.
func Ormsby(f [4]float64) Wavelet {
	const mostPeriods = 50
	half, step := min(1.5/min(f[1]-f[0], f[3]-f[2]), mostPeriods/f[3]), 1/(8*f[3])
	n := int(half / step)
	a := Axis{-float64(n) * step, step, 2*n + 1}
	triangle := func(f, t float64) float64 { // its spectrum falls from 0 Hz to f
		if t == 0 {
			return f * f
		}
		return math.Pow(math.Sin(math.Pi*f*t)/(math.Pi*t), 2)
	}
	samples := make([]float32, a.Count)
	for i := range samples {
		t := float64(i-n) * step
		v := (triangle(f[3], t)-triangle(f[2], t))/(f[3]-f[2]) - (triangle(f[1], t)-triangle(f[0], t))/(f[1]-f[0])
		samples[i] = float32(v * Ramp(half-math.Abs(t), 0, half/2))
	}
	w := Sampled(a, samples)
	w.Delay, w.MaxFrequency, w.Amplitude = 0, f[3], 1
	return w
}
