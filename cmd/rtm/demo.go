package main

import (
	"context"
	"flag"

	"rtm.example/rtm/internal/tool/demo"
)

func demoCommand(flags *flag.FlagSet, p *process) action {
	folder := flags.String("out", "demo", "the `folder` to work in")
	sets := setFlag(flags)
	var kind demo.Kind
	flags.BoolVar(&kind.ThreeD, "3d", false, "make the model and the survey three-dimensional")
	flags.BoolVar(&kind.TTI, "tti", false, "give the sediments tilted transverse isotropy (TTI)")
	return func(ctx context.Context, _ []string) error {
		p.stopOnSignals()
		if err := p.join(ctx, nil); err != nil {
			return err
		}
		return demo.Run(ctx, kind, *folder, *sets, p.runOptions())
	}
}
