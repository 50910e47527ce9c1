package kernel

import "math"

// This file stores other kinds of number in the float32 words of a field.

// Integer returns the word whose bits are those of an int32.
func Integer(n int) float32 { return math.Float32frombits(uint32(int32(n))) }

// PackHalves returns a word that holds two numbers between −4 and 4. Each is a signed integer of 16 bits,
// of which HalfFraction lie after the binary point. The first number takes the high bits.
func PackHalves(first, second float32) float32 {
	half := func(v float32) uint32 {
		return uint32(uint16(int16(math.RoundToEven(float64(v * (1 << HalfFraction))))))
	}
	return math.Float32frombits(half(first)<<16 | half(second))
}

// UnpackHalves returns the two numbers in a word of [PackHalves].
func UnpackHalves(word float32) (first, second float32) {
	bits := math.Float32bits(word)
	return float32(int16(bits>>16)) / (1 << HalfFraction), float32(int16(bits)) / (1 << HalfFraction)
}
