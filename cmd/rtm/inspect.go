package main

import (
	"context"
	"errors"
	"flag"
	"fmt"

	"rtm.example/rtm/internal/engine"
	"rtm.example/rtm/internal/inspect"
	"rtm.example/rtm/rtm/config"
)

func inspectFile(flags *flag.FlagSet, p *process) action {
	var view inspect.View
	asJSON, model := jsonFlag(flags), gridFlags(flags)
	run, sets := flags.String("config", "", "read with the [model] and [data] keys of this TOML `file`"), settings(flags)
	plot := plotFlags(flags, "a gather or slices of the volume", &view.Record)
	listFlag(flags, &view.At, "at", "draw the slices of a 3D volume through `X,Y,Z` (default the middle)")
	return func(ctx context.Context, files []string) (err error) {
		c := config.Default()
		switch {
		case len(files) != 1:
			err = fmt.Errorf("name one file, not %d: rtm inspect FILE", len(files))
		case *run != "":
			c, err = config.Load(*run, *sets)
		case len(*sets) > 0:
			err = errors.New("-set changes the keys of -config; add that, or make the file with `rtm init`")
		}
		if model.Shape != nil {
			c.Model.Shape = model.Shape
		}
		if model.Spacing != nil {
			c.Model.Spacing = model.Spacing
		}
		if err == nil {
			err = checkPlot(*plot, view.Record != nil || view.At != nil, files[0])
		}
		if err != nil || p.rank > 0 {
			return engine.Refusal(err)
		}
		o := inspect.Options{Model: c.Model, Data: c.Data}
		s, err := inspect.File(ctx, files[0], o)
		if err != nil {
			return engine.Refusal(err)
		}
		if *plot != "" {
			figure, err := s.Figure(ctx, o, view)
			if err != nil {
				return engine.Refusal(err)
			}
			if err := figure.Write(*plot); err != nil {
				return err
			}
		}
		defer p.warn(s.Warnings) // last, where they are seen
		if *asJSON {
			return printJSON(p.out, s)
		}
		return s.WriteText(p.out)
	}
}

func (p *process) warn(warnings []string) {
	for _, warning := range warnings {
		p.console.log("warning: " + warning)
	}
}
