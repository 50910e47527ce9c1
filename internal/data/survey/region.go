package survey

import (
	"math"

	"rtm.example/rtm/grid"
)

// A region is the box that the model fills. It runs from 0 to extent in local coordinates.
type region struct {
	dims   int
	frame  grid.Frame
	extent grid.Point
	// margin is how far outside the box a station still counts as inside, since headers round their
	// coordinates. A 2D model has no limit across its line.
	margin grid.Point
	// crossLineTolerance is the largest cross-line offset that is put down to such rounding, in metres.
	crossLineTolerance float64
}

func regionOf(model grid.Grid) region {
	const depthMargin = 0.01
	// Headers may hold their horizontal coordinates in whole metres.
	sideMargin := func(axis int) float64 { return min(1, model.Spacing[axis]/10) }
	r := region{
		dims:               model.Dims,
		frame:              model.Frame,
		extent:             model.Extent(),
		margin:             grid.Point{sideMargin(grid.X), sideMargin(grid.Y), depthMargin},
		crossLineTolerance: sourceToleranceOn(model) / 5,
	}
	if model.Dims == 2 {
		r.margin[grid.Y] = math.Inf(1)
	}
	return r
}

// contains reports whether a local position is in the model or straight above it. A station above
// the model is kept so that the survey can be refused for it, since its datum is probably wrong.
func (r region) contains(p grid.Point) bool {
	for a := range p {
		if p[a] > r.extent[a]+r.margin[a] || a != grid.Z && p[a] < -r.margin[a] {
			return false
		}
	}
	return true
}

// clamp returns the point of the model that is nearest to a local position. In 2D that projects the
// position onto the model's line.
func (r region) clamp(p grid.Point) grid.Point {
	for a := range p {
		p[a] = max(0, min(p[a], r.extent[a]))
	}
	return p
}

// crossLineOffset returns how far a receiver lies from its source across a 2D model's line, with its
// sign. Both are local positions. It returns 0 in 3D.
func (r region) crossLineOffset(source, receiver grid.Point) float64 {
	offset := receiver[grid.Y] - source[grid.Y]
	if r.dims == 3 || math.Abs(offset) <= r.crossLineTolerance {
		return 0
	}
	return offset
}

// mapBounds returns the bounds of the model in map positions.
func (r region) mapBounds() bounds {
	var b bounds
	for _, corner := range [...]grid.Point{{}, {r.extent[grid.X], 0}, {0, r.extent[grid.Y]}, r.extent} {
		b.include(r.frame.Map(corner))
	}
	return b
}
