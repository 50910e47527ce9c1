// Package scheduler runs a list of shots on groups of ranks, and stacks their images.
//
// On every rank the worker, on the caller's goroutine, runs shots and agrees on
// each with its group. Beside it the saver takes part in the saves that rank 0
// orders, and the relay passes calls for a save or a halt up to rank 0. Every job
// ends the same way, whether done, stopped or failed: rank 0 orders a final save.
// No receive is ever withdrawn, so none of the crew's messages is left pending.
package scheduler

import (
	"context"
	"errors"
	"time"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/run/restart"
	"rtm.example/rtm/internal/sys/disk"
)

// Package queue has the tags from 100 to 109.
const (
	tagFrame = 110 + iota // the start and end of Run
	tagShot               // a group's workers
	tagCut                // a group's savers
	tagSave               // all savers
	tagTiles
	tagCall
)

// A Job is what every rank passes to [Run]. Its slices are only read.
type Job struct {
	World comm.Comm
	// Groups lists the world ranks of each shot group. A group's first rank
	// leads it. Every rank is in exactly one, and every rank computes.
	Groups [][]int
	// Hosts and Switches name each world rank's. A switch may be "".
	Hosts, Switches []string
	// Shots are handed out in this order as groups fall idle.
	// With no more shots than groups, each gets at most one.
	Shots []int
	// Do is called on all ranks of a group for the same shot, on Run's goroutine.
	// Its ctx ends when the job halts, and any error is then ignored. A [ShotError]
	// does not end it, so that must not leave the group's other ranks waiting.
	Do func(ctx context.Context, shot int) (Result, error)
	// Ahead, if not nil, is called before Do with the shot that the group will do after that one, where that is known.
	Ahead func(shot int)

	// Dir is the work folder. If it is "", nothing is stacked or saved.
	Dir      string
	Work     *restart.Work  // the claim on Dir, on rank 0 only
	Manifest stack.Manifest // gives the grid and components
	Files    disk.FS        // nil means the operating system's
	// SaveEvery is the least time from one save to the next. With 0, each shot starts one.
	SaveEvery time.Duration
	// Pending is the bytes of unsaved tiles that a rank may hold. Beyond it the rank asks
	// for a save, and waits for it before the next shot. A rank's peak is Pending, plus the
	// whole tiles that its part of one shot touches, plus about [SaveBytes].
	Pending int

	// Stop is closed on any one rank to save the finished shots and end the job.
	Stop <-chan struct{}
	// Progress is called on rank 0, one call at a time, as shots end and after saves.
	Progress func(Progress)
	// Saving, if not nil, is called on Run's goroutine when the next shot must wait for a save.
	Saving func() (done func())
	// Pulse may be nil. It is called from several goroutines, one call at a time.
	Pulse Pulse
}

// A Pulse tells a watchdog what a rank is doing.
type Pulse interface {
	Enter(phase string)
	Advance(steps, bytes int)
	Waiting(peer int)
	Resumed()
}

// A Result is one rank's share of a shot.
type Result struct {
	Shot stack.Shot // only the leader's counts
	// Parts streams this rank's blocks, whose memory may be reused once add returns.
	// It is called at most once, on Run's goroutine, after the whole group has agreed
	// on success and before the next Do. A halt no longer ends Do's ctx then. It may be nil.
	Parts func(add func(stack.Part)) error
}

// ErrPeer from Do says that another rank of the group gave the shot up, and has the reason.
var ErrPeer = errors.New("another rank gave up the shot")

// A ShotError from Do, as a value or a pointer, fails only that shot: it is
// named and left out. Any other error from Do or Parts ends the job.
type ShotError struct{ Err error }

func (e ShotError) Error() string { return e.Err.Error() }
func (e ShotError) Unwrap() error { return e.Err }

// A Failure names a shot that was left out, by its entry in Job.Shots.
type Failure struct {
	Shot   int
	Reason string
}

// Progress counts this run's shots. With more than 16 groups it advances in batches.
type Progress struct {
	Done, Saved int
	Failed      []Failure // all so far, in the order they became known
	Saves       int
}

// An Outcome is the same on every rank.
type Outcome struct {
	Done        int       // shots saved by this run; with no Dir, shots that succeeded
	Failed      []Failure // by ascending shot
	Stopped     bool      // Stop left some shots untried
	Saves       int
	SaveSeconds float64 // on rank 0's clock, mostly behind the shots
}

// A Fault is an error on which all ranks have agreed. Each gets the same one from
// [Run], with no message of the crew's pending, so rank 0 alone should print it.
type Fault struct {
	Rank   int // where it arose
	Text   string
	Unseen bool
}

// ErrUnseen matches the [Fault] of a work folder that some rank cannot see, which is bad input.
var ErrUnseen = errors.New("the work folder is not shared by all ranks")

func (f *Fault) Error() string { return f.Text }

// Is makes an unseen work folder match [ErrUnseen].
func (f *Fault) Is(target error) bool { return f.Unseen && target == ErrUnseen }
