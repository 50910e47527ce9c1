package segy

import (
	"math"

	"rtm.example/rtm/internal/sys/packed"
)

// WeightOf returns the factor by which to multiply a trace's integer samples, which [File.Read] does
// not apply. It is 2⁻ᴺ, where N is the trace weighting factor in bytes 169-170.
//
// It returns 1 for floats, since the programs that convert to them leave the old N behind, and for
// an N that no recording can have.
func (f *File) WeightOf(h *Header) float32 {
	const maxExponent = 64
	n := h.Get(Weighting)
	if !f.HoldsIntegers() || max(n, -n) > maxExponent {
		return 1
	}
	return float32(math.Ldexp(1, -n))
}

// HoldsIntegers reports whether the samples are integers, and not floats.
func (f *File) HoldsIntegers() bool {
	return f.sample.Kind == packed.Signed || f.sample.Kind == packed.Unsigned
}

// UnsignedBits returns the number of bits in a sample if the samples are unsigned integers, and 0
// otherwise. [File.Read] returns such samples as they are stored, with their bias.
func (f *File) UnsignedBits() int {
	if f.sample.Kind != packed.Unsigned {
		return 0
	}
	return 8 * f.sample.Size
}

// ReadUnbiased fills dst with whole consecutive traces as [File.Read] does, but removes the bias of
// unsigned samples. A recorder may centre those on any level, so the bias is taken to be each
// trace's mean. Samples of other formats are returned as they are.
func (f *File) ReadUnbiased(dst []float32, first int) error {
	return f.ReadUnbiasedTo(dst, first, f.Samples)
}

// ReadUnbiasedTo is like [File.ReadUnbiased], but reads the first n samples of each trace.
func (f *File) ReadUnbiasedTo(dst []float32, first, n int) error {
	if f.UnsignedBits() == 0 {
		return f.Read(dst, first, 0, n)
	}
	return f.decodeSamples(dst, first, 0, n, f.decodeUnbiased)
}

// decodeUnbiased decodes the unsigned samples of one trace, and subtracts their mean. It subtracts
// the first sample in integers beforehand, since a float32 would lose a weak signal beside a bias
// of 2³¹.
func (f *File) decodeUnbiased(trace []float32, b []byte) {
	level := f.sample.Bits(b)
	difference := func(k int) float64 {
		return float64(int64(f.sample.Bits(b[k*f.sample.Size:]) - level))
	}
	var sum float64
	for k := range trace {
		sum += difference(k)
	}
	mean := sum / float64(len(trace))
	for k := range trace {
		trace[k] = float32(difference(k) - mean)
	}
}
