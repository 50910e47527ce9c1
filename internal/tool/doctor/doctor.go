// Package doctor examines the machines that a job runs on: their MPI library, cores and devices,
// and the network between them. It implements rtm doctor.
//
// Rank 0 is the coordinator. The examination has three stages:
//
//  1. Every rank sends the coordinator a description of itself (rankinfo.go).
//  2. In each of several rounds, the coordinator pairs up the hosts (schedule.go), and each pair
//     measures the bandwidth and latency of the route between them (probe.go).
//  3. The coordinator infers which hosts share a leaf switch, the switch that a host is cabled to
//     (infer.go). It then reports what it found, with advice (report.go, advice.go).
//
// The coordinator talks to every other rank directly, and with a deadline. A tree of messages would
// be quicker, but one dead host would hide all the hosts behind it.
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

// Options control an examination. They must be the same on every rank.
type Options struct {
	// Timeout is how long to wait for a host to answer. Zero means 30 s.
	Timeout time.Duration
	// Stderr is where a rank that cannot reach rank 0 prints the name of its host. Outside Slurm,
	// rank 0 has no way to learn that name, but the launcher forwards the line to the user.
	// Nil means os.Stderr.
	Stderr io.Writer
}

// Examine examines the machines of all the ranks of c. Every rank must call it. It returns the
// report on rank 0, and nil elsewhere. The library is zero if no launcher started the process.
//
// If the report's MustAbort is set, the other ranks do not return. The caller must then write the
// report and call c.Abort.
func Examine(ctx context.Context, c comm.Comm, lib mpi.Library, opt Options) (*Report, error) {
	return examine(ctx, c, lib, opt, describeThisRank())
}

func examine(ctx context.Context, c comm.Comm, lib mpi.Library, opt Options, me rankInfo) (*Report, error) {
	opt.Timeout = cmp.Or(opt.Timeout, 30*time.Second)
	opt.Stderr = cmp.Or[io.Writer](opt.Stderr, os.Stderr)
	if rank, _ := c.Place(); rank != 0 {
		return nil, serve(ctx, c, opt, me)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// Rank 0 also serves requests, like any other rank.
	go serve(ctx, c, opt, me) //nolint:errcheck // A failure shows as a timeout in the coordinator.

	co := coordinator{comm: c, timeout: opt.Timeout}
	co.collectHellos(ctx)
	co.groupByHost()
	measured := measureNetwork(len(co.hosts), func(round int, pairs []pair) ([]sample, []int) {
		return co.measureRound(ctx, round, pairs)
	})
	r := co.report(lib, measured)
	if !r.MustAbort {
		r.MustAbort = co.releaseRanks(ctx) != nil
	}
	return r, context.Cause(ctx)
}

// A request is a message from the coordinator to a rank. The zero request only acknowledges the
// rank's hello.
type request struct {
	// Round, counted from 1, asks the rank to probe the route to the rank Peer.
	Round, Peer int
	// Lead is true for the end of the route that sends and measures. The other end acknowledges.
	Lead bool
	// Done ends the examination.
	Done bool
}

// A reply answers a request to probe a route.
type reply struct {
	Round int
	// Bandwidth is in bytes per second, and Latency in seconds. Both are 0 if the peer did not
	// answer, or if this rank did not lead.
	Bandwidth, Latency float64
}

// serve introduces this rank to the coordinator, and carries out its requests until it is done.
func serve(ctx context.Context, c comm.Comm, opt Options, me rankInfo) error {
	rank, size := c.Place()
	cutOff := fmt.Errorf("host %s (rank %d) cannot reach rank 0; check the network between them",
		me.Where.Host, rank)
	// Warn after half the timeout, so that the line is out before rank 0 gives up and ends the job.
	warning := time.AfterFunc(opt.Timeout/2, func() { fmt.Fprintln(opt.Stderr, "rtm doctor:", cutOff) })
	defer warning.Stop()
	// Wait longer than rank 0 can, since the launcher kills every rank when one exits.
	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(2*maxRounds(size)+10)*opt.Timeout, cutOff)
	defer cancel()

	sendAsync(ctx, c, 0, tags.DoctorHello, me)
	for {
		req, _, err := comm.RecvValue[request](ctx, c, 0, tags.DoctorOrder)
		if err != nil || req.Done {
			return err
		}
		warning.Stop()
		if req.Round > 0 {
			sendAsync(ctx, c, 0, tags.DoctorResult, probe(ctx, c, req, opt.Timeout))
		}
	}
}

// sendAsync sends a value without waiting for it to arrive.
func sendAsync[T any](ctx context.Context, c comm.Comm, to, tag int, v T) {
	go comm.SendValue(ctx, c, to, tag, v) //nolint:errcheck // A loss shows as the receiver's timeout.
}
