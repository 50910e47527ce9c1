package survey

import (
	"fmt"
	"math"
	"strings"

	"rtm.example/rtm/grid"
)

// A bounds is the smallest box around some points. Any is false while there are none.
type bounds struct {
	Low, High grid.Point
	Any       bool
}

func (b *bounds) include(p grid.Point) {
	if !b.Any {
		*b = bounds{Low: p, High: p, Any: true}
	}
	for a := range p {
		b.Low[a] = min(b.Low[a], p[a])
		b.High[a] = max(b.High[a], p[a])
	}
}

func (b *bounds) merge(other bounds) {
	if other.Any {
		b.include(other.Low)
		b.include(other.High)
	}
}

// maxMagnitudes returns the largest absolute value of a horizontal coordinate, and that of a depth.
func (b bounds) maxMagnitudes() (coordinate, depth float64) {
	largest := func(axis int) float64 { return max(-b.Low[axis], b.High[axis]) }
	return max(largest(grid.X), largest(grid.Y)), largest(grid.Z)
}

// String formats b like "x 0 to 12000, y 0, z 0 to 3000 m".
func (b bounds) String() string {
	// Adding zero turns −0 into 0.
	toCentimetre := func(x float64) float64 { return math.Round(x*100)/100 + 0 }
	var parts []string
	for a, name := range [...]string{"x", "y", "z"} {
		low, high := toCentimetre(b.Low[a]), toCentimetre(b.High[a])
		part := fmt.Sprintf("%s %.12g", name, low)
		if high != low {
			part += fmt.Sprintf(" to %.12g", high)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ") + " m"
}
