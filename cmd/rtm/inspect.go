package main

import (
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

func inspectCommand(flags *flag.FlagSet, p *process) action {
	asJSON := jsonFlag(flags)
	load := readingFlags(flags)
	plot := plotFlags(flags, "a gather or slices of the volume")
	var at []float64
	listFlag(flags, &at, "at", "draw the slices of a 3D volume through `X,Y,Z` (default the middle)")
	return func(ctx context.Context, files []string) error {
		c, err := load()
		if err != nil {
			return engine.Refusal(err)
		}
		if err := checkPlot(plot.path, plot.shot != nil || at != nil); err != nil {
			return engine.Refusal(err)
		}
		if len(files) != 1 {
			return engine.Refusal(fmt.Errorf("name one file, not %d: rtm inspect FILE", len(files)))
		}
		if p.rank > 0 {
			return nil
		}
		summary, err := inspect.File(ctx, files[0], readingOptions(c))
		if err != nil {
			return engine.Refusal(err)
		}
		summary.CrossCheck(ctx, c)
		if plot.path != "" {
			view := inspect.View{Record: plot.shot, At: at}
			if err := p.plotFile(ctx, summary, c, view, plot.path); err != nil {
				return err
			}
		}
		defer p.console.warn(summary.Warnings...) // They come last, so that they stay on the screen.
		if *asJSON {
			return printJSON(p.out, summary)
		}
		return summary.WriteText(p.out)
	}
}

// readingFlags declares the flags that say how to read a file. It returns a function that combines
// their values into a configuration, in which -shape and -spacing override the keys of -config.
func readingFlags(flags *flag.FlagSet) func() (config.Config, error) {
	path := flags.String("config", "", "read with the [model] and [data] keys of this TOML `file`")
	sets := setFlag(flags)
	given := gridFlags(flags)
	return func() (c config.Config, err error) {
		switch {
		case *path != "":
			c, err = config.Load(*path, *sets)
		case len(*sets) > 0:
			err = errors.New("-set changes the keys of -config; add that, or make the file with `rtm init`")
		default:
			c = config.Default()
		}
		if err != nil {
			return c, err
		}
		if given.Shape != nil {
			c.Model.Shape = given.Shape
		}
		if given.Spacing != nil {
			c.Model.Spacing = given.Spacing
		}
		return c, nil
	}
}

func readingOptions(c config.Config) inspect.Options {
	return inspect.Options{Model: c.Model, Data: c.Data}
}

// plotFile draws a view of the inspected file, and writes it to the PNG file at path.
func (p *process) plotFile(
	ctx context.Context, s *inspect.Summary, c config.Config, view inspect.View, path string,
) error {
	// SameFile is false if either file is missing, so the errors do not matter.
	input, _ := os.Stat(s.File)
	output, _ := os.Stat(path)
	if os.SameFile(input, output) {
		return engine.Refusal(fmt.Errorf(
			"-plot: %s is the input, and would be overwritten; choose another name", path))
	}
	figure, err := s.Figure(ctx, readingOptions(c), view)
	if err != nil {
		return engine.Refusal(err)
	}
	if err := atomicfile.Check(path); err != nil {
		return engine.Refusal(err)
	}
	options := p.replaceOptions(volume.Files(s.File)...)
	options.Backups = engine.Backups(c, p.console.log).WithInputs(s.File)
	return atomicfile.Replace(path, options, figure.WritePNG)
}
