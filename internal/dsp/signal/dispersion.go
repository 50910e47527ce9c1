package signal

import "math"

// A Dispersion describes time dispersion, the error of second-order time stepping. What the
// time-stepped wavefield does at the frequency g, the true wavefield does at
//
//	f = sin(π·g·Step) / (π·Step)
//
// This does not depend on the medium, so it can be undone outside the propagation, by warping the
// spectra of sources and traces (Stork 2013; Koene and others 2018, Geophysical Journal
// International 213). The zero Dispersion corrects nothing.
type Dispersion struct {
	// Step is the time step of the propagation.
	Step float64
	// Origin is the time at which the stepped and the true wavefield are in phase.
	Origin float64
}

// TrueFrequency returns the true frequency f for a frequency g of the stepped wavefield, and the
// derivative df/dg.
func (d Dispersion) TrueFrequency(g float64) (f, derivative float64) {
	if d.Step == 0 {
		return g, 1
	}
	sin, cos := math.Sincos(math.Pi * min(g*d.Step, 0.5))
	return sin / (math.Pi * d.Step), cos
}

// SteppedFrequency is the inverse of [Dispersion.TrueFrequency]. It returns NaN for a frequency
// above 1/(π·Step), which the time step cannot carry.
func (d Dispersion) SteppedFrequency(f float64) float64 {
	if d.Step == 0 {
		return f
	}
	return math.Asin(math.Pi*f*d.Step) / (math.Pi * d.Step)
}
