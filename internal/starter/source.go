package starter

import (
	"context"
	"runtime"

	"rtm.example/rtm/internal/plan"
	"rtm.example/rtm/rtm/config"
)

// source is the keys that are read from the direct wave.
type source struct {
	Measured    bool // the traces hold a direct wave
	Delay       float64
	PointSource bool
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
	case p.DirectWave == nil && d.Line:
		d.check("the traces hold no direct wave, so source.delay is a guess, and the line is taken for a field line. " +
			"Check the depth of a known reflector, and remove data.point_source if the shots were modelled in 2D")
	case p.DirectWave == nil:
		d.check("the traces hold no direct wave, so source.delay is a guess. Check the depth of a known reflector")
	default:
		d.source = source{true, p.FittedDelay(config.Source{}), d.Line && !p.DirectWave.FromLineSource}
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
