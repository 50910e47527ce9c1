package initconfig

import (
	"context"
	"runtime"
	"slices"

	"rtm.example/rtm/internal/run/plan"
	"rtm.example/rtm/rtm/config"
)

// sourceKeys holds the keys that are measured from the direct wave.
type sourceKeys struct {
	// Measured is true if the traces hold a direct wave. Otherwise the other fields are defaults.
	Measured bool
	// Delay is the time of the wavelet's peak, in seconds.
	Delay float64
	// PointSource is true if a 2D line was shot with point sources, as it is in the field. It is
	// false for the line sources of 2D modelling, and for a 3D survey.
	PointSource bool
	// Polarity is data.polarity if the direct wave, as the headers give it, is the wavelet upside down.
	Polarity string
	// FreeSurface is true if the direct wave is followed by its ghost.
	FreeSurface bool
}

// fitSource fills in the source's keys. It plans a migration with the draft as it stands, as if it
// were saved at path, since planning measures the direct wave. A 2D line is taken for a field line
// unless its direct wave is that of a line source.
func (d *draft) fitSource(ctx context.Context, path string) error {
	text, err := d.render()
	if err != nil {
		return err
	}
	d.PointSource = d.Is2D
	p, err := planText(ctx, path, string(text))
	if err != nil {
		// The caller plans the written file too, and reports the error then.
		d.addCheck("the direct wave was not measured, since the draft does not run yet. " +
			"Once it does, `rtm plan` says if source.delay is wrong")
		return ctx.Err()
	}
	d.Checks = slices.Concat(d.Checks, p.Earth.Warnings, p.Doubts)
	if p.DirectWave == nil {
		d.addCheck("no direct wave was found in the traces, so source.delay is a guess. " +
			"Check it with `rtm plan -plot`, or by the depth of a known reflector")
	} else {
		d.useDirectWave(p)
	}
	proven := p.DirectWave != nil && p.DirectWave.Certain
	if d.Is2D && !proven {
		assumed := "modelled in 2D"
		if d.PointSource {
			assumed = "shot in the field"
		}
		d.addCheck("the line is taken to be %s, which its traces do not prove. data.point_source is true "+
			"for a field line, and false for one that was modelled in 2D", assumed)
	}
	return ctx.Err()
}

func (d *draft) useDirectWave(p *plan.Plan) {
	wave := p.DirectWave
	d.sourceKeys = sourceKeys{
		Measured:    true,
		Delay:       p.FittedDelay(config.Source{}),
		PointSource: d.Is2D && !wave.Line,
		FreeSurface: !d.Land && p.LacksFreeSurface(),
	}
	if wave.Reversed {
		d.Polarity = p.FittedPolarity(config.Default().Data)
	}
	if d.FreeSurface {
		d.addCheck("the direct wave is followed by its ghost, so propagation.free_surface is true. " +
			"Remove that key if the reflections have been deghosted")
	}
	if wave.Rough {
		d.addCheck("other waves overlap the direct wave, so source.delay may be a third of a period off. " +
			"Check it by the depth of a known reflector")
	}
}

// planText plans the configuration in text, as if it had been read from path.
func planText(ctx context.Context, path, text string) (*plan.Plan, error) {
	c, err := config.Parse(path, text, nil)
	if err != nil {
		return nil, err
	}
	return plan.Make(ctx, plan.Preview, c, runtime.GOMAXPROCS(0))
}
