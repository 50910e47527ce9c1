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

// A Medium is one rank's part of one shot: the coefficients and the links to
// its neighbours, which the shot's propagators share.
type Medium struct {
	Runtime *Runtime
	Part
	// Finder, if set, sees the rock as it is loaded.
	RegionFinder *active.Finder
	fields       []device.Field // those that do not evolve
	borders      *borders
}

// Begin starts a shot, and takes back the memory of the one before. Every rank of
// the group must call it and then End, whatever fails in between.
func (r *Runtime) Begin(ctx context.Context, p Part) *Medium {
	r.Arena.Reset()
	return &Medium{Runtime: r, Part: p, borders: newBorders(context.WithoutCancel(ctx), r, p)}
}

// End tells the neighbours that this rank will take no more steps, and waits for the device.
// A neighbour that is still stepping gets ErrAbandoned.
func (m *Medium) End() error {
	m.Runtime.Heartbeat.Waiting(comm.Any)
	err := m.RegionFinder.Withdraw(m.borders.ctx)
	m.Runtime.Heartbeat.Resumed()
	return errors.Join(err, m.borders.close(), m.Runtime.border.Wait(), m.Runtime.Stream.Wait())
}

// Regions finds a shot's active regions together with the other ranks of the group.
func (m *Medium) Regions(ctx context.Context, shot active.Shot) (lit, heard *active.Regions, err error) {
	m.Runtime.Heartbeat.Waiting(comm.Any)
	defer m.Runtime.Heartbeat.Resumed()
	return m.RegionFinder.Find(ctx, shot)
}

// Load puts the coefficients on the device. It asks for the rock in slabs of ascending x.
func (m *Medium) Load(read func(*physics.Properties) error) error {
	m.fields = make([]device.Field, len(m.System.Fields))
	var all grid.Box
	coefficients := 0
	for i, f := range m.System.Fields {
		if !evolves(f) {
			m.fields[i] = m.Runtime.Arena.Field(m.layout(f))
		}
		if f.Role == physics.Coefficient {
			all, coefficients = all.Union(m.Own.Grow(f.Halo)), coefficients+1
		}
	}
	if err := m.borders.allocate(); err != nil {
		return err
	}
	for i, f := range m.System.Fields {
		switch f.Role {
		case physics.Table:
			m.Runtime.Stream.Write(m.fields[i].Span(), f.Values)
		case physics.Scratch:
			if !m.fused() || len(m.Faces) > 0 {
				m.zero(m.fields[i])
			}
		case physics.Coefficient:
			m.zero(m.fields[i]) // a page lies near the core that touches it first
		}
	}
	var rock physics.Properties
	planes := max(device.SlabWords/coefficients/all.Slab(grid.X, 0, 1).Cells(), 1)
	for x := all.Min[grid.X]; x < all.Max[grid.X]; x += planes {
		slab := all.Slab(grid.X, x, x+planes).Intersect(all)
		err := m.System.Coefficients(slab, &rock, read, func(i int, values grid.Block) error {
			return device.Fill(m.Runtime.Stream, m.fields[i], slab.Intersect(m.Own.Grow(m.System.Fields[i].Halo)), func(b grid.Block) error {
				b.Copy(values)
				return nil
			})
		})
		if err != nil {
			return err
		}
		m.RegionFinder.AddVelocities(&rock)
	}
	return nil
}

func (m *Medium) fused() bool { return m.Runtime.Device.Info().FusesStages && len(m.System.Fused) > 0 }

func (m *Medium) zero(f device.Field) {
	m.Run(device.Op{Kind: kernel.Zero, On: f.Box, Fields: device.Fields{f}})
}

// Zeros returns a dense field of zeros. If there is no memory for it, the arena's Err says so.
func (m *Medium) Zeros(b grid.Box) device.Field {
	f := m.Runtime.Arena.Field(device.Dense(b))
	if f.Buffer != nil {
		m.zero(f)
	}
	return f
}
