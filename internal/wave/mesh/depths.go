package mesh

import (
	"encoding/binary"
	"math"
	"sort"
)

// Depths is a graded depth axis. Its depth z is a smooth function of the row k, and a row's height is dz/dk.
// Above row 0 and below the last row that was given, the rows keep their height.
type Depths struct{ heights, depths []float64 }

// NewDepths returns the axis whose rows, from 0 down, have those heights in metres. They must change smoothly.
func NewDepths(heights []float64) *Depths {
	d := &Depths{heights: heights, depths: make([]float64, len(heights))}
	for k := 1; k < len(heights); k++ {
		// This integrates the cubic through four heights, between the middle two.
		inner, outer := d.Height(k-1)+d.Height(k), d.Height(k-2)+d.Height(k+1)
		d.depths[k] = d.depths[k-1] + (13*inner-outer)/24
	}
	return d
}

// MarshalBinary encodes the heights. A plan holds the type, and can be sent to other ranks only if gob can encode that.
func (d *Depths) MarshalBinary() ([]byte, error) {
	return binary.Append(nil, binary.LittleEndian, d.heights)
}

// UnmarshalBinary is the inverse of MarshalBinary.
func (d *Depths) UnmarshalBinary(data []byte) error {
	heights := make([]float64, len(data)/8)
	_, err := binary.Decode(data, binary.LittleEndian, heights)
	*d = *NewDepths(heights)
	return err
}

// IsUniform reports whether all rows have the same height.
func (d *Depths) IsUniform() bool { return len(d.heights) == 1 }

// Height returns the height of a row, in metres.
func (d *Depths) Height(row int) float64 { return d.heights[min(max(row, 0), len(d.heights)-1)] }

// Depth returns the depth of a row below row 0, in metres.
func (d *Depths) Depth(row int) float64 {
	known := min(max(row, 0), len(d.depths)-1)
	return d.depths[known] + float64(row-known)*d.heights[known]
}

// Row returns the row, with its fraction, that lies at a depth. It also returns the height there.
func (d *Depths) Row(depth float64) (row, height float64) {
	above := max(sort.SearchFloat64s(d.depths, depth)-1, 0)
	rest, height := depth-d.depths[above], d.heights[above]
	if rest <= 0 || above == len(d.depths)-1 {
		return float64(above) + rest/height, height
	}
	// Between two rows, the depth is the parabola through both whose curvature is the change in height.
	growth := d.heights[above+1] - height
	slope := d.depths[above+1] - d.depths[above] - growth/2
	height = math.Sqrt(slope*slope + 2*growth*rest)
	return float64(above) + 2*rest/(slope+height), height
}
