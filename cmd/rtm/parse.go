package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// parse finds the command that the arguments name, and reads its flags. It returns the command's
// action and the arguments that are not flags. If the arguments ask for help, parse prints it and
// returns [flag.ErrHelp].
func parse(p *process, arguments []string) (act action, positional []string, err error) {
	if len(arguments) == 0 {
		return nil, nil, errors.New("nothing to do; " +
			"migrate with `rtm -config run.toml`, try `rtm demo`, or see `rtm -h`")
	}
	first := arguments[0]
	switch {
	case first == "help" && len(arguments) > 1:
		return parse(p, []string{arguments[1], "-h"})
	case slices.Contains([]string{"help", "-h", "-help", "--help"}, first):
		printOverview(p.out)
		return nil, nil, flag.ErrHelp
	case first == "-version" || first == "--version":
		return parse(p, []string{"version"})
	case strings.HasPrefix(first, "-"):
		return commands()[0].parse(p, arguments)
	}
	c, err := findCommand(first)
	if err != nil {
		return nil, nil, err
	}
	return c.parse(p, arguments[1:])
}

// parse is like the function [parse], given the arguments that follow the command's name.
func (c command) parse(p *process, arguments []string) (act action, positional []string, err error) {
	flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	act = c.setup(flags, p)
	positional, err = parseInterleaved(flags, arguments)
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprintf(p.out, "Usage: %s\n\n%s\n\n", c.usage(), c.summary)
		flags.SetOutput(p.out)
		flags.PrintDefaults()
		return nil, nil, err
	case err != nil:
		return nil, nil, fmt.Errorf("%w; see `rtm %s -h`", err, c.name)
	case len(positional) > 0 && !c.positional:
		return nil, nil, fmt.Errorf("%q is not a flag; the usage is: %s", positional[0], c.usage())
	}
	return act, positional, nil
}

// parseInterleaved reads flags that come before, between or after the other arguments, and
// returns those. [flag.FlagSet.Parse] alone stops at the first argument that is not a flag.
func parseInterleaved(flags *flag.FlagSet, arguments []string) (positional []string, err error) {
	for {
		if err := flags.Parse(arguments); err != nil {
			return nil, err
		}
		if flags.NArg() == 0 {
			return positional, nil
		}
		positional = append(positional, flags.Arg(0))
		arguments = flags.Args()[1:]
	}
}

// findCommand returns the named command, or an error that suggests the most similar name.
func findCommand(name string) (command, error) {
	nearest := slices.MinFunc(commands(), func(a, b command) int {
		return levenshtein.ComputeDistance(a.name, name) - levenshtein.ComputeDistance(b.name, name)
	})
	switch {
	case nearest.name == name:
		return nearest, nil
	case strings.HasSuffix(strings.ToLower(name), ".toml"):
		return command{}, fmt.Errorf("%q is not a command; to migrate, run `rtm -config %s`", name, name)
	}
	return command{}, fmt.Errorf("%q is not a command; did you mean %q? `rtm -h` lists them",
		name, nearest.name)
}

// usage returns the command line to show in help. It leaves out the name of the default command.
func (c command) usage() string {
	return strings.TrimSpace(strings.Replace("rtm "+c.name+" "+c.synopsis, "migrate ", "", 1))
}

// printOverview prints the help text that lists every command.
func printOverview(w io.Writer) {
	fmt.Fprint(w, "rtm is reverse time migration for seismic imaging.\n\n")
	for _, c := range commands() {
		fmt.Fprintf(w, "  %s\n      %s\n", c.usage(), c.summary)
	}
	fmt.Fprint(w, `
-set table.key=value overrides a key of the -config file, and may be repeated.
"rtm help COMMAND" lists a command's flags. For a migration, use "rtm help migrate".
Exit status: 0 done, 1 failed while running, 2 bad input, 75 stopped and resumable.
`)
}
