package shot

import (
	"cmp"
	"context"
	"errors"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/decomp"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/internal/wave/active"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/internal/wave/replay"
)

// An Earth fills in the earth's properties on the cells p.Box of a grid.
type Earth func(g grid.Grid, p *physics.Properties) error

// Resources are what one rank computes a shot with.
type Resources struct {
	Runtime *wave.Runtime
	// Cuts says how the mesh is split among the ranks of Runtime.Group.
	Cuts decomp.Cuts
	// Threads is the number of threads that filter traces.
	Threads int
	// Replay says how migration gets the source wavefield back, and Scratch is the folder for what
	// does not fit in memory.
	Replay  replay.Method
	Scratch string
	// Observer may be nil.
	Observer Observer
}

// An Operator is one rank's share of one shot. It runs Model or Migrate once. Every rank of the
// group makes the same calls, and each must call Close whatever fails, since that is how its
// neighbours learn to stop waiting for it.
type Operator struct {
	spec      Spec
	earth     Earth
	resources Resources
	observer  Observer

	// parts holds the part of each rank of the group, and this is the rank with the index rank.
	group  comm.Comm
	parts  []wave.Part
	rank   int
	medium *wave.Medium
	// readMedium reads the medium that the waves travel in. It is set by loadMedium.
	readMedium func(*physics.Properties) error
}

// New begins a shot on the runtime, and takes over the device memory of the shot before.
func New(ctx context.Context, spec Spec, earth Earth, r Resources) (*Operator, error) {
	system := spec.Mesh.system()
	parts, err := wave.Split(system, r.Cuts)
	if err != nil {
		return nil, err
	}
	op := &Operator{
		spec:      spec,
		earth:     earth,
		resources: r,
		observer:  cmp.Or[Observer](r.Observer, noObserver{}),
		group:     r.Runtime.Group,
		parts:     parts,
	}
	if op.group == nil {
		op.group = comm.Local(1)[0]
	}
	op.rank, _ = op.group.Place()
	op.medium = r.Runtime.Begin(ctx, parts[op.rank])
	if spec.ActiveRegions {
		granularity := active.GranularityFor(system.Grid.Dims, r.Runtime.Device.Info().Async)
		op.medium.RegionFinder = active.NewFinder(system, granularity, op.group, op.Parts())
	}
	return op, nil
}

// Parts returns the cells that each rank of the group updates.
func (op *Operator) Parts() []grid.Box {
	boxes := make([]grid.Box, len(op.parts))
	for i, part := range op.parts {
		boxes[i] = part.Own
	}
	return boxes
}

// Imaged returns the cells that this rank images.
func (op *Operator) Imaged() grid.Box { return op.spec.Imaging.Window.Intersect(op.medium.Own) }

// Close ends the propagation, and waits for the device. Calling it again does no harm. An [Image]
// stays valid after it, until the runtime begins another shot.
func (op *Operator) Close() error { return op.medium.End() }

// IsAbandoned reports whether an error only says that another rank of the group gave up the shot.
// That rank has the reason.
func IsAbandoned(err error) bool {
	return errors.Is(err, wave.ErrAbandoned) || errors.Is(err, active.ErrWithdrawn)
}

// loadMedium puts the earth on the device, and returns a wavefield at rest in it. An anisotropic
// medium is made elliptical around the stations that will inject, so that they radiate no shear wave.
func (op *Operator) loadMedium(ctx context.Context, injecting []grid.Point) (*wave.Propagator, error) {
	scheme := op.spec.Mesh.Scheme
	read := func(p *physics.Properties) error {
		if err := op.earth(scheme.Grid, p); err != nil {
			return err
		}
		return context.Cause(ctx)
	}
	if !scheme.Anisotropic {
		injecting = nil
	}
	taper, err := physics.NewAnellipticityTaper(scheme, op.spec.Slowest, injecting, read)
	if err != nil {
		return nil, err
	}
	op.readMedium = func(p *physics.Properties) error {
		if err := read(p); err != nil {
			return err
		}
		taper.Apply(p)
		return nil
	}
	if err := op.medium.Load(op.readMedium); err != nil {
		return nil, err
	}
	return op.medium.NewPropagator()
}

// waitForGroup runs a function that waits for other ranks, and tells the stall watchdog so.
func (op *Operator) waitForGroup(wait func() error) error {
	heartbeat := op.resources.Runtime.Heartbeat
	heartbeat.Waiting(comm.Any)
	defer heartbeat.Resumed()
	return wait()
}
