// Package replay gives back the source wavefield in reverse order, which is
// what imaging needs, in one of three ways that trade memory for time.
package replay

import (
	"context"
	"fmt"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/internal/wave/active"
)

// The ways to replay, by their names in compute.wavefield.
const (
	Snapshots   = "snapshots"
	Boundaries  = "boundaries"
	Checkpoints = "checkpoints"
)

// The bits of a value in a snapshot.
const (
	Plain  = 32
	Packed = kernel.PackedBits
)

// A SnapshotSchedule says which frames of a wavefield imaging will ask for.
// Frame k, from 1 to Frames, is level k·Every.
type SnapshotSchedule struct {
	Box          grid.Box // the cells of this rank that are imaged
	Every, Count int
	EdgeEvery    int // levels between saved boundaries
}

// A Replay is the source wavefield of one shot.
type Replay interface {
	// Forward propagates the source to the last frame.
	// The propagator that New was given is then free for other use.
	Forward(ctx context.Context) error
	// Energy returns the sum of the frames' squares, which Forward makes.
	Energy() device.Field
	// Snapshot returns frame k, which must be the last or the one before that last
	// returned. It is valid for work that is queued before the next call.
	Snapshot(ctx context.Context, k int) (Snapshot, error)
	Close() error
}

// A Snapshot is a field that holds the source's heard cells once some ops have run on them. They can be fused into a step.
type Snapshot struct {
	device.Field
	Ops []device.Op
}

// A Source is a wavefield at rest and what drives it.
type Source struct {
	*wave.Propagator
	Signals wave.Signals // its clock must reach Film.Last
	// SourceActive is the cells that it can have reached, and Heard those among them that imaging needs. Both may be nil.
	SourceActive, ReceiverActive *active.Regions
}

// New prepares the replay that m describes. What does not fit in memory goes to the scratch folder.
func New(m Method, s Source, f SnapshotSchedule, scratch string) (Replay, error) {
	e, err := s.Injector(s.Signals)
	if err != nil {
		return nil, err
	}
	s.Confine(s.SourceActive)
	c := &snapshotter{film: f, source: s.Propagator, emitter: e, energy: s.Zeros(f.Box)}
	switch m.Kind {
	case Snapshots:
		return newSnapshots(m, c, s.ReceiverActive, scratch)
	case Boundaries:
		return newBoundaries(m, s, c, scratch)
	case Checkpoints:
		return newCheckpoints(m, s, c)
	}
	return nil, fmt.Errorf("no way to replay a wavefield is called %q", m.Kind)
}
