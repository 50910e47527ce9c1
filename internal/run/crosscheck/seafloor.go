package crosscheck

import (
	"fmt"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/unit"
)

// pickSeaFloor returns the depths between which the water ends in a column of velocities, whose samples
// are dz apart. A column that starts in rock has its sea floor at its top. One that is all water, or a
// gradient from the surface, does not show where the sea floor is.
func pickSeaFloor(column []float32, dz float64) (r depthRange, found bool) {
	const (
		slowestWater, fastestWater = 1400, 1620 // m/s; this allows for a model that is scaled by 5%
		slowestRock                = 1700
		steepestInWater            = 0.1 // m/s per metre
		leastContrast              = 50  // m/s
	)
	step := func(z int) float64 { return float64(column[z] - column[z-1]) }
	isWater := func(z int) bool {
		return slowestWater <= column[z] && column[z] <= fastestWater && (z == 0 || step(z) <= steepestInWater*dz)
	}
	n := 0
	for n < len(column) && isWater(n) {
		n++
	}
	switch {
	case n == 0:
		return depthRange{}, column[0] > slowestRock
	case n == len(column), n == 1 && step(1) < leastContrast:
		return depthRange{}, false
	}
	// Smoothing spreads the sea floor upward, and leaves it where the gradient stops growing.
	last := n
	for last+1 < len(column) && step(last) > 0 && step(last+1) > 1.02*step(last) {
		last++
	}
	return depthRange{float64(n-1) * dz, float64(last) * dz}, true
}

func seaFloorOf(vp *columnReader) horizonMap {
	return horizonMap{vp.grid, func(x, y int) (depthRange, bool) {
		return pickSeaFloor(vp.column(x, y), vp.grid.Spacing[grid.Z])
	}}
}

// compareWaterDepths compares the water depths in the headers with the sea floor of the model.
func (in Inputs) compareWaterDepths(s stationSample, vp *columnReader) error {
	if in.Earth.Min == in.Earth.Max { // A model of one velocity is not meant to fit.
		return nil
	}
	fit := horizonFit{horizonMap: seaFloorOf(vp)}
	for _, stations := range [][]station{s.sources, s.receivers} {
		var points []grid.Point
		for _, s := range stations {
			// Land surveys put other things in these fields, and a lake has its own level.
			if atSea := s.Point[grid.Z] >= in.seaLevel()-1; atSea && s.hasWaterDepth() {
				points = append(points, grid.Point{s.Point[grid.X], s.Point[grid.Y], in.seaLevel() + s.waterDepth})
			}
		}
		if points != nil {
			fit.picks = append(fit.picks, points)
		}
	}
	m, explained := fit.explain(func() []misplacement { return in.seaFloorMistakes(fit) })
	if !explained && !fit.disagreesThroughout() {
		return nil
	}
	p, deeper := fit.medianMiss()
	onMap, water := vp.grid.Frame.Map(p), p[grid.Z]-in.seaLevel()
	misfit := fmt.Sprintf("the water depths in bytes 61-68 of the traces do not fit the sea floor of %s: "+
		"at (%.0f, %.0f) they give %.0f m, and the model %.0f m",
		nameOf(in.Earth.Property), onMap[grid.X], onMap[grid.Y], water, water+deeper)
	if explained {
		return fit.finding(misfit, m)
	}
	return doubt("%s. The model may be of another survey, or need another model.origin or model.spacing. %s",
		misfit, confirmPlacement)
}

// seaFloorMistakes lists the mistakes that move the sea floor of a model, from the likeliest.
func (in Inputs) seaFloorMistakes(fit horizonFit) []misplacement {
	const waterMetresPerMillisecond = 0.75 // of two-way time
	times := func(factor float64) func(float64) float64 { return func(z float64) float64 { return factor * z } }
	scaled := func(factor float64, explanation string) misplacement {
		position := func(p grid.Point) grid.Point { return grid.Point{p[grid.X] / factor, p[grid.Y] / factor} }
		return misplacement{position: position, depth: times(factor), explanation: explanation}
	}
	tooLarge := "if the model's lengths are feet, so " + in.cureForFeet(true) +
		`. If instead the trace headers are in metres but are read as feet, set data.length_units = "m"`
	tooSmall := `if the lengths in the trace headers are feet, so set data.length_units = "ft"`
	if in.Earth.Volume.Feet {
		tooSmall += `. If instead the model is in metres but is read as feet, set model.length_units = "m"`
	}
	tooWide := scaled(unit.Foot, "if only the model's horizontal spacing is in feet, so "+in.cureForFeet(false))
	tooWide.depth = nil
	inUnits := []misplacement{
		scaled(unit.Foot, tooLarge),
		scaled(1/unit.Foot, tooSmall),
		tooWide,
		{
			depth:       times(waterMetresPerMillisecond),
			explanation: "if the model's vertical axis is two-way time in milliseconds, so convert it to depth",
		},
		{
			depth:       times(unit.Foot),
			explanation: "if the model's depth step is in feet, so give it in metres in model.spacing",
			ambiguous:   true,
		},
		{
			depth:       times(1 / unit.Foot),
			explanation: "if those in the headers are feet, and then the depths of the stations may be feet too",
			ambiguous:   true,
		},
	}
	if !fit.hasRelief() {
		return inUnits
	}
	turned := fit.turned(func(o orientation) string { return o.cure(in.Earth.Volume) })
	return slices.Concat(turned, inUnits, []misplacement{fit.shiftedInDepth()}, fit.shiftedSideways())
}

// compareTowDepths warns if sources that are towed lie in the rock under the model's water. It serves
// headers that have no water depths. Towed sources are level, and just under the sea surface. A survey
// with receivers above sea level is on land.
func (in Inputs) compareTowDepths(s stationSample, vp *columnReader) error {
	const deepestTow, swell = 50, 3 // m
	isOnLand := func(r station) bool { return r.Point[grid.Z] < in.seaLevel()-swell }
	if s.hasWaterDepths() || slices.ContainsFunc(s.receivers, isOnLand) {
		return nil
	}
	dz, seaFloor := vp.grid.Spacing[grid.Z], seaFloorOf(vp)
	buried, deepest := 0, 0.0
	for _, source := range s.sources {
		z := source.Point[grid.Z]
		if z < in.seaLevel() || z > in.seaLevel()+deepestTow || math.Abs(z-s.sources[0].Point[grid.Z]) > swell {
			return nil
		}
		if r, found := seaFloor.at(source.Point); found && r.top > 0 && z > r.bottom+2*dz {
			buried++
			deepest = max(deepest, z-r.bottom)
		}
	}
	if 4*buried < len(s.sources) {
		return nil
	}
	return doubt("%d of %d sampled sources lie in rock, up to %.0f m below the sea floor of %s. "+
		"They all have one depth just under sea level, so they seem to be towed in the water; "+
		"check the model's direction, the depth in model.origin, and data.datum. %s",
		buried, len(s.sources), deepest, nameOf(in.Earth.Property), confirmPlacement)
}
