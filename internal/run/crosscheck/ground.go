package crosscheck

import (
	"context"
	"fmt"

	"rtm.example/rtm/grid"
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
