package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"strings"

	"rtm.example/rtm/internal/run/engine"
	"rtm.example/rtm/internal/tool/bench"
	"rtm.example/rtm/rtm/result"
)

func workloadFlags(flags *flag.FlagSet, w *result.Workload) {
	w.Shape = []int{384, 384, 384}
	listFlag(flags, &w.Shape, "shape", "cells along `X,Y,Z`, or X,Z for 2D (default 384,384,384)")
	flags.IntVar(&w.Order, "order", 8, "order in space: 4, 8, 12 or 16")
	flags.IntVar(&w.Threads, "threads", 0, "CPU threads (default all cores)")
	flags.StringVar(&w.Physics, "physics", "iso", "the wave equation: iso, density or tti")
	flags.StringVar(&w.Device, "device", "auto", "auto, cpu, cuda or opencl")
}

func describeWorkload(w result.Workload) string {
	return fmt.Sprintf("%s cells, order %d, on %s (%s)", product("%d", w.Shape), w.Order, w.DeviceName, w.Device)
}

func benchmark(flags *flag.FlagSet, p *process) action {
	var b result.Bench
	workloadFlags(flags, &b.Workload)
	asJSON := jsonFlag(flags)
	flags.IntVar(&b.Steps, "steps", 50, "time steps to time")
	return func(ctx context.Context, _ []string) error {
		b, err := bench.Run(ctx, b)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(p.out, b)
		}
		if b.Tuning != "" {
			b.Tuning = ", tuned to " + b.Tuning
		}
		_, err = fmt.Fprintf(p.out, "%s%s: %.2f GPts/s, %.0f%% of the %.2f that streaming the same bytes reaches\n",
			describeWorkload(b.Workload), b.Tuning, b.GPts, 100*b.GPts/b.CeilingGPts, b.CeilingGPts)
		return err
	}
}

func tune(flags *flag.FlagSet, p *process) action {
	var t result.Tune
	workloadFlags(flags, &t.Workload)
	load, asJSON := configured(flags, p), jsonFlag(flags)
	ranks := flags.Int("ranks", 0, "with -config, tune for a run on `N` ranks")
	flags.StringVar(&t.For, "for", "time", "what to minimise: time or energy")
	return func(ctx context.Context, _ []string) (err error) {
		given := map[string]bool{}
		flags.Visit(func(f *flag.Flag) { given[f.Name] = true })
		if given["config"] || given["set"] || given["ranks"] {
			if given["shape"] || given["order"] || given["physics"] || given["device"] || given["threads"] {
				return engine.Refusal(errors.New("-config decides the shape, order, physics, device and threads; change them with -set, or leave out -config, -set and -ranks"))
			}
			planned, err := planFor(ctx, p, load, *ranks, false, engine.Drawing{})
			if err != nil {
				return err
			}
			if planned != nil {
				t.Workload = workloadOf(planned)
			}
		} else if err := p.join(ctx, nil); err != nil {
			return err
		}
		if _, size := p.world.Place(); size > 1 {
			return engine.Refusal(errors.New("ranks would disturb each other's timing; run `rtm tune` alone, on one host of each kind, with -ranks N"))
		}
		t, err = bench.Tune(ctx, t, func(c result.Candidate) {
			if c.Rejected != "" {
				p.console.log(fmt.Sprintf("warning: %s is rejected: %s", c.Tuning, c.Rejected))
			} else {
				p.console.log(fmt.Sprintf("%s takes %.2f of the untuned %s", c.Tuning, c.Cost, t.For))
			}
		})
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(p.out, t)
		}
		_, err = fmt.Fprintf(p.out, "%s: the best is %s, at %.2f of the untuned %s.\nRuns of about that shape will find it in %s\n",
			describeWorkload(t.Workload), t.Winner.Tuning, t.Winner.Cost, t.For, t.Cache)
		return err
	}
}

// workloadOf returns the steps that each rank of a run takes.
func workloadOf(p *result.Plan) result.Workload {
	w := result.Workload{Device: p.Device, Threads: p.Threads, Physics: "iso", Shape: p.PartShape, Order: p.Order}
	if !strings.HasPrefix(p.Physics, "isotropic") {
		w.Physics = "tti"
	} else if p.Physics != "isotropic" {
		w.Physics = "density"
	}
	return w
}
