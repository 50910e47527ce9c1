package signal

import "math"

// A Ricker is the wavelet (1 − 2a)·exp(−a), with a = (π·Frequency·(t − Delay))².
type Ricker struct {
	// Frequency is the peak frequency, at which the amplitude spectrum is greatest.
	Frequency float64
	// Delay is the time of the central peak.
	Delay float64
}

// rickerBandwidth is the highest frequency of a Ricker, as a multiple of its peak frequency. The
// amplitude spectrum has fallen to 3% of its peak there.
const rickerBandwidth = 2.5

// At returns the value of the wavelet at time t.
func (r Ricker) At(t float64) float64 {
	x := math.Pi * r.Frequency * (t - r.Delay)
	return (1 - 2*x*x) * math.Exp(-x*x)
}

// Dispersed returns the value at time t of the wavelet with time dispersion added. As a source, that
// makes a time-stepped wavefield do what the wavelet itself makes the true one do. The origin of d
// must be r.Delay.
//
// It sums the cosine transform of the Ricker's analytic spectrum, taken at the true frequencies.
func (r Ricker) Dispersed(d Dispersion, t float64) float64 {
	const (
		maxPeriods = 3  // Farther than this from its peak, the wavelet is negligible.
		terms      = 60 // They cover the frequencies up to five times the peak frequency.
	)
	if d.Step == 0 || math.Abs(t-r.Delay)*r.Frequency > maxPeriods {
		return r.At(t)
	}
	dg := 5 * r.Frequency / terms
	var sum float64
	for k := 1.0; k <= terms && k*dg*d.Step < 0.5; k++ {
		f, _ := d.TrueFrequency(k * dg)
		x := f / r.Frequency
		amplitude := 4 / math.SqrtPi * x * x / r.Frequency * math.Exp(-x*x)
		sum += amplitude * math.Cos(2*math.Pi*k*dg*(t-r.Delay)) * dg
	}
	return sum
}

// Start returns the time before which the magnitude of the wavelet stays under 2·10⁻⁶.
func (r Ricker) Start() float64 { return r.Delay - 1.3/r.Frequency }

// Wavelet returns the Ricker as a [Wavelet].
func (r Ricker) Wavelet() Wavelet {
	return Wavelet{
		Frequency:    r.Frequency,
		MaxFrequency: rickerBandwidth * r.Frequency,
		Delay:        r.Delay,
		Amplitude:    1,
	}
}
