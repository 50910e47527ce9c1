package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"

	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/internal/run/engine"
	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/internal/tool/inspect"
	"rtm.example/rtm/rtm/config"
)

func inspectFile(flags *flag.FlagSet, p *process) action {
	var view inspect.View
	asJSON, keys, plot := jsonFlag(flags), readingFlags(flags), plotFlags(flags, "a gather or slices of the volume", &view.Record)
	listFlag(flags, &view.At, "at", "draw the slices of a 3D volume through `X,Y,Z` (default the middle)")
	return func(ctx context.Context, files []string) error {
		c, err := keys()
		o := inspect.Options{Model: c.Model, Data: c.Data}
		if err = cmp.Or(err, checkPlot(*plot, view.Record != nil || view.At != nil)); err == nil && len(files) != 1 {
			err = fmt.Errorf("name one file, not %d: rtm inspect FILE", len(files))
		}
		if err != nil || p.rank > 0 {
			return engine.Refusal(err)
		}
		s, err := inspect.File(ctx, files[0], o)
		if err != nil {
			return engine.Refusal(err)
		}
		replacing := p.replacing(volume.Files(files[0])...)
		replacing.Backups = engine.Backups(c, p.console.log).WithInputs(files...)
		if err := drawFile(ctx, s, o, view, *plot, replacing); err != nil {
			return err
		}
		defer p.warn(s.Warnings) // last, where they are seen
		if *asJSON {
			return printJSON(p.out, s)
		}
		return s.WriteText(p.out)
	}
}

// readingFlags declares those that say how to read a file, and returns what gathers them.
func readingFlags(flags *flag.FlagSet) func() (config.Config, error) {
	path, sets, given := flags.String("config", "", "read with the [model] and [data] keys of this TOML `file`"), settings(flags), gridFlags(flags)
	return func() (c config.Config, err error) {
		c = config.Default()
		if *path != "" {
			c, err = config.Load(*path, *sets)
		} else if len(*sets) > 0 {
			err = errors.New("-set changes the keys of -config; add that, or make the file with `rtm init`")
		}
		if given.Shape != nil {
			c.Model.Shape = given.Shape
		}
		if given.Spacing != nil {
			c.Model.Spacing = given.Spacing
		}
		return c, err
	}
}

func drawFile(ctx context.Context, s *inspect.Summary, o inspect.Options, view inspect.View, path string, replacing atomicfile.Options) error {
	if path == "" {
		return nil
	}
	out, _ := os.Stat(path)
	if in, _ := os.Stat(s.File); os.SameFile(in, out) {
		return engine.Refusal(fmt.Errorf("-plot: %s is the input, and would be overwritten; choose another name", path))
	}
	figure, err := s.Figure(ctx, o, view)
	if err = cmp.Or(err, atomicfile.Check(path)); err != nil {
		return engine.Refusal(err)
	}
	return atomicfile.Replace(path, replacing, figure.WritePNG)
}

func (p *process) warn(warnings []string) {
	for _, warning := range warnings {
		p.console.log("warning: " + warning)
	}
}
