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

func initCommand(flags *flag.FlagSet, p *process) action {
	out := flags.String("out", "run.toml", "the `file` to write, which must not exist")
	model := gridFlags(flags)
	return func(ctx context.Context, files []string) error {
		if p.rank > 0 {
			return nil
		}
		guesses, err := initconfig.Write(ctx, *out, files, *model)
		if err != nil {
			return engine.Refusal(err)
		}
		p.console.warn(guesses...)
		if err := checkDraft(ctx, *out); err != nil {
			return engine.Refusal(fmt.Errorf("wrote %s, which needs editing before it runs: %w", *out, err))
		}
		p.console.log(fmt.Sprintf("wrote %s; read it, and then look at: rtm plan -config %s -plot plan.png",
			*out, shellescape.Quote(*out)))
		return nil
	}
}

// checkDraft returns the error with which a migration would refuse the configuration at path.
func checkDraft(ctx context.Context, path string) error {
	c, err := config.Load(path, nil)
	if err != nil {
		return err
	}
	_, err = rtm.Plan(ctx, c, 0, rtm.Options{})
	return err
}
