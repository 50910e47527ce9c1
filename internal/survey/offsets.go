package survey

import (
	"fmt"
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/segy"
)

// Offsets compares the offsets that headers state with the distances between their coordinates.
// It holds sums over the traces that state one.
type Offsets struct {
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
	o.merge(Offsets{stated, math.Sqrt(dx*dx + dy*dy), converted, math.Sqrt(dx*dx + dy*dy + dz*dz), math.Abs(dx)})
}

func (o *Offsets) merge(p Offsets) {
	*o = Offsets{o.stated + p.stated, o.horizontal + p.horizontal, o.converted + p.converted, o.slant + p.slant, o.inline + p.inline}
}

// Agree reports whether there are offsets, and the coordinates bear them out.
func (o Offsets) Agree() bool {
	const tolerance = 0.1 // offsets are whole numbers, and may be nominal
	near := func(distance float64) bool { return math.Abs(distance/o.stated-1) <= tolerance }
	inOtherUnit := math.Abs(o.horizontal/o.converted-1) <= tolerance/10 // that too shows the unit of the coordinates to be right
	return near(o.horizontal) || near(o.slant) || near(o.inline) || inOtherUnit
}

// Doubt says how the offsets contradict the coordinates, or returns "" if they do not.
func (o Offsets) Doubt() string {
	if o.stated == 0 || o.Agree() {
		return ""
	}
	return fmt.Sprintf("the coordinates put receivers %.4g times as far from their sources as the offsets in bytes 37-40 do. "+
		"Correct the coordinates with data.coordinate_scalar, data.length_units or data.headers; if they are right and the offsets wrong, set data.ignore_offsets = true",
		o.horizontal/o.stated)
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
