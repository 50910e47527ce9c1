// Package packed reads numbers that are stored at regular places in a binary file, and converts
// them to float32. It holds what the readers and writers of SEG-Y, SU, RSF and NumPy files share.
package packed

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// A Kind is a way to encode a number.
type Kind int

const (
	// Float is IEEE 754 floating point, in 2, 4 or 8 bytes.
	Float Kind = iota
	// IBM is the hexadecimal floating point of the IBM System/360, in 4 bytes. It is SEG-Y's format 1.
	IBM
	// Signed is a two's complement integer, in 1 to 8 bytes.
	Signed
	// Unsigned is an unsigned integer, in 1 to 8 bytes.
	Unsigned
)

// A Type says how a number is stored.
type Type struct {
	Kind Kind
	// Size is the number of bytes.
	Size int
	// Little says that the bytes are in little-endian order. Otherwise they are big-endian.
	Little bool
}

// Decode fills dst from the numbers at the start of src.
func (t Type) Decode(dst []float32, src []byte) {
	if t.decodeFast(dst, src) {
		return
	}
	switch {
	case t.Kind == Float && t.Size == 4:
		for i := range dst {
			dst[i] = math.Float32frombits(readUint32(src[4*i:], t.Little))
		}
	case t.Kind == IBM:
		for i := range dst {
			dst[i] = fromIBM(readUint32(src[4*i:], t.Little))
		}
	default:
		for i := range dst {
			dst[i] = t.toFloat32(t.Bits(src[t.Size*i:]))
		}
	}
}

func readUint32(b []byte, little bool) uint32 {
	w := binary.LittleEndian.Uint32(b)
	if !little {
		w = bits.ReverseBytes32(w)
	}
	return w
}

// Bits returns the number at the start of b as an unsigned integer.
func (t Type) Bits(b []byte) (u uint64) {
	for i, c := range b[:t.Size] {
		if t.Little {
			u |= uint64(c) << (8 * i)
		} else {
			u = u<<8 | uint64(c)
		}
	}
	return u
}

// Int returns the number at the start of b as a two's complement integer.
func (t Type) Int(b []byte) int64 { return t.signExtend(t.Bits(b)) }

func (t Type) signExtend(u uint64) int64 {
	spare := 64 - 8*t.Size
	return int64(u<<spare) >> spare
}

// toFloat32 converts the bits of an integer, or of a float of 2 or 8 bytes.
func (t Type) toFloat32(u uint64) float32 {
	switch {
	case t.Kind == Signed:
		return float32(t.signExtend(u))
	case t.Kind == Unsigned:
		return float32(u)
	case t.Size == 2:
		return fromHalf(uint16(u))
	}
	return float32(math.Float64frombits(u))
}

// fromIBM converts an IBM float, which has a sign bit, 7 bits of exponent and 24 bits of fraction.
// Its value is ±fraction · 2⁻²⁴ · 16^(exponent − 64). That product is exact in float64, whether or
// not the fraction is normalised, so the result is rounded only once.
func fromIBM(w uint32) float32 {
	const float64Bias = 1023
	sign := uint64(w >> 31)
	exponent := uint64(w >> 24 & 0x7f)
	fraction := int32(w & 0xffffff)
	scale := math.Float64frombits(sign<<63 | (4*exponent+float64Bias-4*64-24)<<52)
	return float32(float64(fraction) * scale)
}

// fromHalf converts an IEEE 754 half-precision float, which has a sign bit, 5 bits of exponent and
// 10 bits of fraction.
func fromHalf(h uint16) float32 {
	sign := uint32(h>>15) << 31
	exponent := uint32(h >> 10 & 31)
	fraction := uint32(h&1023) << 13
	if exponent == 31 { // The number is an infinity or a NaN.
		return math.Float32frombits(sign | 255<<23 | fraction)
	}
	// The factor 2¹¹² makes up for the different biases of the exponents, 15 and 127.
	return math.Float32frombits(sign|exponent<<23|fraction) * 0x1p112
}
