package survey

import (
	"fmt"
	"math"

	"rtm.example/rtm/io/segy"
)

// Offsets compares the offsets that headers state with the distances between their coordinates.
type Offsets struct{ stated, measured float64 }

// Add counts a trace whose stations lie that many metres apart, in a file with that unit of length.
func (o *Offsets) Add(h *segy.Header, distance, unit float64) {
	if stated := math.Abs(float64(h.Get(segy.Offset))) * unit; stated > 0 {
		o.stated, o.measured = o.stated+stated, o.measured+distance
	}
}

// Agree reports whether there are offsets, and the coordinates bear them out.
func (o Offsets) Agree() bool {
	const tolerance = 0.1 // offsets are whole numbers, and may be nominal
	return math.Abs(o.measured/o.stated-1) <= tolerance
}

// Doubt returns a warning if the offsets contradict the coordinates, or else "".
func (o Offsets) Doubt() string {
	if o.stated == 0 || o.Agree() {
		return ""
	}
	return fmt.Sprintf("the coordinates put receivers %.4g times as far from their sources as the offsets in bytes 37-40 do. The coordinates are what is used; "+
		"check data.coordinate_scalar, data.length_units and data.headers", o.measured/o.stated)
}
