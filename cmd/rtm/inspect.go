package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"strings"

	"rtm.example/rtm/internal/engine"
	"rtm.example/rtm/internal/inspect"
	"rtm.example/rtm/rtm/config"
)

// listFlag declares a flag that takes numbers with commas between them.
func listFlag[T int | float64](flags *flag.FlagSet, list *[]T, name, usage string) {
	flags.Func(name, usage, func(s string) error {
		*list = nil
		for word := range strings.SplitSeq(s, ",") {
			var v T
			if _, err := fmt.Sscanln(word, &v); err != nil || !(v > 0 && float64(v) < 1e12) {
				return errors.New("give positive numbers with commas between them, one for each axis")
			}
			*list = append(*list, v)
		}
		return nil
	})
}

// gridFlags declares the flags that stand for model.shape and model.spacing.
func gridFlags(flags *flag.FlagSet) *config.Model {
	m := new(config.Default().Model)
	listFlag(flags, &m.Shape, "shape", "samples of a raw model along `X,Z` or X,Y,Z")
	listFlag(flags, &m.Spacing, "spacing", "metres between a model's samples along `X,Z` or X,Y,Z, if its file does not say")
	return m
}

func inspectFile(flags *flag.FlagSet, p *process) action {
	asJSON, model := jsonFlag(flags), gridFlags(flags)
	return func(ctx context.Context, files []string) error {
		if len(files) != 1 {
			return engine.Refusal(fmt.Errorf("name one file, not %d: rtm inspect FILE", len(files)))
		}
		if p.rank > 0 {
			return nil
		}
		s, err := inspect.File(ctx, files[0], inspect.Options{Model: *model, Data: config.Default().Data})
		if err != nil {
			return engine.Refusal(err)
		}
		if *asJSON {
			err = printJSON(p.out, s)
		} else {
			err = s.WriteText(p.out)
		}
		for _, warning := range s.Warnings {
			p.console.log("warning: " + warning)
		}
		return err
	}
}
