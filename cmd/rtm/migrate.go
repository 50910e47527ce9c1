package main

import (
	"context"
	"flag"
	"os/signal"
	"syscall"

	"rtm.example/rtm/rtm"
	"rtm.example/rtm/rtm/config"
	"rtm.example/rtm/rtm/result"
)

func migrateCommand(flags *flag.FlagSet, p *process) action {
	return resumableCommand(flags, p, rtm.Migrate)
}

func modelCommand(flags *flag.FlagSet, p *process) action {
	return resumableCommand(flags, p, rtm.Model)
}

// A runFunc is [rtm.Migrate] or [rtm.Model].
type runFunc func(context.Context, config.Config, rtm.Options) (*result.Report, error)

// resumableCommand sets up a command that works through the shots of a configuration. A signal
// stops it, and the same command line then resumes it.
func resumableCommand(flags *flag.FlagSet, p *process, run runFunc) action {
	load := configFlags(flags, p)
	discard := discardFlag(flags)
	return func(ctx context.Context, _ []string) error {
		p.stopOnSignals()
		c, err := load(ctx)
		if err != nil {
			return err
		}
		options := p.runOptions()
		options.DiscardState = *discard
		_, err = run(ctx, c, options)
		return err
	}
}

func stackCommand(flags *flag.FlagSet, p *process) action {
	load := optionalConfigFlags(flags, p, config.ForStack)
	return func(ctx context.Context, folders []string) error {
		signal.Ignore(syscall.SIGHUP) // Stacking cannot be saved part-way, so it runs to the end.
		c, err := load(ctx)
		if err != nil {
			return err
		}
		return rtm.Stack(ctx, c, folders, rtm.Options{World: p.world, Log: p.console.log})
	}
}
