// Package signal holds wavelets, interpolators and the filters applied to traces.
package signal

import "math"

// A Ricker is the wavelet (1 − 2a)·exp(−a), with a = (π·Frequency·(t − Delay))².
type Ricker struct {
	Frequency float64 // of the spectrum's peak, Hz
	Delay     float64 // time of the waveform's peak, s
}

// At returns the wavelet at time t.
func (r Ricker) At(t float64) float64 {
	a := math.Pow(math.Pi*r.Frequency*(t-r.Delay), 2)
	return (1 - 2*a) * math.Exp(-a)
}

// Start returns the time before which the wavelet stays under 2·10⁻⁶.
func (r Ricker) Start() float64 { return r.Delay - 1.3/r.Frequency }
