package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"rtm.example/rtm/internal/run/engine"
	"rtm.example/rtm/rtm/config"
)

// This file declares the flags that several commands share.

func jsonFlag(flags *flag.FlagSet) *bool { return flags.Bool("json", false, "print JSON") }

func discardFlag(flags *flag.FlagSet) *bool {
	return flags.Bool("discard-state", false,
		"start afresh, and move any saved shots to a backup, or remove them if output.backups is 0")
}

// setFlag declares -set, and returns the list to which each use of it appends its value.
func setFlag(flags *flag.FlagSet) *[]string {
	const usage = "override a key, as `table.key=value`; " +
		"the value is TOML, or a bare word or path; may be repeated"
	sets := new([]string)
	flags.Func("set", usage, func(s string) error {
		*sets = append(*sets, s)
		return nil
	})
	return sets
}

// A configLoader loads the configuration that the flags name, and then joins the other ranks.
// Every rank must call it. If any rank fails, all of them get that error.
type configLoader func(context.Context) (config.Config, error)

// configFlags declares -config, which the user must give, and -set.
func configFlags(flags *flag.FlagSet, p *process) configLoader {
	return optionalConfigFlags(flags, p, func([]string) (config.Config, error) {
		return config.Config{}, errors.New("-config is missing; name the run's TOML file, " +
			"or make one with `rtm init FILE...` or `rtm demo`")
	})
}

// optionalConfigFlags declares -config and -set. If the user gives no -config, fromSets makes the
// configuration from the values of -set.
func optionalConfigFlags(
	flags *flag.FlagSet, p *process, fromSets func(sets []string) (config.Config, error),
) configLoader {
	path := flags.String("config", "", "the run's TOML `file`")
	sets := setFlag(flags)
	load := func() (config.Config, error) {
		if *path == "" {
			return fromSets(*sets)
		}
		c, err := config.Load(*path, *sets)
		if err != nil {
			return c, err
		}
		p.timeout = c.Compute.Timeout
		return c, nil
	}
	return func(ctx context.Context) (config.Config, error) {
		c, err := load()
		return c, p.join(ctx, engine.Refusal(err))
	}
}

// listFlag declares a flag that takes numbers with commas between them.
func listFlag[T int | float64](flags *flag.FlagSet, list *[]T, name, usage string) {
	flags.Func(name, usage, func(s string) error {
		*list = nil
		for word := range strings.SplitSeq(s, ",") {
			var v T
			if _, err := fmt.Sscanln(word, &v); err != nil {
				return errors.New("give numbers with commas between them, one for each axis")
			}
			*list = append(*list, v)
		}
		return nil
	})
}

// gridFlags declares -shape and -spacing, which fill those keys of the returned [model] table.
func gridFlags(flags *flag.FlagSet) *config.Model {
	m := new(config.Default().Model)
	listFlag(flags, &m.Shape, "shape", "samples of a raw model along `X,Z` or X,Y,Z")
	listFlag(flags, &m.Spacing, "spacing",
		"metres between a model's samples along `X,Z` or X,Y,Z, if its file does not store them")
	return m
}

// plotOptions holds the values of -plot and -shot.
type plotOptions struct {
	// path names the PNG file to write. It is empty if nothing is to be drawn.
	path string
	// shot is the field record number to draw, or nil for the middle one.
	shot *int
}

// plotFlags declares -plot and -shot. The subject says in the help text what is drawn.
func plotFlags(flags *flag.FlagSet, subject string) *plotOptions {
	const shotUsage = "draw the gather with this field record `number` (default the middle one)"
	o := new(plotOptions)
	flags.StringVar(&o.path, "plot", "", "draw "+subject+" in this PNG `file`")
	flags.Func("shot", shotUsage, func(s string) error {
		n, err := strconv.Atoi(s)
		if err != nil {
			return errors.New("give one field record number")
		}
		o.shot = &n
		return nil
	})
	return o
}

// checkPlot refuses a choice of view, such as -shot, that comes without -plot. It also refuses a
// path that does not end in .png: in "rtm inspect -plot shots.sgy", that path is the input.
func checkPlot(path string, viewChosen bool) error {
	if path == "" && viewChosen {
		return errors.New("nothing is drawn without -plot; add -plot FILE.png")
	}
	if path != "" && !strings.EqualFold(filepath.Ext(path), ".png") {
		return fmt.Errorf("-plot is %q; name the picture to write, such as -plot look.png", path)
	}
	return nil
}
