package earth

import (
	"context"
	"fmt"
	"math"

	"rtm.example/rtm/grid"
)

// The checks in this file find a model that is upside down or on its side, by its geology.

// These are thresholds on [trend.growth].
const (
	markedGrowth = 0.2  // This is 22%.
	slightGrowth = 0.03 // This is more than the speed of sound changes in the sea.
)

// horizontalDirections returns both ways along each horizontal axis.
func (l layout) horizontalDirections() []direction {
	var all []direction
	for axis := range l.Grid.Dims - 1 {
		if l.Grid.Shape[axis] > 1 {
			all = append(all, direction{axis: axis}, direction{axis: axis, backward: true})
		}
	}
	return all
}

// couldBeDepth reports whether a horizontal direction could be exchanged with depth unnoticed,
// because the two axes have the same length.
func (l layout) couldBeDepth(d direction) bool {
	return !d.backward && l.Grid.Shape[d.axis] == l.Grid.Shape[grid.Z]
}

// cellAspect returns how many times wider along an axis than tall a cell is, but at least 1.
func (l layout) cellAspect(axis int) float64 {
	return max(1, l.Grid.Spacing[axis]/l.Grid.Spacing[grid.Z])
}

// waterPlanes returns how many planes of a velocity model, from the first in a direction, are water.
func (l layout) waterPlanes(d direction) int {
	return l.coarse.leadingPlanes(d, slowestWater, fastestWater)
}

// checkLayering refuses a density or a Thomsen parameter that changes far more sideways than with
// depth. Unlike velocity, such a parameter need not grow with depth.
func checkLayering(l layout) error {
	const minContrast = 2
	vertical := l.coarse.trend(down())
	for _, d := range l.horizontalDirections() {
		if l.couldBeDepth(d) && l.coarse.trend(d).change > minContrast*l.cellAspect(d.axis)*vertical.change {
			evidence := fmt.Sprintf("it changes far more along %s than with depth", axisName(d.axis))
			return l.transposedError(d.axis, evidence)
		}
	}
	return nil
}

// checkUpright returns a check that refuses velocities or densities that grow upward. A model passes
// if it gets slower with depth only here and there, as below salt or a fast layer. A single contrast
// passes too, unless strict is set.
func checkUpright(unit string, strict bool) layoutCheck {
	return func(l layout) error {
		t := l.coarse.trend(up())
		marked := t.growth() > markedGrowth && t.rises > t.falls && (strict || t.rises >= 2)
		steady := t.risesSteadily() && t.totalRise > slightGrowth*t.first
		if !marked && !steady {
			return nil
		}
		return l.upsideDownError(fmt.Sprintf("it mostly falls with depth, "+
			"and averages %.0f %s at the top and %.0f %[2]s at the bottom", t.last, unit, t.first))
	}
}

// checkVelocityUpright is [checkUpright] for velocities, among which water on top proves the model
// upright. It is strict for a format that does not say which way depth runs.
func checkVelocityUpright(l layout) error {
	// Soil gets faster with depth up to the velocity of water, so a top at that velocity may be the
	// base of a model of soil that is upside down. It is water only if the bottom is no slower.
	if l.waterPlanes(down()) > 0 && l.coarse.planeMean(up(), 0) >= slowestWater {
		return nil
	}
	return checkUpright("m/s", !l.Source.HasOwnAxes())(l)
}

// checkCompaction refuses velocities that grow along a horizontal axis as they should with depth. A
// lateral gradient passes if it is gentle, or if the velocity grows about as fast with depth.
func checkCompaction(l layout) error {
	vertical := l.coarse.trend(down())
	for _, d := range l.horizontalDirections() {
		lateral := l.coarse.trend(d)
		if l.looksLikeDepth(d, lateral, vertical) {
			return l.transposedError(d.axis, fmt.Sprintf("it mostly grows along %s, "+
				"where its ends average %.0f and %.0f m/s, and changes far less with depth",
				axisName(d.axis), lateral.first, lateral.last))
		}
	}
	return nil
}

// looksLikeDepth reports whether the trend in a horizontal direction is more like compaction than the
// vertical trend is.
func (l layout) looksLikeDepth(d direction, lateral, vertical trend) bool {
	// This gradient is in m/s per metre. Few basins compact less, and few lateral gradients reach it.
	const compaction = 0.2
	extent := l.Grid.Extent()
	steps := func(axis int) float64 { return float64(l.coarse.planes(axis) - 1) }

	// Compaction at most depths, beside only a few steps sideways, is a salt flank or a fault.
	compactsDownward := vertical.risesSteadily() && vertical.totalRise > compaction/2*extent[grid.Z]
	if compactsDownward && vertical.rises/steps(grid.Z) > 2*(lateral.rises/steps(d.axis)) {
		return false
	}

	changePerSample := func(t trend, axis int) float64 {
		return t.change * steps(axis) / float64(l.Grid.Shape[axis]-1)
	}
	ratio := changePerSample(lateral, d.axis) / changePerSample(vertical, grid.Z)
	verticalGrowth := math.Abs(vertical.growth())
	flatWithDepth := verticalGrowth < lateral.growth()/10 && !vertical.risesSteadily()
	muchStronger := ratio > 1.5 && lateral.growth() > 2*verticalGrowth
	dominant := lateral.growth() > markedGrowth && (flatWithDepth || muchStronger)
	// A dominant trend is not enough on its own if the file's headers label its axes. Nor is it in a
	// backward direction, since no usual mistake both transposes and reverses a file.
	if dominant && !l.Source.HasOwnAxes() && !d.backward {
		return true
	}
	compactsSideways := lateral.risesSteadily() && lateral.totalRise > compaction*extent[d.axis]
	return compactsSideways && (dominant || ratio > 3*l.cellAspect(d.axis))
}

// checkWaterOnTop refuses velocities that have a layer of water along their bottom or a side, and
// none at their top.
func checkWaterOnTop(l layout) error {
	if l.waterPlanes(down()) > 0 {
		return nil
	}
	if l.waterPlanes(up()) > 0 && l.coarse.trend(up()).growth() > slightGrowth {
		return l.upsideDownError("it has the velocity of water all along its bottom, and of rock at its top")
	}
	for _, d := range l.horizontalDirections() {
		t := l.coarse.trend(d)
		if l.waterPlanes(d) > 0 && t.risesSteadily() && t.growth() > slightGrowth {
			return l.transposedError(d.axis, fmt.Sprintf("it has the velocity of water all down one end of %s, "+
				"and not along its top", axisName(d.axis)))
		}
	}
	return nil
}

// checkWaterMatches returns a check for a parameter whose values in water lie between lo and hi. It
// refuses one that has no such layer at its top, but has one along its bottom or a side that is about
// as thick as the water of model.vp. That thickness is a result of [waterFraction].
func checkWaterMatches(thickness, lo, hi float64) layoutCheck {
	const evidence = "it has the value of water %s, and not at its top, where model.vp has water"
	return func(l layout) error {
		if thickness == 0 || l.coarse.leadingPlanes(down(), lo, hi) > 0 {
			return nil
		}
		startsWithWater := func(d direction) bool {
			found := float64(l.coarse.leadingPlanes(d, lo, hi))
			expected := thickness * float64(l.coarse.planes(d.axis))
			return found > 0 && math.Abs(found-expected) < 1.5
		}
		if startsWithWater(up()) {
			return l.upsideDownError(fmt.Sprintf(evidence, "all along its bottom"))
		}
		for _, d := range l.horizontalDirections() {
			if l.couldBeDepth(d) && startsWithWater(d) {
				return l.transposedError(d.axis, fmt.Sprintf(evidence, "all down one end of "+axisName(d.axis)))
			}
		}
		return nil
	}
}

// waterFraction returns the fraction of a velocity model's depth that is water in every column. It
// returns 0 if there is nothing but water.
func waterFraction(ctx context.Context, vp Property) (float64, error) {
	if !vp.varies() {
		return 0, nil
	}
	l, err := readLayout(ctx, vp, 0)
	if err != nil {
		return 0, err
	}
	water, planes := l.waterPlanes(down()), l.coarse.planes(grid.Z)
	if water == planes {
		return 0, nil
	}
	return float64(water) / float64(planes), nil
}
