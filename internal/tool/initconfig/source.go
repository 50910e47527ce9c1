package initconfig

import (
	"context"
	"runtime"

	"rtm.example/rtm/internal/run/plan"
	"rtm.example/rtm/rtm/config"
)

// source is the keys that are read from the direct wave.
type source struct {
	Measured    bool // the traces hold a direct wave
	Delay       float64
	PointSource bool
	Reversed    bool
	Certain     bool // the direct wave proves the last two
	FreeSurface bool // the direct wave is followed by its ghost
}

// fitSource plans a migration with the draft as it stands, which is to be saved at path, and takes the delay
// and the kind of source from its direct wave. A 2D line is taken for a field line unless that wave shows a line source.
func (d *draft) fitSource(ctx context.Context, path string) error {
	text, err := d.text()
	if err != nil {
		return err
	}
	d.PointSource = d.Line
	p, err := planOf(ctx, path, string(text))
	switch {
	case err != nil: // the caller's own check of the draft names the cause
		d.check("the direct wave was not measured, since the draft does not run yet. Once it does, `rtm plan` says if source.delay is wrong")
	case p.DirectWave == nil:
		d.check("no direct wave was found in the traces, so source.delay is a guess. Check it with `rtm plan -plot`, or by the depth of a known reflector")
	default:
		wave := p.DirectWave
		d.source = source{Measured: true, Delay: p.FittedDelay(config.Source{}), PointSource: d.Line && !wave.Line, Reversed: wave.Reversed, Certain: wave.Certain}
		d.FreeSurface = !d.Land && p.LacksFreeSurface()
		if d.FreeSurface {
			d.check("the direct wave is followed by its ghost, so propagation.free_surface is true. Remove that key if the reflections have been deghosted")
		}
		if wave.Rough {
			d.check("other waves overlap the direct wave, so source.delay may be a third of a period off. Check it by the depth of a known reflector")
		}
	}
	if err == nil && d.Line && !d.Certain {
		taken := map[bool]string{true: "shot in the field", false: "modelled in 2D"}[d.PointSource]
		d.check("the line is taken to be %s, which its traces do not prove. data.point_source is true for a field line, and false for one that was modelled in 2D", taken)
	}
	return ctx.Err()
}

func planOf(ctx context.Context, path, text string) (*plan.Plan, error) {
	c, err := config.Parse(path, text, nil)
	if err != nil {
		return nil, err
	}
	return plan.Make(ctx, plan.Preview, c, runtime.GOMAXPROCS(0))
}
