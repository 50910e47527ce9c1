// Command rtm is reverse time migration for seismic imaging. Run "rtm -h" for its commands.
//
// This package holds only flags and printing. The work is done by package rtm and by the packages
// in internal/tool. To add a command, write a function like [versionCommand] and list it in
// [commands].
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"rtm.example/rtm/internal/run/engine"
	"rtm.example/rtm/internal/sys/host"
	"rtm.example/rtm/rtm"
)

// These are the exit statuses other than 0.
const (
	statusFailed  = 1  // The command failed while it ran.
	statusInput   = 2  // The command refused its input.
	statusStopped = 75 // The run stopped on request and can resume (EX_TEMPFAIL of sysexits.h).
)

// A command is one subcommand of rtm.
type command struct {
	// The name, the synopsis of the arguments and the summary appear in the help text.
	name, synopsis, summary string
	// positional is true if the command takes arguments other than flags.
	positional bool
	// setup declares the command's flags, and returns the action to run once they are parsed.
	setup func(*flag.FlagSet, *process) action
}

// An action runs a command, given the arguments that are not flags.
type action func(ctx context.Context, arguments []string) error

// commands lists every command. The first is the default, which runs if no command is named.
func commands() []command {
	return []command{{
		name: "migrate", setup: migrateCommand,
		synopsis: "-config run.toml",
		summary: "Migrate the shots to a depth image, or resume a stopped migration. " +
			"Also runs under mpirun or srun.",
	}, {
		name: "demo", setup: demoCommand,
		synopsis: "[-out DIR] [-3d] [-tti]",
		summary: "Make a salt model, model its shots, migrate them and draw the image. " +
			"Leaves a run.toml to edit.",
	}, {
		name: "model", setup: modelCommand,
		synopsis: "-config FILE",
		summary: "Model shots into output.shots, with the geometry of data.files or of [survey]. " +
			"Resumes a stopped run.",
	}, {
		name: "inspect", setup: inspectCommand, positional: true,
		synopsis: "[-json] [-plot FILE.png] FILE",
		summary: "Summarise a SEG-Y, SU, RSF, .npy or raw file as a migration reads it, " +
			"and warn of what looks wrong.",
	}, {
		name: "init", setup: initCommand, positional: true,
		synopsis: "[-out FILE] FILE...",
		summary: "Write a commented run.toml for shots and a model, from their headers and spectrum. " +
			"Overwrites nothing.",
	}, {
		name: "plan", setup: planCommand,
		synopsis: "-config FILE [-ranks N] [-json] [-plot FILE.png]",
		summary: "Check the inputs, and print the grid, shot groups, memory and estimated time, " +
			"without migrating.",
	}, {
		name: "stack", setup: stackCommand, positional: true,
		synopsis: "[-config FILE] STACK...",
		summary:  "Sum raw stacks or work folders, apply the filters and write output.image.",
	}, {
		name: "report", setup: reportCommand, positional: true,
		synopsis: "[REPORT.json] [-trace DIR] [-out FILE] [-json] [-perfetto FILE]",
		summary:  "Write a self-contained HTML page that shows where a run spent its time, and why.",
	}, {
		name: "submit", setup: submitCommand,
		synopsis: "-config FILE -target NAME [-deadline TIME] [-dry-run] [-wait]",
		summary: "Check and size a migration, and start it on a workstation, host list or " +
			"Slurm cluster of targets.toml.",
	}, {
		name: "jobs", setup: jobsCommand, positional: true,
		synopsis: "[show|log|wait|cancel|fetch|forget JOB] [-json]",
		summary:  "List the submitted jobs with their progress, or act on one.",
	}, {
		name: "bench", setup: benchCommand,
		synopsis: "[-shape X,Y,Z] [-device D] [-json]",
		summary:  "Measure the speed of the finite-difference time step alone, on a random wavefield.",
	}, {
		name: "tune", setup: tuneCommand,
		synopsis: "[-config FILE | -shape X,Y,Z] [-for energy] [-json]",
		summary:  "Find the fastest kernel settings for this device, and save them for later runs.",
	}, {
		name: "doctor", setup: doctorCommand,
		synopsis: "[-json]",
		summary:  "Check MPI, cores, devices and the network, alone or under mpirun or srun.",
	}, {
		name: "version", setup: versionCommand,
		summary: "Print the version.",
	}}
}

func main() { os.Exit(run(os.Args[1:])) }

// run runs the command that the arguments name, and returns the exit status.
func run(arguments []string) int {
	host.FitRuntime()
	p := newProcess()
	act, positional, err := parse(p, arguments)
	switch {
	case errors.Is(err, flag.ErrHelp):
		return 0
	case err != nil:
		// The ranks meet first, so that rank 0 prints the error before any rank exits.
		err = p.join(context.Background(), engine.Refusal(err))
	default:
		err = act(context.Background(), positional)
	}
	return p.finish(err)
}

// statusOf returns the exit status for a command's error.
func statusOf(err error) int {
	if failure, ok := errors.AsType[jobFailure](err); ok {
		return failure.job.Last.Status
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

func versionCommand(_ *flag.FlagSet, p *process) action {
	return func(context.Context, []string) error {
		release := "(unknown)"
		if info, ok := debug.ReadBuildInfo(); ok {
			release = info.Main.Version
		}
		_, err := fmt.Fprintf(p.out, "rtm %s, %s, %s/%s\n",
			release, runtime.Version(), runtime.GOOS, runtime.GOARCH)
		return err
	}
}
