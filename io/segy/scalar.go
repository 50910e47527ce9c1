package segy

import (
	"fmt"
	"math"
)

// A Scalar turns the integers of a trace header into real values, as bytes 69-70, 71-72 and 215-216
// do. A positive scalar multiplies, a negative one divides by its magnitude, and 0 means 1.
type Scalar int

// Apply returns the value that a stored integer stands for.
func (s Scalar) Apply(stored int) float64 {
	if s < 0 {
		return float64(stored) / float64(-s)
	}
	return float64(stored) * float64(max(s, 1))
}

// Store returns the integer that stands for the value nearest to v.
func (s Scalar) Store(v float64) int { return int(math.Round(v / s.Apply(1))) }

// FinestScalar returns the most precise scalar with which four-byte fields hold lengths up to the
// given magnitude. It returns an error if they do not fit even as whole units.
func FinestScalar(magnitude float64) (Scalar, error) {
	for _, s := range [...]Scalar{-10000, -1000, -100, -10, 1} {
		if magnitude < s.Apply(math.MaxInt32) {
			return s, nil
		}
	}
	return 0, fmt.Errorf("a length of %g does not fit a SEG-Y trace header", magnitude)
}

// Coordinate returns a map coordinate in the file's unit of length, with the trace's coordinate
// scalar (bytes 71-72) applied.
func (h *Header) Coordinate(f Field) float64 {
	return h.Scaled(f, Scalar(h.Get(CoordinateScalar)))
}

// Scaled returns a coordinate, elevation or depth with a scalar of the caller's choice applied.
//
// From revision 2 on, trace header extension 1 may repeat the field as an 8-byte float. A value
// there that is not zero is returned in its stead, unscaled, unless the field was remapped.
func (h *Header) Scaled(f Field, s Scalar) float64 {
	if h.extension != nil && f.extensionByte() != 0 && !h.isRemapped(f) {
		if v := h.extensionFloat(f.extensionByte()); v != 0 {
			return v
		}
	}
	return s.Apply(h.Get(f))
}

// ReceiverDepth returns the depth of the receiver below the elevation in bytes 41-44, as in a well, in
// the file's unit of length. Only trace header extension 1 has that field, and without one it is 0.
func (h *Header) ReceiverDepth() float64 { return h.extensionFloat(extensionReceiverDepthByte) }

// Time returns one of the fields in bytes 95-114 in milliseconds, with the time scalar applied.
func (h *Header) Time(f Field) float64 {
	stored := h.Get(f)
	if stored == 0 {
		return 0
	}
	return h.timeScalar().Apply(stored)
}

// Start returns the recording delay (bytes 109-110) with the time scalar applied. That is the time
// of the first sample in milliseconds or, in a depth section, its depth.
func (h *Header) Start() float64 { return h.Time(Delay) }

// timeScalar returns the scalar in bytes 215-216, or 1 where those bytes hold something else. They
// do in SU, and may in revision 0, which left them unassigned; so only a power of ten is believed.
func (h *Header) timeScalar() Scalar {
	if h.fromSU && h.place(TimeScalar).Byte == int(TimeScalar) {
		return 1
	}
	s := Scalar(h.Get(TimeScalar))
	switch max(s, -s) {
	case 10, 100, 1000, 10000:
		return s
	}
	return 1
}

// SetStart is the inverse of [Header.Start]. It refuses a value that would have to be rounded.
func (h *Header) SetStart(v float64) error {
	for _, s := range [...]Scalar{1, -10, -100, -1000, -10000, 10, 100, 1000, 10000} {
		stored := s.Store(v)
		exact := math.Abs(s.Apply(stored)-v) < 1e-6
		if !exact {
			continue
		}
		if err := h.Set(Delay, stored); err == nil {
			return h.Set(TimeScalar, int(s))
		}
	}
	return fmt.Errorf("%.10g has more digits than the recording delay of a SEG-Y trace header holds", v)
}
