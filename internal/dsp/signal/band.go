package signal

import (
	"math"
	"math/cmplx"
)

// A Band is the frequency response of a filter for traces. It is a zero-phase low-pass, to which a
// band-pass, a time derivative and a half integral may be added.
type Band struct {
	// Limit is the highest frequency that passes. The low-pass rolls off from 0.85·Limit.
	Limit float64
	// Corners is nil, or holds the four corner frequencies of a band-pass, which rises from the
	// first to the second and falls from the third to the fourth.
	Corners []float64
	// NegativeDerivative applies −∂/∂t as well.
	NegativeDerivative bool
	// HalfIntegral applies (iω)^−½ as well. That is the 3D-to-2D correction, which gives the wave
	// of a point source the shape of a line source's.
	HalfIntegral bool
}

// Response returns the filter's complex gain at the frequency f.
func (b Band) Response(f float64) complex128 {
	gain := 1 - Ramp(f, 0.85*b.Limit, b.Limit)
	if c := b.Corners; c != nil {
		gain *= Ramp(f, c[0], c[1]) * (1 - Ramp(f, c[2], c[3]))
	}
	response := complex(gain, 0)
	iOmega := complex(0, 2*math.Pi*f)
	if b.NegativeDerivative {
		response *= -iOmega
	}
	if !b.HalfIntegral {
		return response
	}
	if f == 0 {
		return 0
	}
	return response / cmplx.Sqrt(iOmega)
}

// Ramp is a cosine (Hann) taper. It is 0 up to lo, rises as half a cosine, and is 1 from hi on.
func Ramp(x, lo, hi float64) float64 {
	switch {
	case x >= hi:
		return 1
	case x <= lo:
		return 0
	}
	return 0.5 - 0.5*math.Cos(math.Pi*(x-lo)/(hi-lo))
}
