// Package wavefield gives back the source wavefield in reverse order, which is
// what imaging needs, in one of three ways that trade memory for time.
package wavefield

import (
	"context"
	"fmt"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/wave"
)

// The ways to replay, by their names in compute.wavefield.
const (
	Snapshots   = "snapshots"
	Boundaries  = "boundaries"
	Checkpoints = "checkpoints"
)

// A Film says which frames of a wavefield imaging will ask for.
// Frame k, from 1 to Frames, is level k·Every.
type Film struct {
	Box           grid.Box // the cells of this rank that are imaged
	Every, Frames int
	EdgeEvery     int // levels between saved boundaries
}

// A Replay is the source wavefield of one shot.
type Replay interface {
	// Forward propagates the source to the last frame.
	// The propagator that New was given is then free for other use.
	Forward(ctx context.Context) error
	// Frame returns frame k, which must be the last or the one before that last
	// returned. It is valid for work that is queued before the next call.
	Frame(ctx context.Context, k int) (device.Field, error)
	Close() error
}

// A Source is a wavefield at rest and what drives it.
type Source struct {
	*wave.Propagator
	Signals wave.Signals // its clock must reach Film.Last
}

// New prepares the replay that m describes. What does not fit in memory goes to the scratch folder.
func New(m Method, s Source, f Film, scratch string) (Replay, error) {
	e, err := s.Emitter(s.Signals)
	if err != nil {
		return nil, err
	}
	switch m.Kind {
	case Snapshots:
		return newSnapshots(m, s.Propagator, e, f, scratch)
	case Boundaries:
		return newBoundaries(m, s, e, f, scratch)
	case Checkpoints:
		return newCheckpoints(m, s.Propagator, e, f)
	}
	return nil, fmt.Errorf("no way to replay a wavefield is called %q", m.Kind)
}
