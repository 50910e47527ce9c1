package crosscheck

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/unit"
	"rtm.example/rtm/rtm/config"
)

// sourcesAboveGround refuses sources that lie more than two cells above the topography. They
// usually mean that the topography and the traces have different datums.
func sourcesAboveGround(_ context.Context, in Inputs) error {
	if in.Config.Model.TrustSurface {
		return nil
	}
	model := in.Earth.Volume.Grid
	count, highest := 0, 0.0
	for _, s := range in.Survey.Shots {
		// On a grid that starts at the source, the depth of the ground is the source's height above it.
		atSource := model
		atSource.Frame.Origin = model.Frame.Map(s.Source)
		if height := in.Earth.Surface.Under(atSource, grid.Index{}); height > 2*model.Spacing[grid.Z] {
			count++
			highest = max(highest, height)
		}
	}
	if count == 0 {
		return nil
	}
	return fmt.Errorf("%d of %d sources lie above the ground of model.surface and model.vp, by up to %.0f m; "+
		"check data.datum, data.elevations and the depth in model.origin. "+
		"If they are right, set model.trust_surface = true",
		count, len(in.Survey.Shots), highest)
}

// receiversOn returns the comparison of a horizon with the receivers, as if they lay on it.
func receiversOn(h horizonMap, s stationSample) horizonFit {
	var points []grid.Point
	for _, r := range s.receivers {
		points = append(points, r.Point)
	}
	return horizonFit{h, [][]grid.Point{points}}
}

// compareTopLayer refuses a model whose top layer has the relief of the receivers only if it is turned or
// moved. That layer has one value: of air, of a replacement velocity, or of the water over nodes. The
// receivers need not lie on its base, so a misfit that nothing explains is no finding.
func (in Inputs) compareTopLayer(s stationSample, vp *columnReader) error {
	dz := vp.grid.Spacing[grid.Z]
	fit := receiversOn(horizonMap{vp.grid, func(x, y int) (depthRange, bool) {
		column := vp.column(x, y)
		// The bits are compared because air may be NaN.
		top := math.Float32bits(column[0])
		n := slices.IndexFunc(column, func(v float32) bool { return math.Float32bits(v) != top })
		return depthRange{float64(n-1) * dz, float64(n) * dz}, n > 0
	}}, s)
	if !fit.hasRelief() {
		return nil
	}
	m, explained := fit.explain(func() []misplacement {
		turned := fit.turned(func(o orientation) string { return o.cure(in.Earth.Volume) })
		return append(turned, fit.shiftedSideways()...)
	})
	// Receivers that are buried under an even slope fit if it is moved, too.
	if !explained || fit.isExplainedBy(fit.shiftedInDepth()) {
		return nil
	}
	return fit.finding("the elevations of the receivers do not fit the base of the top layer of "+
		nameOf(in.Earth.Property), m)
}

// compareTopography compares the receivers with a file of elevations. They may lie in a well, so a misfit
// that nothing explains is no finding.
func (in Inputs) compareTopography(s stationSample, _ *columnReader) error {
	c, surface := in.Config.Model, in.Earth.Surface
	if c.Surface == "" || c.Surface == config.Stations || c.TrustSurface {
		return nil
	}
	fit := receiversOn(horizonMap{surface.Grid, func(x, y int) (depthRange, bool) {
		z := surface.Under(surface.Grid, grid.Index{x, y})
		return depthRange{z, z}, true
	}}, s)
	if !fit.hasRelief() {
		return nil
	}
	m, explained := fit.explain(func() []misplacement {
		inFeet := misplacement{
			depth:       func(z float64) float64 { return in.seaLevel() + (z-in.seaLevel())*unit.Foot },
			explanation: `if the file is in feet, so convert it, or title the column of a table "elevation (ft)"`,
		}
		turned := fit.turned(cureForTopography)
		return append(turned, inFeet, fit.shiftedInDepth())
	})
	if !explained {
		return nil
	}
	return fit.finding("the elevations of the receivers do not fit model.surface ("+c.Surface+")", m)
}

// cureForTopography says how to correct a file of elevations that has an orientation.
func cureForTopography(o orientation) string {
	var steps []string
	if o.exchanged {
		steps = append(steps, "exchange x and y in the file")
	}
	for a, name := range [...]string{"x", "y"} {
		if o.reversed[a] {
			steps = append(steps, "mirror the file's points along "+name+", from one end of the model to the other")
		}
	}
	return strings.Join(steps, ", and then ")
}
