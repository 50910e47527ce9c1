// Package packed reads numbers that lie at regular places in a file.
// It is what the seismic and array formats have in common.
package packed

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// A Kind is a way to encode a number.
type Kind int

// The kinds, with the sizes in bytes that each may have.
const (
	Float    Kind = iota // IEEE 754: 2, 4 or 8
	IBM                  // System/360 hexadecimal floating point: 4
	Signed               // two's complement: 1 to 8
	Unsigned             // 1 to 8
)

// A Type says how a number is stored.
type Type struct {
	Kind   Kind
	Size   int // bytes
	Little bool
}

// Decode fills dst from the numbers at the start of src.
func (t Type) Decode(dst []float32, src []byte) {
	switch {
	case t.decodeFast(dst, src):
	case t.Kind == Float && t.Size == 4:
		for i := range dst {
			dst[i] = math.Float32frombits(word(src[4*i:], t.Little))
		}
	case t.Kind == IBM:
		for i := range dst {
			dst[i] = fromIBM(word(src[4*i:], t.Little))
		}
	default:
		for i := range dst {
			dst[i] = t.value(t.Bits(src[t.Size*i:]))
		}
	}
}

func word(b []byte, little bool) uint32 {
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
func (t Type) Int(b []byte) int64 { return t.extend(t.Bits(b)) }

func (t Type) extend(u uint64) int64 {
	spare := 64 - 8*t.Size
	return int64(u<<spare) >> spare
}

func (t Type) value(u uint64) float32 {
	switch {
	case t.Kind == Signed:
		return float32(t.extend(u))
	case t.Kind == Unsigned:
		return float32(u)
	case t.Size == 2:
		return fromHalf(uint16(u))
	}
	return float32(math.Float64frombits(u))
}

// fromIBM returns ± fraction · 2⁻²⁴ · 16^(exponent − 64). The product is exact in
// float64, whether or not the fraction is normalised.
func fromIBM(w uint32) float32 {
	sign, exponent := uint64(w>>31), uint64(w>>24&0x7f)
	scale := math.Float64frombits(sign<<63 | (4*exponent+1023-4*64-24)<<52)
	return float32(float64(int32(w&0xffffff)) * scale)
}

func fromHalf(h uint16) float32 {
	sign, exponent, fraction := uint32(h>>15)<<31, uint32(h>>10&31), uint32(h&1023)<<13
	if exponent == 31 {
		return math.Float32frombits(sign | 255<<23 | fraction)
	}
	return math.Float32frombits(sign|exponent<<23|fraction) * 0x1p112 // the biases are 15 and 127
}
