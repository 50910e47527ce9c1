package wave

import (
	"context"
	"errors"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/wave/active"
	"rtm.example/rtm/internal/wave/physics"
)

// A Medium is one rank's part of one shot's earth model, on the device: the coefficients of the wave
// equation, and the links to the neighbouring ranks. All the wavefields of the shot share it.
type Medium struct {
	Runtime *Runtime
	Part
	// RegionFinder finds the shot's active regions. If it is set before Load, it is given the
	// velocities as they are loaded. If it is nil, every cell is active.
	RegionFinder *active.Finder

	// fields holds the system's fields that do not evolve in time, at their indices.
	fields  []device.Field
	borders *borders
}

// Begin starts a shot, and takes back the device memory of the shot before. Every rank of the group
// must call it and then [Medium.End], whatever fails in between.
func (r *Runtime) Begin(ctx context.Context, p Part) *Medium {
	r.Arena.Reset()
	return &Medium{Runtime: r, Part: p, borders: newBorders(context.WithoutCancel(ctx), r, p)}
}

// End tells the neighbours that this rank will take no more steps, and waits for the device.
// A neighbour that is still stepping gets [ErrAbandoned]. Calling it again does no harm.
func (m *Medium) End() error {
	r := m.Runtime
	r.Heartbeat.Waiting(comm.Any)
	err := m.RegionFinder.Withdraw(m.borders.ctx)
	r.Heartbeat.Resumed()
	return errors.Join(err, m.borders.close(), r.borderStream.Wait(), r.Stream.Wait())
}

// ActiveRegions returns, for each time step, the cells that the source wavefield can have reached,
// and those among them from which a wave can still reach a receiver before the record ends at time
// level last. Every rank of the group must call it, after Load.
func (m *Medium) ActiveRegions(ctx context.Context, source grid.Point, receivers []grid.Point, last int) (
	sourceActive, receiverActive *active.Regions, err error,
) {
	g := m.System.Grid
	shot := active.Shot{Sources: []grid.Box{CellsTouched(g, source, source)}, Last: last}
	for _, receiver := range receivers {
		shot.Receivers = append(shot.Receivers, CellsTouched(g, receiver, receiver))
	}
	m.Runtime.Heartbeat.Waiting(comm.Any)
	defer m.Runtime.Heartbeat.Resumed()
	return m.RegionFinder.Find(ctx, shot)
}

// Load computes the coefficients and puts them on the device. It calls read for the earth's
// properties in slabs of ascending x, so the host never holds the whole model.
func (m *Medium) Load(read func(*physics.Properties) error) error {
	m.fields = m.allocateMedium(m.Runtime.Arena)
	if err := m.borders.allocate(); err != nil {
		return err
	}
	for i, f := range m.System.Fields {
		switch f.Role {
		case physics.Table:
			m.Runtime.Stream.Write(m.fields[i].Span(), f.Values)
		case physics.Scratch:
			// The fused pass of an unsplit shot never touches these pages, so they cost no memory.
			if !m.usesFusedPass() || len(m.Faces) > 0 {
				m.Zero(m.fields[i])
			}
		case physics.Coefficient:
			// The threads zero it first, since a page lies near the core that first touches it.
			m.Zero(m.fields[i])
		}
	}
	return m.loadCoefficients(read)
}

func (m *Medium) loadCoefficients(read func(*physics.Properties) error) error {
	var all grid.Box
	coefficients := 0
	for _, f := range m.System.Fields {
		if f.Role == physics.Coefficient {
			all = all.Union(m.Own.Grow(f.Halo))
			coefficients++
		}
	}
	upload := func(field int, values grid.Block) error {
		cells := values.Box.Intersect(m.Own.Grow(m.System.Fields[field].Halo))
		return device.Fill(m.Runtime.Stream, m.fields[field], cells, func(b grid.Block) error {
			b.Copy(values)
			return nil
		})
	}

	var properties physics.Properties
	planes := max(device.SlabWords/coefficients/all.Slab(grid.X, 0, 1).Cells(), 1)
	for x := all.Min[grid.X]; x < all.Max[grid.X]; x += planes {
		slab := all.Slab(grid.X, x, x+planes).Intersect(all)
		if err := m.System.Coefficients(slab, &properties, read, upload); err != nil {
			return err
		}
		m.RegionFinder.AddVelocities(&properties)
	}
	return nil
}

// usesFusedPass reports whether the device runs both stages of a step as one pass over memory.
func (m *Medium) usesFusedPass() bool {
	return m.Runtime.Device.Info().FusesStages && len(m.System.Fused) > 0
}

// Run runs one operation on the whole of its box, between steps.
func (m *Medium) Run(op device.Op) { m.Runtime.runOne(m.Runtime.Stream, op) }

// Zero sets a field to zero, halo included.
func (m *Medium) Zero(f device.Field) {
	m.Run(device.Op{Kind: kernel.Zero, On: f.Box, Fields: device.Fields{kernel.To: f}})
}
