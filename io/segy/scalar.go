package segy

import (
	"fmt"
	"math"

	"rtm.example/rtm/internal/sys/packed"
)

// A Scalar scales header fields: a positive one multiplies, a negative one divides, and 0 means 1.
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

// FinestScalar returns the most precise scalar with which four-byte fields hold
// lengths up to the given magnitude, to one unit or better.
func FinestScalar(magnitude float64) (Scalar, error) {
	for _, s := range [...]Scalar{-10000, -1000, -100, -10, 1} {
		if magnitude < s.Apply(math.MaxInt32) {
			return s, nil
		}
	}
	return 0, fmt.Errorf("a length of %g does not fit a SEG-Y trace header", magnitude)
}

// Coordinate returns a map coordinate with the trace's scalar applied, in the file's unit.
func (h *Header) Coordinate(f Field) float64 { return h.Scaled(f, Scalar(h.Get(CoordinateScalar))) }

// Scaled returns a length with a scalar of the caller's choice. In revision 2, a value that is not zero
// in trace header extension 1 stands instead, unscaled, unless the field was remapped.
func (h *Header) Scaled(f Field, s Scalar) float64 {
	if at := f.extended(); h.extension != nil && at != 0 && (h.moved == nil || h.moved[f].Size == 0) {
		if v := math.Float64frombits(packed.Type{Size: 8, Little: h.little}.Bits(h.extension[at-1:])); v != 0 {
			return v
		}
	}
	return s.Apply(h.Get(f))
}

// extended returns the position of a length's float64 in trace header extension 1 (table 3), or 0.
func (f Field) extended() int {
	switch {
	case f == ReceiverElevation:
		return 33
	case SourceElevation <= f && f <= ReceiverWaterDepth:
		return 49 + 2*int(f-SourceElevation)
	case SourceX <= f && f <= ReceiverY:
		return 97 + 2*int(f-SourceX)
	case f == CDPX || f == CDPY:
		return 161 + 2*int(f-CDPX)
	}
	return 0
}

// Start returns the recording delay: the time of the first sample in milliseconds, or its depth.
// A time scalar that is not a power of ten is ignored, since revision 0 left its bytes free. SU has none.
func (h *Header) Start() float64 {
	s := Scalar(h.Get(TimeScalar))
	if m := max(s, -s); m != 10 && m != 100 && m != 1000 && m != 10000 || h.bare && h.place(TimeScalar).Byte == int(TimeScalar) {
		s = 1
	}
	return s.Apply(h.Get(Delay))
}

// SetStart is the inverse of [Header.Start]. It refuses a value that would have to be rounded.
func (h *Header) SetStart(v float64) error {
	for _, s := range [...]Scalar{1, -10, -100, -1000, -10000, 10, 100, 1000, 10000} {
		if stored := s.Store(v); math.Abs(s.Apply(stored)-v) < 1e-6 && h.Set(Delay, stored) == nil {
			return h.Set(TimeScalar, int(s))
		}
	}
	return fmt.Errorf("%.10g has more digits than the recording delay of a SEG-Y trace header holds", v)
}
