package signal

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/dsp/fourier"
)

// A Band is a zero-phase filter, with or without a time derivative.
type Band struct {
	Limit    float64   // Hz; nothing above it passes, and everything below 0.85 of it does
	Corners  []float64 // Hz; an optional band-pass that rises from the first to the second and falls from the third to the fourth
	Backward bool      // also apply −∂/∂t
}

// Response returns the filter's gain at frequency f.
func (b Band) Response(f float64) complex128 {
	gain := 1 - Ramp(f, 0.85*b.Limit, b.Limit)
	if c := b.Corners; c != nil {
		gain *= Ramp(f, c[0], c[1]) * (1 - Ramp(f, c[2], c[3]))
	}
	if b.Backward {
		return complex(0, -2*math.Pi*f*gain)
	}
	return complex(gain, 0)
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

// A Filter applies a band to traces on one time axis and resamples them to
// another. It is not safe for concurrent use.
type Filter struct {
	From             Axis
	forward, inverse *fourier.FFT
	lead             int // zeros before the trace, which hold the filter's precursor
	response         []complex128
	in, out          []complex128
	padded, smooth   []float64
	series           []float32
	resampler        Resampler
}

// NewFilter prepares the transforms. The inverse one has at least four samples
// in the shortest period that is left, which is what Sinc needs.
func NewFilter(b Band, from, to Axis) *Filter {
	const ringing = 10 // periods of the limit
	lead := min(int(ringing/b.Limit/from.Interval)+Half, from.Count+2*Half)
	n := powerOfTwo(from.Count + 2*lead)
	period := float64(n) * from.Interval
	m := powerOfTwo(int(4*min(b.Limit, 0.5/from.Interval)*period) + 1)
	f := &Filter{
		From: from, forward: fourier.NewFFT(n), inverse: fourier.NewFFT(m), lead: lead,
		response: make([]complex128, min(n, m)/2), in: make([]complex128, n/2+1), out: make([]complex128, m/2+1),
		padded: make([]float64, n), smooth: make([]float64, m), series: make([]float32, m),
		resampler: NewResampler(Axis{from.Time(-lead), period / float64(m), m}, to),
	}
	for k := range f.response {
		f.response[k] = b.Response(float64(k)/period) / complex(float64(n), 0)
	}
	return f
}

func powerOfTwo(atLeast int) int { return 1 << bits.Len(uint(max(atLeast, 2)-1)) }

// Apply fills to with the filtered trace times scale. Samples before the time
// mute count as zero, and those after it are tapered in over 40 ms.
func (f *Filter) Apply(to, trace []float32, mute, scale float64) {
	const taper = 0.04
	for i, v := range trace {
		f.padded[f.lead+i] = float64(v) * scale * Ramp(f.From.Time(i), mute, mute+taper)
	}
	f.forward.Coefficients(f.in, f.padded)
	for k, r := range f.response {
		f.out[k] = f.in[k] * r
	}
	for i, v := range f.inverse.Sequence(f.smooth, f.out) {
		f.series[i] = float32(v)
	}
	f.resampler.Apply(to, f.series)
}

// A Mute lists (|offset|, time) points by rising offset.
type Mute [][2]float64

// At returns the mute time at an offset: linear between the points, and constant beyond them.
func (m Mute) At(offset float64) float64 {
	if len(m) == 0 {
		return -math.MaxFloat32
	}
	for i, p := range m {
		if offset > p[0] {
			continue
		}
		if i == 0 {
			return p[1]
		}
		q := m[i-1]
		return q[1] + (p[1]-q[1])*(offset-q[0])/(p[0]-q[0])
	}
	return m[len(m)-1][1]
}
