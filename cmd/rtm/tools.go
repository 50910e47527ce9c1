package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"runtime"
	"runtime/debug"
	"time"

	"rtm.example/rtm/comm/mpi"
	"rtm.example/rtm/internal/bench"
	"rtm.example/rtm/internal/doctor"
	"rtm.example/rtm/rtm/result"
)

func benchmark(flags *flag.FlagSet, p *process) action {
	b, asJSON := result.Bench{Shape: []int{384, 384, 384}}, jsonFlag(flags)
	listFlag(flags, &b.Shape, "shape", "cells along `X,Y,Z`, or X,Z for 2D (default 384,384,384)")
	flags.IntVar(&b.Order, "order", 8, "order in space: 4, 8, 12 or 16")
	flags.IntVar(&b.Steps, "steps", 50, "time steps to time")
	flags.IntVar(&b.Threads, "threads", 0, "CPU threads (default all cores)")
	flags.StringVar(&b.Physics, "physics", "iso", "the wave equation: iso or tti")
	flags.StringVar(&b.Device, "device", "auto", "auto, cpu, cuda or opencl")
	return func(ctx context.Context, _ []string) error {
		b, err := bench.Run(ctx, b)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(p.out, b)
		}
		_, err = fmt.Fprintf(p.out, "%s cells, order %d, on %s (%s): %.2f GPts/s, %.0f%% of the %.2f that streaming the same bytes reaches\n",
			product("%d", b.Shape), b.Order, b.DeviceName, b.Device, b.GPts, 100*b.GPts/b.CeilingGPts, b.CeilingGPts)
		return err
	}
}

func examine(flags *flag.FlagSet, p *process) action {
	asJSON, timeout := jsonFlag(flags), flags.Duration("timeout", 30*time.Second, "how long a host may stay silent")
	return func(ctx context.Context, _ []string) error {
		p.timeout = max(2**timeout, time.Second)
		if err := p.connect(); err != nil {
			return err
		}
		var library mpi.Library
		if p.mpi != nil {
			library = p.mpi.Library()
		}
		report, err := doctor.Examine(ctx, p.world, library, doctor.Options{Timeout: *timeout})
		if report == nil {
			return err
		}
		if *asJSON {
			err = printJSON(p.out, report)
		} else {
			err = report.WriteText(p.out)
		}
		if report.MustAbort {
			p.world.Abort(errors.New("some hosts are unreachable"))
		}
		return err
	}
}

func version(_ *flag.FlagSet, p *process) action {
	return func(context.Context, []string) error {
		release := "(unknown)"
		if info, ok := debug.ReadBuildInfo(); ok {
			release = info.Main.Version
		}
		_, err := fmt.Fprintf(p.out, "rtm %s, %s, %s/%s\n", release, runtime.Version(), runtime.GOOS, runtime.GOARCH)
		return err
	}
}
