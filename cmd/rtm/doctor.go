package main

import (
	"context"
	"errors"
	"flag"
	"time"

	"rtm.example/rtm/comm/mpi"
	"rtm.example/rtm/internal/tool/doctor"
)

func doctorCommand(flags *flag.FlagSet, p *process) action {
	asJSON := jsonFlag(flags)
	timeout := flags.Duration("timeout", 30*time.Second, "how long to wait for a host to answer")
	return func(ctx context.Context, _ []string) error {
		p.timeout = max(2*(*timeout), time.Second)
		// Calling join would wait for every rank, and so hang on the faults that are to be found.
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
