package signal

import (
	"cmp"
	"math"
	"math/cmplx"
)

// A Band is the frequency response of a filter for traces. It is a zero-phase low-pass, to which a
// band-pass, a time derivative and time integrals may be added.
type Band struct {
	// Limit is the highest frequency that passes.
	Limit float64
	// RollOff is the share of the band, at its top, over which the low-pass falls to zero. If it is 0,
	// the share is 15%.
	RollOff float64
	// Corners is nil, or holds the four corner frequencies of a band-pass, which rises from the
	// first to the second and falls from the third to the fourth.
	Corners []float64
	// SharedHighCut applies only the square root of that fall. The source wavelet then gets the other
	// square root, so that the image has the fall once. See [Wavelet.CutShort].
	SharedHighCut bool
	// Gain multiplies the response, unless it is 0.
	Gain float64
	// NegativeDerivative applies −∂/∂t as well.
	NegativeDerivative bool
	// DoubleIntegral is applied as well.
	DoubleIntegral DoubleIntegral
	// HalfIntegral applies (iω)^−½ as well. That is the 3D-to-2D correction, which gives the wave
	// of a point source the shape of a line source's.
	HalfIntegral bool
}

// Response returns the filter's complex gain at the frequency f.
func (b Band) Response(f float64) complex128 {
	response := complex(cmp.Or(b.Gain, 1)*b.lowPass(f)*b.bandPass(f)*b.DoubleIntegral.gain(f), 0)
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

// defaultRollOff is the Band.RollOff for a wavelet that has little energy near the limit.
const defaultRollOff = 0.15

// lowPass returns the gain of the low-pass at the frequency f.
func (b Band) lowPass(f float64) float64 {
	return 1 - Ramp(f, (1-cmp.Or(b.RollOff, defaultRollOff))*b.Limit, b.Limit)
}

// bandPass returns the gain of the band-pass at the frequency f.
func (b Band) bandPass(f float64) float64 {
	c := b.Corners
	if c == nil {
		return 1
	}
	highCut := 1 - Ramp(f, c[2], c[3])
	if b.SharedHighCut {
		highCut = math.Sqrt(highCut)
	}
	return Ramp(f, c[0], c[1]) * highCut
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
