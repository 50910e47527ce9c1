package main

import (
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"rtm.example/rtm/rtm/config"
)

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

// gridFlags declares the flags that stand for model.shape and model.spacing.
func gridFlags(flags *flag.FlagSet) *config.Model {
	m := new(config.Default().Model)
	listFlag(flags, &m.Shape, "shape", "samples of a raw model along `X,Z` or X,Y,Z")
	listFlag(flags, &m.Spacing, "spacing", "metres between a model's samples along `X,Z` or X,Y,Z, if its file does not say")
	return m
}

// plotFlags declares -plot and -shot, and returns where the picture's path goes.
func plotFlags(flags *flag.FlagSet, what string, shot **int) *string {
	flags.Func("shot", "draw the gather with this field record `number` (default the middle one)", func(s string) error {
		n, err := strconv.Atoi(s)
		if *shot = &n; err != nil {
			return errors.New("give one field record number")
		}
		return nil
	})
	return flags.String("plot", "", "draw "+what+" in this PNG `file`")
}

// checkPlot refuses a choice of what to draw without -plot, and a name that is not a picture's, as when the input follows the flag.
func checkPlot(path string, chosen bool) error {
	if path == "" && chosen {
		return errors.New("nothing is drawn without -plot; add -plot FILE.png")
	}
	if path != "" && !strings.EqualFold(filepath.Ext(path), ".png") {
		return fmt.Errorf("-plot is %q; name the picture to write, such as -plot look.png", path)
	}
	return nil
}
