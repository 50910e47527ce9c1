package signal

import (
	"math"
	"math/cmplx"
)

// A Band is a zero-phase filter, with or without a time derivative and half an integral.
type Band struct {
	Limit              float64   // Hz; nothing above it passes, and everything below 0.85 of it does
	Corners            []float64 // Hz; an optional band-pass that rises from the first to the second and falls from the third to the fourth
	NegativeDerivative bool      // also apply −∂/∂t
	HalfIntegral       bool      // also apply (iω)^−½, which gives a point source's wave the shape of a line source's
}

// Response returns the filter's gain at frequency f.
func (b Band) Response(f float64) complex128 {
	gain := 1 - Ramp(f, 0.85*b.Limit, b.Limit)
	if c := b.Corners; c != nil {
		gain *= Ramp(f, c[0], c[1]) * (1 - Ramp(f, c[2], c[3]))
	}
	response, derivative := complex(gain, 0), complex(0, 2*math.Pi*f)
	if b.NegativeDerivative {
		response *= -derivative
	}
	switch {
	case !b.HalfIntegral:
		return response
	case f == 0:
		return 0
	}
	return response / cmplx.Sqrt(derivative)
}

// Ramp rises from 0 at lo to 1 at hi, as half a cosine.
func Ramp(x, lo, hi float64) float64 {
	switch {
	case x >= hi:
		return 1
	case x <= lo:
		return 0
	}
	return 0.5 - 0.5*math.Cos(math.Pi*(x-lo)/(hi-lo))
}

// cutTaper softens a cut through a trace, s.
const cutTaper = 0.04
