// Package doctor examines the machines that a job runs on: their MPI, cores and
// devices, and the network between them.
//
// Rank 0 talks to every other rank directly and with a deadline. A tree of
// messages would be quicker, but one dead host would silence all those behind it.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/comm/mpi"
	"rtm.example/rtm/internal/sys/tags"
)

// Options are the same on every rank.
type Options struct {
	// Timeout is how long a host may stay silent. 0 means 30 s.
	Timeout time.Duration
	// Stderr is where a rank that cannot reach rank 0 gives its host's name, which rank 0 has no other
	// way to learn outside Slurm. The launcher carries the line. nil means os.Stderr.
	Stderr io.Writer
}

// Examine is called by every rank, and returns the report on rank 0 and nil elsewhere.
// The library is zero for a process that is alone.
//
// If the report's MustAbort is set, the other ranks do not return: write it, then call c.Abort.
func Examine(ctx context.Context, c comm.Comm, lib mpi.Library, opt Options) (*Report, error) {
	return examine(ctx, c, lib, opt, thisMember())
}

func examine(ctx context.Context, c comm.Comm, lib mpi.Library, opt Options, me member) (*Report, error) {
	opt.Timeout, opt.Stderr = cmp.Or(opt.Timeout, 30*time.Second), cmp.Or[io.Writer](opt.Stderr, os.Stderr)
	if rank, _ := c.Place(); rank != 0 {
		return nil, serve(ctx, c, opt, me)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go serve(ctx, c, opt, me) //nolint:errcheck // rank 0 serves itself like any other, and a failure shows as silence
	d := director{c: c, timeout: opt.Timeout}
	d.muster(ctx)
	r := d.report(lib, survey(len(d.hosts), func(round int, pairs []pair) ([]sample, []int) { return d.measure(ctx, round, pairs) }))
	r.MustAbort = r.MustAbort || !d.dismiss(ctx)
	return r, context.Cause(ctx)
}

// An order is from rank 0 to another rank. The zero order only acknowledges its hello.
type order struct {
	Round int // from 1
	Peer  int
	Lead  bool // measure the route to the peer; otherwise answer it
	Done  bool
}

// A result answers an order to measure.
type result struct {
	Round              int
	Bandwidth, Latency float64 // 0 if the peer did not answer, or if this rank did not lead
}

// serve introduces this rank to rank 0 and follows its orders.
func serve(ctx context.Context, c comm.Comm, opt Options, me member) error {
	rank, size := c.Place()
	lost := fmt.Errorf("host %s (rank %d) cannot reach rank 0; check the network between them", me.Where.Host, rank)
	// Half the timeout, so that the line is out before rank 0 gives up and ends the job.
	complaint := time.AfterFunc(opt.Timeout/2, func() { fmt.Fprintln(opt.Stderr, "rtm doctor:", lost) })
	defer complaint.Stop()
	// Outwait rank 0, since a rank that exits has the launcher kill the rest.
	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(2*mostRounds(size)+10)*opt.Timeout, lost)
	defer cancel()
	post(ctx, c, 0, tags.DoctorHello, me)
	for {
		o, _, err := comm.RecvValue[order](ctx, c, 0, tags.DoctorOrder)
		if err != nil || o.Done {
			return err
		}
		complaint.Stop()
		if o.Round > 0 {
			post(ctx, c, 0, tags.DoctorResult, probe(ctx, c, o, opt.Timeout))
		}
	}
}

// post sends a value without waiting. A loss shows as the silence that follows.
func post[T any](ctx context.Context, c comm.Comm, to, tag int, v T) {
	go comm.SendValue(ctx, c, to, tag, v) //nolint:errcheck // see above
}
