// Package engine runs shots: it wires the plan, the devices, the propagator and the crew together.
package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/perf/trace"
	"rtm.example/rtm/internal/sys/host"
	"rtm.example/rtm/internal/sys/tags"
	"rtm.example/rtm/internal/sys/watch"
	"rtm.example/rtm/rtm/config"
)

// Options are those of package rtm, which documents them.
type Options struct {
	World        comm.Comm
	DiscardState bool
	Stop         <-chan struct{}
	Log          func(line string)
	Progress     func(done, total int, fraction float64)
}

// The kinds of ending that callers tell apart.
var (
	ErrInput   = errors.New("bad input")
	ErrStopped = errors.New("stopped on request")
)

// An ending is an error that can travel between ranks. The zero ending is success.
type ending struct {
	Text           string
	Input, Stopped bool
}

func (e ending) Error() string { return e.Text }

func (e ending) Is(target error) bool {
	return e.Input && target == ErrInput || e.Stopped && target == ErrStopped
}

// Refusal marks an error as bad input.
func Refusal(err error) error {
	if err == nil {
		return nil
	}
	return ending{Text: err.Error(), Input: true}
}

// Agree returns on every rank the error of the lowest rank that has one.
func Agree(ctx context.Context, world comm.Comm, err error) error {
	type vote struct {
		End  ending
		Rank int
	}
	var mine vote
	if mine.Rank, _ = world.Place(); err != nil {
		mine.End = ending{err.Error(), errors.Is(err, ErrInput), errors.Is(err, ErrStopped)}
	}
	v, err := comm.AllReduce(ctx, world, tags.World, mine, func(a, b vote) vote {
		if a.End.Text == "" {
			return b
		}
		return a
	})
	if err != nil || v.End.Text == "" {
		return err
	}
	if ctx.Err() != nil { // the likely reason, and no fault of the input
		return context.Cause(ctx)
	}
	if v.Rank > 0 {
		v.End.Text = fmt.Sprintf("rank %d: %s", v.Rank, v.End.Text)
	}
	return v.End
}

// A session is one rank's share of one command.
type session struct {
	Options
	config     config.Config
	rank, size int
	began      time.Time
	heartbeat  *watch.Heartbeat
	trace      *trace.Recorder // nil without output.trace
	traced     time.Time       // when it began
	aborting   sync.Once
	cleanups   []func() error
	claim      *host.Claim // on the settings of the process
	place
}

func newSession(c config.Config, o Options) *session {
	if o.World == nil {
		o.World = comm.Local(1)[0]
	}
	s := &session{Options: o, config: c, began: time.Now(), heartbeat: new(watch.Heartbeat)}
	s.rank, s.size = o.World.Place()
	return s
}

// later adds to what close undoes.
func (s *session) later(cleanup func() error) { s.cleanups = append(s.cleanups, cleanup) }

// close runs the cleanups, latest first. It adds their errors to *err only if that is nil,
// since after a failure they mostly repeat it.
func (s *session) close(err *error) {
	for i := len(s.cleanups) - 1; i >= 0; i-- {
		if failure := s.cleanups[i](); *err == nil {
			*err = failure
		}
	}
}

// say logs a line, on rank 0.
func (s *session) say(format string, values ...any) {
	if s.rank == 0 && s.Log != nil {
		s.Log(fmt.Sprintf(format, values...))
	}
}

// abort ends a job whose ranks can no longer agree. Under MPI it does not return.
func (s *session) abort(err error) {
	s.aborting.Do(func() {
		if s.Log != nil {
			s.Log("error: " + err.Error())
		}
		s.World.Abort(err)
	})
}

// waiting runs a collective. One that fails leaves the ranks in unknown states, so it ends the job.
func (s *session) waiting(collective func() error) error {
	s.heartbeat.Waiting(comm.Any)
	defer s.heartbeat.Resumed()
	err := collective()
	if err != nil && !errors.As(err, new(ending)) && s.size > 1 {
		s.abort(err)
	}
	return err
}

func (s *session) agree(ctx context.Context, err error) error {
	return s.waiting(func() error { return Agree(ctx, s.World, err) })
}

// fromFirst runs f on rank 0, and returns its result on every rank.
func fromFirst[T any](ctx context.Context, s *session, f func() (T, error)) (v T, err error) {
	if s.rank == 0 {
		v, err = f()
	}
	if err = s.agree(ctx, err); err != nil || s.size == 1 {
		return v, err
	}
	err = s.waiting(func() (err error) {
		v, err = comm.Broadcast(ctx, s.World, tags.World, v)
		return err
	})
	return v, err
}

// fromAll returns every rank's value, on every rank.
func fromAll[T any](ctx context.Context, s *session, v T) (all []T, err error) {
	err = s.waiting(func() error {
		if all, err = comm.Gather(ctx, s.World, tags.World, v); err == nil {
			all, err = comm.Broadcast(ctx, s.World, tags.World, all)
		}
		return err
	})
	return all, err
}
