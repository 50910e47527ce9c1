package signal

import "math"

// A Dispersion is the error of second-order time stepping, which does not depend on the
// medium and so can be undone outside the propagation (Stork 2013; Koene and others 2018,
// Geophysical Journal International 213). What the stepped wavefield does at the frequency g,
// the true one does at f = sin(π·g·Step)/(π·Step). The zero Dispersion corrects nothing.
type Dispersion struct {
	Step   float64 // s
	Origin float64 // the time that the two wavefields share, s
}

// TrueFrequency returns the true frequency of a stepped one, and the derivative of the one by the other.
func (d Dispersion) TrueFrequency(stepped float64) (f, slope float64) {
	if d.Step == 0 {
		return stepped, 1
	}
	sin, cos := math.Sincos(math.Pi * min(stepped*d.Step, 0.5))
	return sin / (math.Pi * d.Step), cos
}

// SteppedFrequency is the inverse of True. It is NaN for a frequency that the step cannot carry.
func (d Dispersion) SteppedFrequency(f float64) float64 {
	if d.Step == 0 {
		return f
	}
	return math.Asin(math.Pi*f*d.Step) / (math.Pi * d.Step)
}
