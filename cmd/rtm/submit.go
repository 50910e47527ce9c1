package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"time"

	"rtm.example/rtm/internal/run/engine"
	"rtm.example/rtm/internal/tool/launch"
	"rtm.example/rtm/internal/tool/launch/target"
)

// submitOptions holds the flags of rtm submit, other than -set.
type submitOptions struct {
	config, target, targetsFile string
	deadline                    time.Duration
	nodes                       int
	discardState, dryRun, wait  bool
}

func submitCommand(flags *flag.FlagSet, p *process) action {
	var o submitOptions
	flags.StringVar(&o.config, "config", "", "the run's TOML `file`")
	flags.StringVar(&o.target, "target", "", "the `name` of a table in the targets' file")
	flags.StringVar(&o.targetsFile, "targets", "", "the targets' `file` (default ~/.config/rtm/targets.toml)")
	flags.DurationVar(&o.deadline, "deadline", 0,
		"take the fewest nodes that are estimated to finish in this `time`, such as 6h")
	flags.IntVar(&o.nodes, "nodes", 0, "take `N` nodes, overriding the target's nodes and ranks")
	flags.BoolVar(&o.discardState, "discard-state", false, "move the saved shots to a backup once, "+
		"before the job is queued, or remove them if output.backups is 0")
	flags.BoolVar(&o.dryRun, "dry-run", false, "print the script, and submit nothing")
	flags.BoolVar(&o.wait, "wait", false,
		"show the log until the job ends, fetch its results, and exit with its status")
	sets := setFlag(flags)
	return func(ctx context.Context, _ []string) error {
		if err := o.check(); err != nil {
			return engine.Refusal(err)
		}
		t, err := target.Find(o.targetsFile, o.target)
		if err != nil {
			return engine.Refusal(err)
		}
		if o.nodes > 0 {
			t.Nodes = o.nodes
			t.Ranks = 0
		}
		draft, err := launch.Prepare(ctx, launch.Request{
			File: o.config, Sets: *sets, Target: t,
			Deadline: o.deadline, DiscardState: o.discardState, Log: p.console.log,
		})
		if err != nil {
			return engine.Refusal(err)
		}
		p.logJobSize(draft, t)
		if o.dryRun {
			return p.printScript(draft.Script)
		}
		return p.submitJob(ctx, draft, o.wait)
	}
}

func (o submitOptions) check() error {
	switch {
	case o.config == "":
		return errors.New("-config is missing; name the run's TOML file")
	case o.deadline < 0 || o.nodes < 0:
		return fmt.Errorf("-deadline %v and -nodes %d must not be negative", o.deadline, o.nodes)
	case o.dryRun && o.wait:
		return errors.New("-dry-run starts no job to wait for; remove it or -wait")
	}
	return nil
}

// printScript prints a job's script on rank 0. It bypasses p.out, which would change a Latin-1 path.
func (p *process) printScript(script string) error {
	if p.rank > 0 {
		return nil
	}
	_, err := os.Stdout.WriteString(printableScript(script))
	return err
}

// logJobSize logs the plan's warnings, the resources that the job takes, and its estimated cost.
func (p *process) logJobSize(d *launch.Draft, t target.Target) {
	s := d.Size
	p.console.warn(d.Warnings...)
	if s.Assumed != "" {
		p.console.log(fmt.Sprintf("%s is assumed to have %s", t.Name, s.Assumed))
	}
	p.console.log(fmt.Sprintf("%d of %d shots to do on %s; nodes: %d, GPUs: %d, ranks: %d, ranks per shot: %d",
		d.Shots-d.Saved, d.Shots, t.Name, s.Nodes, s.Nodes*s.GPUs, s.Ranks, s.RanksPerShot))
	estimate := fmt.Sprintf("estimated from nominal speeds: %.2f hours (%v), %.2f node-hours",
		s.Estimate.Hours(), roundDuration(s.Estimate.Seconds()), s.NodeHours())
	if t.Price > 0 {
		estimate += fmt.Sprintf(", cost %.2f", t.Price*s.NodeHours())
	}
	if t.Kind == target.Slurm {
		estimate += fmt.Sprintf("; wall time %v", s.Wall(t))
	}
	p.console.log(estimate)
}

// submitJob starts the job and prints its name. If wait is true, it follows the job to its end.
func (p *process) submitJob(ctx context.Context, d *launch.Draft, wait bool) error {
	j := d.Job
	if j.SSH != "" {
		p.console.log(fmt.Sprintf("copying the inputs to %s:%s", j.SSH, j.Root))
	}
	records, err := launch.UserRecords()
	if err != nil {
		return engine.Refusal(err)
	}
	if err := d.Submit(ctx, records); err != nil {
		return engine.Refusal(err)
	}
	p.console.log(fmt.Sprintf("submitted %s as job %s; its log is %s", j.Name, j.ID, j.LogPath()))
	fmt.Fprintln(p.out, j.Name)
	if !wait {
		return nil
	}
	return p.awaitJob(ctx, records, j)
}
