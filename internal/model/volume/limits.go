package volume

import (
	"fmt"
	"math"

	"rtm.example/rtm/grid"
)

// checkLimits refuses a grid that is too deep, or that lies beyond any map, where the arithmetic on
// its coordinates would fail.
func checkLimits(g grid.Grid) error {
	const limit = 1e9 // m. Even an easting with its zone number in front stays under 1e8.
	farthest := max(maxCoordinate(g), math.Abs(g.Frame.Origin[grid.Z])+g.Extent()[grid.Z])
	if !(farthest < limit) {
		return fmt.Errorf("its grid of %v reaches %.3g m from the map's origin; "+
			"correct its headers, or model.spacing and model.origin", g, farthest)
	}
	return checkDepthSamples(g.Shape[grid.Z])
}

// checkDepthSamples refuses columns that are too long, since a whole column is always held in memory.
func checkDepthSamples(samples int) error {
	const limit = 10_000_000
	if samples > limit {
		return fmt.Errorf("it has %d samples in depth, and a model may have %d; "+
			"check that the file is a model, with z as its fastest axis", samples, limit)
	}
	return nil
}

// maxCoordinate returns the largest magnitude of a horizontal map coordinate on g.
func maxCoordinate(g grid.Grid) float64 {
	e := g.Extent()
	var largest float64
	for _, corner := range [...]grid.Point{{}, {e[grid.X], 0}, {0, e[grid.Y]}, e} {
		p := g.Frame.Map(corner)
		largest = max(largest, math.Abs(p[grid.X]), math.Abs(p[grid.Y]))
	}
	return largest
}
