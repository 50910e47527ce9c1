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
	"rtm.example/rtm/internal/tool/doctor"
)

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
