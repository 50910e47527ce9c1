package survey

import (
	"fmt"
	"math"
	"strings"

	"rtm.example/rtm/grid"
)

// A region is the model's extent, with the slack that rounded coordinates need.
type region struct {
	dims          int
	frame         grid.Frame
	extent, slack grid.Point
	onLine        float64 // m; a receiver that lies no farther beside its source is only off by rounded coordinates
}

func regionOf(g grid.Grid) region {
	const depthSlack = 0.01
	sideSlack := func(a int) float64 { return min(1, g.Spacing[a]/10) } // headers may hold whole metres
	r := region{g.Dims, g.Frame, g.Extent(), grid.Point{sideSlack(grid.X), sideSlack(grid.Y), depthSlack}, wobbleOn(g) / 5}
	if g.Dims == 2 {
		r.slack[grid.Y] = math.Inf(1)
	}
	return r
}

// holds reports whether a local position is in the model or straight above it.
func (r region) holds(p grid.Point) bool {
	for a := range p {
		if p[a] > r.extent[a]+r.slack[a] || a != grid.Z && p[a] < -r.slack[a] {
			return false
		}
	}
	return true
}

// clamp returns the point of the model nearest to a local position, which in 2D is its projection.
func (r region) clamp(p grid.Point) grid.Point {
	for a := range p {
		p[a] = max(0, min(p[a], r.extent[a]))
	}
	return p
}

// aside returns how far a receiver lies beside its source, across a 2D model's line. Both are in local coordinates.
func (r region) aside(source, receiver grid.Point) float64 {
	across := receiver[grid.Y] - source[grid.Y]
	if r.dims == 3 || math.Abs(across) <= r.onLine {
		return 0
	}
	return across
}

// onMap returns the model's bounds in map coordinates.
func (r region) onMap() (b bounds) {
	e := r.extent
	for _, corner := range [...]grid.Point{{}, {e[grid.X], 0}, {0, e[grid.Y]}, e} {
		b.include(r.frame.Map(corner))
	}
	return b
}

// bounds is the smallest box around some points. The zero value holds none.
type bounds struct {
	Low, High grid.Point
	Any       bool
}

func (b *bounds) include(p grid.Point) {
	if !b.Any {
		*b = bounds{p, p, true}
	}
	for a := range p {
		b.Low[a], b.High[a] = min(b.Low[a], p[a]), max(b.High[a], p[a])
	}
}

func (b *bounds) merge(c bounds) {
	if c.Any {
		b.include(c.Low)
		b.include(c.High)
	}
}

// reach returns the largest magnitudes of a map coordinate and of a depth.
func (b bounds) reach() (coordinate, depth float64) {
	far := func(a int) float64 { return max(-b.Low[a], b.High[a]) }
	return max(far(grid.X), far(grid.Y)), far(grid.Z)
}

// String formats b as "x 0 to 12000, y 0, z 0 to 3000 m".
func (b bounds) String() string {
	var parts []string
	for a, name := range [...]string{"x", "y", "z"} {
		low, high := math.Round(b.Low[a]*100)/100+0, math.Round(b.High[a]*100)/100+0 // adding zero clears the sign of −0
		part := fmt.Sprintf("%s %.12g", name, low)
		if high != low {
			part += fmt.Sprintf(" to %.12g", high)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ") + " m"
}
