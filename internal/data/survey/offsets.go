package survey

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/segy"
)

// Offsets compares the offsets that trace headers state, in bytes 37-40, with the distances between
// their coordinates. The offset has no scalar, so this finds a wrong coordinate scalar or unit.
//
// The traces of each coordinate scalar are summed apart, so that one shot with a wrong scalar is not
// lost among many right ones. The zero value is ready to use.
type Offsets struct {
	byScalar map[segy.Scalar]*offsetSums
}

// offsetSums holds sums over the traces that state an offset, in metres.
type offsetSums struct {
	// stated is the offset in the header.
	stated float64
	// inOtherUnit is that offset if it was written in metres in a file of feet, or the reverse.
	inOtherUnit float64
	// horizontal is the distance between the coordinates, which is what the offset should be.
	horizontal float64
	// slant and inline are what is often written instead: the distance with the depths included, for
	// receivers in a well, and the distance along a 2D line.
	slant, inline float64
}

// Add adds a trace from a file whose unit of length is unit metres. The source and the receiver are
// local positions if there is a model, and otherwise map positions.
func (o *Offsets) Add(h *segy.Header, source, receiver grid.Point, unit float64) {
	stated := math.Abs(float64(h.Get(segy.Offset))) * unit
	if stated == 0 {
		return
	}
	inOtherUnit := stated * metresPerFoot
	if unit == metresPerFoot {
		inOtherUnit = stated / metresPerFoot
	}
	dx := receiver[grid.X] - source[grid.X]
	dy := receiver[grid.Y] - source[grid.Y]
	dz := receiver[grid.Z] - source[grid.Z]
	o.sumsOf(segy.Scalar(h.Get(segy.CoordinateScalar))).add(offsetSums{
		stated:      stated,
		inOtherUnit: inOtherUnit,
		horizontal:  math.Sqrt(dx*dx + dy*dy),
		slant:       math.Sqrt(dx*dx + dy*dy + dz*dz),
		inline:      math.Abs(dx),
	})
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

func (o Offsets) scalars() []segy.Scalar { return slices.Sorted(maps.Keys(o.byScalar)) }

func (o Offsets) total() offsetSums {
	var total offsetSums
	for _, scalar := range o.scalars() {
		total.add(*o.byScalar[scalar])
	}
	return total
}

func (s *offsetSums) add(other offsetSums) {
	s.stated += other.stated
	s.inOtherUnit += other.inOtherUnit
	s.horizontal += other.horizontal
	s.slant += other.slant
	s.inline += other.inline
}

// agree reports whether the stated offsets match one of the distances, within a relative tolerance.
// Offsets that match closely in the other unit agree too, since they also confirm the coordinates.
func (s *offsetSums) agree(tolerance float64) bool {
	const closely = 0.01
	matches := func(distance float64) bool { return math.Abs(distance/s.stated-1) <= tolerance }
	matchesInOtherUnit := math.Abs(s.horizontal/s.inOtherUnit-1) <= closely
	return matches(s.horizontal) || matches(s.slant) || matches(s.inline) || matchesInOtherUnit
}

// Agree reports whether the headers state offsets, and their sum agrees with the coordinates.
func (o Offsets) Agree() bool {
	const tolerance = 0.1 // Offsets are whole numbers, and may be nominal.
	total := o.total()
	return total.agree(tolerance)
}

// Mismatch returns a message that says how the offsets contradict the coordinates, or "" if they do
// not.
func (o Offsets) Mismatch() string {
	const message = "the coordinates put receivers %.4g times as far from their sources " +
		"as the offsets in bytes 37-40 do. " +
		"Correct the coordinates with data.coordinate_scalar, data.length_units or data.headers; " +
		"if they are right and the offsets wrong, set data.ignore_offsets = true"
	// A wrong scalar is off by a factor of ten, and the nominal offsets of a few traces by far less.
	const grossTolerance = 0.8
	for _, scalar := range o.scalars() {
		sums := o.byScalar[scalar]
		if len(o.byScalar) > 1 && !sums.agree(grossTolerance) {
			return fmt.Sprintf("in the traces whose coordinate scalar is %d, "+message,
				scalar, sums.horizontal/sums.stated)
		}
	}
	if total := o.total(); total.stated > 0 && !o.Agree() {
		return fmt.Sprintf(message, total.horizontal/total.stated)
	}
	return ""
}

// checkOffsets refuses files whose offsets contradict their coordinates, since nothing shows which of
// the two is wrong. If the user has set the scalar or the unit, that decides for the coordinates. The
// setting may itself be the mistake, though, so the mismatch is still a warning.
func (s *Survey) checkOffsets(mismatch string, o Options) error {
	if mismatch == "" || o.IgnoreOffsets {
		return nil
	}
	if o.CoordinateScalar == 0 && o.UnitLength == 0 {
		return fmt.Errorf("data.files: %s", mismatch)
	}
	s.warn("%s", mismatch)
	return nil
}
