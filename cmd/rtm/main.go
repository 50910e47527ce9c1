// Command rtm is reverse time migration for seismic imaging. Run "rtm -h" for its commands.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"rtm.example/rtm/internal/run/engine"
	"rtm.example/rtm/internal/sys/host"
	"rtm.example/rtm/rtm"
)

// Exit statuses, beside 0.
const (
	statusFailed  = 1
	statusInput   = 2
	statusStopped = 75 // EX_TEMPFAIL
)

// A command declares its flags, and returns what runs once they are parsed.
type command struct {
	name, arguments, summary string
	folders                  bool // whether it takes arguments beside flags
	setup                    func(*flag.FlagSet, *process) action
}

type action func(ctx context.Context, arguments []string) error

// commands lists them; the first needs no name.
func commands() []command {
	return []command{
		{"migrate", "-config run.toml", "Migrate the shots to a depth image. The same line runs alone, under mpirun and under srun, and resumes a stopped run.", false, migrate},
		{"demo", "[-out DIR] [-3d] [-tti]", "Make a salt model, model its shots, migrate them and draw the image. Leaves a run.toml to edit.", false, demonstrate},
		{"model", "-config FILE", "Model shots into output.shots, with the geometry of data.files or of [survey]. Resumes a stopped run.", false, model},
		{"inspect", "[-json] [-plot FILE.png] FILE", "Summarise a SEG-Y, SU, RSF, .npy or raw file as a migration reads it, and warn of what looks wrong.", true, inspectFile},
		{"init", "[-out FILE] FILE...", "Write a commented run.toml for shots and a model, from their headers and spectrum. Overwrites nothing.", true, initialise},
		{"plan", "-config FILE [-ranks N] [-json] [-plot FILE.png]", "Check the inputs, and print the grid, shot groups, memory and estimated time. Computes nothing.", false, plan},
		{"stack", "[-config FILE] STACK...", "Sum raw stacks or work folders, apply the filters and write output.image.", true, stack},
		{"report", "[REPORT.json] [-trace DIR] [-out FILE] [-json] [-perfetto FILE]", "Say why a run was slow, on a page that needs no network.", true, explain},
		{"submit", "-config FILE -target NAME [-deadline TIME] [-dry-run] [-wait]", "Check and size a migration, and start it on a workstation, host list or Slurm cluster of targets.toml.", false, submit},
		{"jobs", "[show|log|wait|cancel|fetch|forget JOB] [-json]", "List the submitted jobs with their progress, or act on one.", true, jobs},
		{"bench", "[-shape X,Y,Z] [-device D] [-json]", "Time the bare time step on a random field.", false, benchmark},
		{"tune", "[-config FILE | -shape X,Y,Z] [-for energy] [-json]", "Find the fastest way for this device to take a run's steps, and keep it for later runs.", false, tune},
		{"doctor", "[-json]", "Examine MPI, cores, devices and the network, alone or under a launcher.", false, examine},
		{"version", "", "Print the version.", false, version},
	}
}

func main() { os.Exit(run(os.Args[1:])) }

func run(arguments []string) int {
	host.FitRuntime()
	p := newProcess()
	act, rest, err := parse(p, arguments)
	switch {
	case errors.Is(err, flag.ErrHelp):
		return 0
	case err != nil:
		err = p.join(context.Background(), engine.Refusal(err)) // so that one rank says it, before any leaves
	default:
		err = act(context.Background(), rest)
	}
	return p.leave(err)
}

func status(err error) int {
	if end, ok := errors.AsType[jobEnd](err); ok {
		return end.job.Last.Status
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, rtm.ErrInput):
		return statusInput
	case errors.Is(err, rtm.ErrStopped):
		return statusStopped
	}
	return statusFailed
}

// parse finds the command and reads its flags, which may come before or after its arguments.
func parse(p *process, arguments []string) (act action, rest []string, err error) {
	if len(arguments) == 0 {
		return nil, nil, errors.New("nothing to do; migrate with `rtm -config run.toml`, try `rtm demo`, or see `rtm -h`")
	}
	c, first := commands()[0], arguments[0]
	switch {
	case first == "help" && len(arguments) > 1:
		return parse(p, []string{arguments[1], "-h"})
	case slices.Contains([]string{"help", "-h", "-help", "--help"}, first):
		overview(p.out)
		return nil, nil, flag.ErrHelp
	case first == "-version" || first == "--version":
		return parse(p, []string{"version"})
	case !strings.HasPrefix(first, "-"):
		if c, err = find(first); err != nil {
			return nil, nil, err
		}
		arguments = arguments[1:]
	}
	flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	act = c.setup(flags, p)
	for err = flags.Parse(arguments); err == nil && flags.NArg() > 0; err = flags.Parse(flags.Args()[1:]) {
		rest = append(rest, flags.Arg(0))
	}
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprintf(p.out, "Usage: %s\n\n%s\n\n", c.line(), c.summary)
		flags.SetOutput(p.out)
		flags.PrintDefaults()
	case err != nil:
		err = fmt.Errorf("%w; see `rtm %s -h`", err, c.name)
	case len(rest) > 0 && !c.folders:
		err = fmt.Errorf("%q is not a flag; the usage is: %s", rest[0], c.line())
	}
	return act, rest, err
}

func find(name string) (command, error) {
	c := slices.MinFunc(commands(), func(a, b command) int {
		return levenshtein.ComputeDistance(a.name, name) - levenshtein.ComputeDistance(b.name, name)
	})
	switch {
	case c.name == name:
		return c, nil
	case strings.HasSuffix(strings.ToLower(name), ".toml"):
		return c, fmt.Errorf("%q is not a command; to migrate, run `rtm -config %s`", name, name)
	}
	return c, fmt.Errorf("%q is not a command; did you mean %q? `rtm -h` lists them", name, c.name)
}

func (c command) line() string {
	return strings.TrimSpace(strings.Replace("rtm "+c.name+" "+c.arguments, "migrate ", "", 1))
}

func overview(w io.Writer) {
	fmt.Fprint(w, "rtm is reverse time migration for seismic imaging.\n\n")
	for _, c := range commands() {
		fmt.Fprintf(w, "  %s\n      %s\n", c.line(), c.summary)
	}
	fmt.Fprint(w, `
-set table.key=value overrides a key of the file, and may be repeated.
"rtm help COMMAND" lists a command's flags; a migration's are under "migrate".
Exit status: 0 done, 1 failed while running, 2 bad input, 75 stopped and resumable.
`)
}
