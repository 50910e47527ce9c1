package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"

	"rtm.example/rtm/internal/run/engine"
	"rtm.example/rtm/internal/tool/launch"
	"rtm.example/rtm/internal/tool/launch/target"
)

func submit(flags *flag.FlagSet, p *process) action {
	r := launch.Request{Log: p.console.log}
	flags.StringVar(&r.File, "config", "", "the run's TOML `file`")
	flags.DurationVar(&r.Deadline, "deadline", 0, "take the fewest nodes that are estimated to finish in this `time`, such as 6h")
	flags.BoolVar(&r.DiscardState, "discard-state", false, "move the saved shots to a backup once, before the job is queued, or remove them if output.backups is 0")
	sets := settings(flags)
	name := flags.String("target", "", "the `name` of a table in the targets' file")
	file := flags.String("targets", "", "the targets' `file` (default ~/.config/rtm/targets.toml)")
	nodes := flags.Int("nodes", 0, "take `N` nodes, whatever the target's nodes and ranks")
	dry := flags.Bool("dry-run", false, "print the script, and submit nothing")
	wait := flags.Bool("wait", false, "show the log until the job ends, fetch its results, and exit with its status")
	return func(ctx context.Context, _ []string) (err error) {
		switch r.Sets = *sets; {
		case r.File == "":
			err = errors.New("-config is missing; name the run's TOML file")
		case r.Deadline < 0 || *nodes < 0:
			err = fmt.Errorf("-deadline %v and -nodes %d must not be negative", r.Deadline, *nodes)
		case *dry && *wait:
			err = errors.New("-dry-run starts no job to wait for; remove it or -wait")
		default:
			r.Target, err = target.Find(*file, *name)
		}
		if err != nil {
			return engine.Refusal(err)
		}
		if *nodes > 0 {
			r.Target.Nodes, r.Target.Ranks = *nodes, 0
		}
		draft, err := launch.Prepare(ctx, r)
		if err != nil {
			return engine.Refusal(err)
		}
		if p.describe(draft, r.Target); *dry {
			_, err = io.WriteString(p.out, draft.Script)
			return err
		}
		return p.queue(ctx, draft, *wait)
	}
}

func (p *process) describe(d *launch.Draft, t target.Target) {
	s, log := d.Size, p.console.log
	for _, warning := range d.Warnings {
		log("warning: " + warning)
	}
	if s.Assumed != "" {
		log(fmt.Sprintf("%s is assumed to have %s", t.Name, s.Assumed))
	}
	log(fmt.Sprintf("%d of %d shots to do on %s; nodes: %d, GPUs: %d, ranks: %d, ranks per shot: %d",
		d.Shots-d.Saved, d.Shots, t.Name, s.Nodes, s.Nodes*s.GPUs, s.Ranks, s.RanksPerShot))
	estimate := fmt.Sprintf("estimated from nominal speeds: %.2f hours (%v), %.2f node-hours", s.Estimate.Hours(), rounded(s.Estimate.Seconds()), s.NodeHours())
	if t.Price > 0 {
		estimate += fmt.Sprintf(", cost %.2f", t.Price*s.NodeHours())
	}
	if t.Kind == target.Slurm {
		estimate += fmt.Sprintf("; wall time %v", s.Wall(t))
	}
	log(estimate)
}

func (p *process) queue(ctx context.Context, d *launch.Draft, wait bool) error {
	j := d.Job
	if j.SSH != "" {
		p.console.log(fmt.Sprintf("copying the inputs to %s:%s", j.SSH, j.Root))
	}
	records, err := launch.UserRecords()
	if err == nil {
		err = d.Submit(ctx, records)
	}
	if err != nil {
		return engine.Refusal(err)
	}
	p.console.log(fmt.Sprintf("submitted %s as job %s; its log is %s", j.Name, j.ID, j.LogPath()))
	if fmt.Fprintln(p.out, j.Name); !wait {
		return nil
	}
	return p.await(ctx, records, j)
}
