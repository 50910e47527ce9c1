package plan

import (
	"cmp"
	"context"
	"fmt"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/model/earth"
	"rtm.example/rtm/internal/sys/watch"
	"rtm.example/rtm/rtm/config"
)

// setting returns what the model needs from the other tables. Its stations are those
// of every shot, chosen or not, so that runs on parts of a survey share one model.
func setting(ctx context.Context, c config.Config) earth.Loader {
	stations := func(g grid.Grid, receiver, source func(grid.Point)) error {
		o := survey.OptionsOf(c.Data)
		if o.Shots = "all"; o.Reciprocal {
			receiver, source = source, receiver
		}
		all, err := survey.Index(ctx, o, g)
		if err != nil {
			return err
		}
		for i := range all.Shots {
			gather, err := all.Geometry(i)
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			source(gather.Source)
			for _, t := range gather.Traces {
				receiver(t.Receiver)
			}
			watch.From(ctx).Advance(0, 240*len(gather.Traces))
		}
		return nil
	}
	return earth.Loader{MaxDepth: c.Propagation.MaxDepth, Datum: c.Data.Datum, Stations: stations}
}

// checkSources refuses sources in the air, which mean that the surface and the traces have different datums.
func (p *Plan) checkSources(c config.Model) error {
	if c.TrustSurface {
		return nil
	}
	at, count, highest := p.Earth.Volume.Grid, 0, 0.0
	for _, s := range p.Survey.Shots {
		at.Frame.Origin = p.Earth.Volume.Grid.Frame.Map(s.Source)
		if height := p.Earth.Surface.Under(at, grid.Index{}); height > 2*at.Spacing[grid.Z] {
			count, highest = count+1, max(highest, height)
		}
	}
	if count == 0 {
		return nil
	}
	return fmt.Errorf("%d of %d sources lie above the ground of model.surface and model.vp, by up to %.0f m; "+
		"check data.datum, data.elevations and the depth in model.origin. If they are right, set model.trust_surface = true",
		count, len(p.Survey.Shots), highest)
}
