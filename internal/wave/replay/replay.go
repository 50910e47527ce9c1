// Package replay gives back the source wavefield in reverse time, which is the order in which the
// imaging condition needs it. There are three methods, which trade memory for time: storing
// snapshots, running backward from saved boundaries, and recomputing from checkpoints.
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

// These are the methods, by their names in compute.wavefield.
const (
	Snapshots   = "snapshots"
	Boundaries  = "boundaries"
	Checkpoints = "checkpoints"
)

// These are the numbers of bits that a value in a stored snapshot may have.
const (
	Plain  = 32
	Packed = kernel.PackedBits
)

// A SnapshotSchedule says which snapshots of the source wavefield imaging will ask for.
// Snapshot k, for k from 1 to Count, is time level k·Every.
type SnapshotSchedule struct {
	// Boxes holds, for each block of the mesh, the cells of this rank that are imaged.
	Boxes        []grid.Box
	Every, Count int
	// BoundaryEvery is the number of time levels between saved boundaries.
	BoundaryEvery int
}

// Cells returns the number of cells in a snapshot.
func (s SnapshotSchedule) Cells() (n int) {
	for _, b := range s.Boxes {
		n += b.Cells()
	}
	return n
}

// A Replay is the source wavefield of one shot.
type Replay interface {
	// Forward propagates the source as far as the last snapshot. The propagator that New was given
	// is then free for other use.
	Forward(ctx context.Context) error
	// Illumination returns the sum of the squares of the snapshots, which Forward computes, in each block.
	Illumination() []device.Field
	// Snapshot returns snapshot k. The first call must ask for the last snapshot, and each later
	// call for the one before. The result is valid for work that is queued before the next call.
	Snapshot(ctx context.Context, k int) (Snapshot, error)
	Close() error
}

// A Snapshot is the source wavefield at one time. Its Fields hold each block's receiver-active cells once
// its Ops have run. The caller runs them, so that it can fuse them into a time step.
type Snapshot struct {
	Fields []device.Field
	Ops    []device.Op
}

// A Source is a wavefield at rest and the wavelet that drives it.
type Source struct {
	*wave.Propagator
	// Wavelet must last until the time level SnapshotSchedule.LastLevel.
	Wavelet wave.Sources
	// SourceActive is the cells in which the wavefield is needed, and ReceiverActive those among
	// them that imaging needs. Either may be nil, which stands for all cells.
	SourceActive, ReceiverActive *active.Regions
}

// New prepares a replay by the given method. What does not fit in memory goes to the scratch folder.
func New(m Method, source Source, schedule SnapshotSchedule, scratch string) (Replay, error) {
	forward, err := newForwardPass(source, schedule)
	if err != nil {
		return nil, err
	}
	switch m.Kind {
	case Snapshots:
		return newSnapshots(m, source, forward, scratch)
	case Boundaries:
		return newBoundaries(m, source, forward, scratch)
	case Checkpoints:
		return newCheckpoints(m, source, forward)
	}
	return nil, fmt.Errorf("no way to replay a wavefield is called %q", m.Kind)
}
