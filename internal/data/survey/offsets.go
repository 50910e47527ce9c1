package survey

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/segy"
)

// Offsets compares the offsets that headers state with the distances between their coordinates.
// It keeps the traces of each coordinate scalar apart, so that one shot with a wrong scalar is not lost among many right ones.
type Offsets struct {
	byScalar map[segy.Scalar]*offsetSums
}

// offsetSums are sums over the traces that state an offset, in metres.
type offsetSums struct {
	stated, horizontal float64
	converted          float64 // the stated ones, taken as metres in a file in feet and as feet in any other
	slant, inline      float64 // the other distances that are written as offsets: in wells, and along a 2D line
}

// Add counts a trace, in a file with that unit of length. Its stations are in the model's coordinates, or else the map's.
func (o *Offsets) Add(h *segy.Header, source, receiver grid.Point, unit float64) {
	stated := math.Abs(float64(h.Get(segy.Offset))) * unit
	if stated == 0 {
		return
	}
	dx, dy, dz := receiver[grid.X]-source[grid.X], receiver[grid.Y]-source[grid.Y], receiver[grid.Z]-source[grid.Z]
	const foot = 0.3048
	converted := stated * foot
	if unit == foot {
		converted = stated / foot
	}
	sums := o.sumsOf(segy.Scalar(h.Get(segy.CoordinateScalar)))
	sums.add(offsetSums{stated, math.Sqrt(dx*dx + dy*dy), converted, math.Sqrt(dx*dx + dy*dy + dz*dz), math.Abs(dx)})
}

func (o *Offsets) sumsOf(scalar segy.Scalar) *offsetSums {
	if o.byScalar == nil {
		o.byScalar = map[segy.Scalar]*offsetSums{}
	}
	sums := o.byScalar[scalar]
	if sums == nil {
		sums = &offsetSums{}
		o.byScalar[scalar] = sums
	}
	return sums
}

func (o *Offsets) merge(other Offsets) {
	for scalar, sums := range other.byScalar {
		o.sumsOf(scalar).add(*sums)
	}
}

func (o Offsets) total() (total offsetSums) {
	for _, scalar := range slices.Sorted(maps.Keys(o.byScalar)) {
		total.add(*o.byScalar[scalar])
	}
	return total
}

func (s *offsetSums) add(t offsetSums) {
	*s = offsetSums{s.stated + t.stated, s.horizontal + t.horizontal, s.converted + t.converted, s.slant + t.slant, s.inline + t.inline}
}

// agree reports whether the coordinates bear the offsets out, to within that share of them.
func (s *offsetSums) agree(tolerance float64) bool {
	const exact = 0.01
	near := func(distance float64) bool { return math.Abs(distance/s.stated-1) <= tolerance }
	inOtherUnit := math.Abs(s.horizontal/s.converted-1) <= exact // that too shows the unit of the coordinates to be right
	return near(s.horizontal) || near(s.slant) || near(s.inline) || inOtherUnit
}

// Agree reports whether there are offsets, and on the whole the coordinates bear them out.
func (o Offsets) Agree() bool {
	const tolerance = 0.1 // offsets are whole numbers, and may be nominal
	total := o.total()
	return total.agree(tolerance)
}

// Mismatch says how the offsets contradict the coordinates, or returns "" if they do not.
func (o Offsets) Mismatch() string {
	const (
		fault = "the coordinates put receivers %.4g times as far from their sources as the offsets in bytes 37-40 do. " +
			"Correct the coordinates with data.coordinate_scalar, data.length_units or data.headers; if they are right and the offsets wrong, set data.ignore_offsets = true"
		gross = 0.8 // a wrong scalar is off by a factor of ten, and a few nominal offsets by far less
	)
	for _, scalar := range slices.Sorted(maps.Keys(o.byScalar)) {
		if sums := o.byScalar[scalar]; len(o.byScalar) > 1 && !sums.agree(gross) {
			return fmt.Sprintf("in the traces whose coordinate scalar is %d, "+fault, scalar, sums.horizontal/sums.stated)
		}
	}
	if total := o.total(); total.stated > 0 && !o.Agree() {
		return fmt.Sprintf(fault, total.horizontal/total.stated)
	}
	return ""
}

// checkOffsets refuses files whose offsets contradict their coordinates, since nothing tells which of the two is wrong.
// A key that says how to scale the coordinates settles that too, but may itself be the slip, and so draws a warning.
func (s *Survey) checkOffsets(t *tally, o Options) error {
	switch {
	case t.OffsetDoubt == "" || o.IgnoreOffsets:
	case o.CoordinateScalar != 0 || o.UnitLength != 0:
		s.warn("%s", t.OffsetDoubt)
	default:
		return fmt.Errorf("data.files: %s", t.OffsetDoubt)
	}
	return nil
}
