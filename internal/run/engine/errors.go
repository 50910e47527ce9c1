package engine

import (
	"context"
	"errors"
	"fmt"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/run/restart"
	"rtm.example/rtm/internal/sys/tags"
)

// These are the kinds of error that callers tell apart with errors.Is. Package rtm documents them.
var (
	ErrInput   = errors.New("bad input")
	ErrStopped = errors.New("stopped on request")
)

// A portableError is an error in a form that can be sent between ranks. It keeps the text, and which
// of [ErrInput], [ErrStopped] and [restart.ErrCannotResume] the error matches. One with no text
// stands for success.
type portableError struct {
	Text                         string
	Input, Stopped, CannotResume bool
}

func newPortableError(err error) portableError {
	if err == nil {
		return portableError{}
	}
	return portableError{
		Text:         err.Error(),
		Input:        errors.Is(err, ErrInput),
		Stopped:      errors.Is(err, ErrStopped),
		CannotResume: errors.Is(err, restart.ErrCannotResume),
	}
}

func (e portableError) Error() string { return e.Text }

// Is lets errors.Is match the kinds of the original error.
func (e portableError) Is(target error) bool {
	switch target {
	case ErrInput:
		return e.Input
	case ErrStopped:
		return e.Stopped
	case restart.ErrCannotResume:
		return e.CannotResume
	}
	return false
}

// isAgreed reports whether an error from [Agree] is one that all ranks have, rather than a failure
// of the communication itself.
func isAgreed(err error) bool { return errors.As(err, new(portableError)) }

// Refusal marks an error as bad input, so that it matches [ErrInput]. It returns nil for nil.
func Refusal(err error) error {
	if err == nil {
		return nil
	}
	return portableError{
		Text:         err.Error(),
		Input:        true,
		CannotResume: errors.Is(err, restart.ErrCannotResume),
	}
}

// stoppedError returns the error of a run that obeyed Options.Stop. It matches [ErrStopped].
func stoppedError(saved, shots int, folder string) error {
	text := fmt.Sprintf("stopped with %d of %s saved in %s; run the same command to go on",
		saved, plural(shots, "shot"), folder)
	return portableError{Text: text, Stopped: true}
}

// Agree returns, on every rank, the error of the lowest rank that has one, or nil if none has.
// Every rank of the world must call it. The error keeps its text and its kind, but wraps nothing.
func Agree(ctx context.Context, world comm.Comm, err error) error {
	type rankError struct {
		Err  portableError
		Rank int
	}
	firstFailure := func(lower, higher rankError) rankError {
		if lower.Err.Text == "" {
			return higher
		}
		return lower
	}
	rank, _ := world.Place()
	own := rankError{Err: newPortableError(err), Rank: rank}
	first, err := comm.AllReduce(ctx, world, tags.World, own, firstFailure)
	if err != nil {
		return err
	}
	if first.Err.Text == "" {
		return nil
	}
	if ctx.Err() != nil {
		// The cancellation has probably caused the error, which is then no fault of the input.
		return context.Cause(ctx)
	}
	if first.Rank > 0 {
		first.Err.Text = fmt.Sprintf("rank %d: %s", first.Rank, first.Err.Text)
	}
	return first.Err
}
