package main

import (
	"context"
	"errors"
	"flag"
	"os/signal"
	"syscall"

	"rtm.example/rtm/internal/run/engine"
	"rtm.example/rtm/internal/tool/demo"
	"rtm.example/rtm/rtm"
	"rtm.example/rtm/rtm/config"
)

// settings declares -set, and returns where its values gather.
func settings(flags *flag.FlagSet) *[]string {
	sets := new([]string)
	flags.Func("set", "override a key, as `table.key=value`; the value is TOML, or a bare word or path; may be repeated", func(s string) error {
		*sets = append(*sets, s)
		return nil
	})
	return sets
}

// configured declares -config and -set, and returns what loads the configuration and joins the other ranks.
func configured(flags *flag.FlagSet, p *process) func(context.Context) (config.Config, error) {
	return configuredOr(flags, p, func([]string) (config.Config, error) {
		return config.Config{}, errors.New("-config is missing; name the run's TOML file, or make one with `rtm init FILE...` or `rtm demo`")
	})
}

// configuredOr is configured for a command that can do without -config, and then gets its configuration from the values of -set alone.
func configuredOr(flags *flag.FlagSet, p *process, bare func(sets []string) (config.Config, error)) func(context.Context) (config.Config, error) {
	path, sets := flags.String("config", "", "the run's TOML `file`"), settings(flags)
	return func(ctx context.Context) (c config.Config, err error) {
		if *path == "" {
			c, err = bare(*sets)
		} else if c, err = config.Load(*path, *sets); err == nil {
			p.timeout = c.Compute.Timeout
		}
		return c, p.join(ctx, engine.Refusal(err))
	}
}

func discardFlag(flags *flag.FlagSet) *bool {
	return flags.Bool("discard-state", false, "start afresh, and move any saved shots to a backup, or remove them if output.backups is 0")
}

func migrate(flags *flag.FlagSet, p *process) action {
	load, discard := configured(flags, p), discardFlag(flags)
	return func(ctx context.Context, _ []string) error {
		o := p.options()
		c, err := load(ctx)
		if err == nil {
			o.World, o.DiscardState = p.world, *discard
			_, err = rtm.Migrate(ctx, c, o)
		}
		return err
	}
}

func model(flags *flag.FlagSet, p *process) action {
	load, discard := configured(flags, p), discardFlag(flags)
	return func(ctx context.Context, _ []string) error {
		o := p.options()
		c, err := load(ctx)
		if err == nil {
			o.World, o.DiscardState = p.world, *discard
			_, err = rtm.Model(ctx, c, o)
		}
		return err
	}
}

func stack(flags *flag.FlagSet, p *process) action {
	load := configuredOr(flags, p, config.ForStack)
	return func(ctx context.Context, folders []string) error {
		signal.Ignore(syscall.SIGHUP) // there is nothing to save part-way, so it goes on
		c, err := load(ctx)
		if err != nil {
			return err
		}
		return rtm.Stack(ctx, c, folders, rtm.Options{World: p.world, Log: p.console.log})
	}
}

func demonstrate(flags *flag.FlagSet, p *process) action {
	folder, sets := flags.String("out", "demo", "the `folder` to work in"), settings(flags)
	var kind demo.Kind
	flags.BoolVar(&kind.ThreeD, "3d", false, "make the model and the survey three-dimensional")
	flags.BoolVar(&kind.TTI, "tti", false, "give the sediments tilted anisotropy")
	return func(ctx context.Context, _ []string) error {
		o := p.options()
		if err := p.join(ctx, nil); err != nil {
			return err
		}
		o.World = p.world
		return demo.Run(ctx, kind, *folder, *sets, o)
	}
}
