package engine

import (
	"context"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/sys/tags"
)

// abort ends a job whose ranks can no longer agree. Under MPI it does not return.
func (s *session) abort(err error) {
	s.abortOnce.Do(func() {
		if s.Log != nil {
			s.Log("error: " + err.Error())
		}
		s.World.Abort(err)
	})
}

// collective runs a call that waits for other ranks, and tells the watchdog that the wait is no
// stall. A failure of communication leaves the ranks in unknown states, so it aborts the job.
func (s *session) collective(call func() error) error {
	s.heartbeat.Waiting(comm.Any)
	defer s.heartbeat.Resumed()
	err := call()
	if err != nil && !isAgreed(err) && s.size > 1 {
		s.abort(err)
	}
	return err
}

// agree is [Agree] on the session's world. Every rank must call it, with nil if it has no error.
func (s *session) agree(ctx context.Context, err error) error {
	return s.collective(func() error { return Agree(ctx, s.World, err) })
}

// onRankZero runs f on rank 0, and returns its value and error on every rank.
// Every rank must call it.
func onRankZero[T any](ctx context.Context, s *session, f func() (T, error)) (T, error) {
	var value T
	var err error
	if s.rank == 0 {
		value, err = f()
	}
	err = s.agree(ctx, err)
	if err != nil || s.size == 1 {
		return value, err
	}
	err = s.collective(func() (err error) {
		value, err = comm.Broadcast(ctx, s.World, tags.World, value)
		return err
	})
	return value, err
}

// doOnRankZero is [onRankZero] for a function that has no value.
func (s *session) doOnRankZero(ctx context.Context, f func() error) error {
	_, err := onRankZero(ctx, s, func() (bool, error) { return true, f() })
	return err
}

// allGather returns every rank's value, in the order of the ranks. Every rank must call it.
func allGather[T any](ctx context.Context, s *session, value T) (all []T, err error) {
	err = s.collective(func() error {
		gathered, err := comm.Gather(ctx, s.World, tags.World, value)
		if err != nil {
			return err
		}
		all, err = comm.Broadcast(ctx, s.World, tags.World, gathered)
		return err
	})
	return all, err
}

// allTrue reports whether a condition holds on every rank. Every rank must call it.
func (s *session) allTrue(ctx context.Context, condition bool) (all bool, err error) {
	and := func(a, b bool) bool { return a && b }
	err = s.collective(func() (err error) {
		all, err = comm.AllReduce(ctx, s.World, tags.World, condition, and)
		return err
	})
	return all, err
}
