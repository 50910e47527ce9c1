package main

import (
	"context"
	"flag"
	"fmt"

	"al.essio.dev/pkg/shellescape"

	"rtm.example/rtm/internal/run/engine"
	"rtm.example/rtm/internal/tool/initconfig"
	"rtm.example/rtm/rtm"
	"rtm.example/rtm/rtm/config"
)

func initialise(flags *flag.FlagSet, p *process) action {
	out, model := flags.String("out", "run.toml", "the `file` to write, which must not exist"), gridFlags(flags)
	return func(ctx context.Context, files []string) error {
		if p.rank > 0 {
			return nil
		}
		guesses, err := initconfig.Write(ctx, *out, files, *model)
		if err != nil {
			return engine.Refusal(err)
		}
		p.warn(guesses)
		c, err := config.Load(*out, nil)
		if err == nil {
			_, err = rtm.Plan(ctx, c, 0, rtm.Options{})
		}
		if err != nil {
			return engine.Refusal(fmt.Errorf("wrote %s, which needs editing before it runs: %w", *out, err))
		}
		p.console.log(fmt.Sprintf("wrote %s; read it, and then look at: rtm plan -config %s -plot plan.png", *out, shellescape.Quote(*out)))
		return nil
	}
}
