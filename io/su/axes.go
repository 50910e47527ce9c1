package su

import (
	"math"

	"rtm.example/rtm/io/segy"
)

// Axes are the four floats in bytes 181-196 of an SU trace header, which describe data that are not
// sampled in time. D1 and F1 are the step and the first position along a trace, and D2 and F2 are
// those across the traces. A step of 0 means that the file does not give it.
type Axes struct{ D1, F1, D2, F2 float32 }

const axesByte = 181

// AxesOf returns the axes in a header of an SU file.
func AxesOf(h *segy.Header) Axes {
	float := func(i int) float32 {
		bits := h.At(segy.Place{Byte: axesByte + 4*i, Size: 4})
		return math.Float32frombits(uint32(bits))
	}
	return Axes{D1: float(0), F1: float(1), D2: float(2), F2: float(3)}
}

// Store puts the axes in a header, where SEG-Y has the CDP coordinates and the line numbers.
func (a Axes) Store(h *segy.Header) {
	for i, v := range [...]float32{a.D1, a.F1, a.D2, a.F2} {
		bits := int32(math.Float32bits(v))
		_ = h.Set(segy.Field(axesByte+4*i), int(bits)) // Four bytes always fit.
	}
}
