package signal

import "math"

// A Ricker is the wavelet (1 − 2a)·exp(−a), with a = (π·Frequency·(t − Delay))².
type Ricker struct {
	Frequency float64 // of the spectrum's peak, Hz
	Delay     float64 // time of the waveform's peak, s
}

// At returns the wavelet at time t.
func (r Ricker) At(t float64) float64 {
	x := math.Pi * r.Frequency * (t - r.Delay)
	return (1 - 2*x*x) * math.Exp(-x*x)
}

// Stepped returns, at time t, the source that makes a stepped wavefield do what the
// wavelet makes the true one do. The dispersion's origin must be the wavelet's peak.
func (r Ricker) Stepped(d Dispersion, t float64) (sum float64) {
	const reach, lines = 3, 60 // periods from the peak; frequencies, up to five times the peak's
	if d.Step == 0 || math.Abs(t-r.Delay)*r.Frequency > reach {
		return r.At(t)
	}
	dg := 5 * r.Frequency / lines
	for k := 1.0; k <= lines && k*dg*d.Step < 0.5; k++ {
		f, _ := d.TrueFrequency(k * dg)
		x := f / r.Frequency
		sum += 4 / math.SqrtPi * x * x / r.Frequency * math.Exp(-x*x) * math.Cos(2*math.Pi*k*dg*(t-r.Delay)) * dg
	}
	return sum
}

// Start returns the time before which the wavelet stays under 2·10⁻⁶.
func (r Ricker) Start() float64 { return r.Delay - 1.3/r.Frequency }
