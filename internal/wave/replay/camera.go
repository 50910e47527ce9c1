package replay

import (
	"context"

	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/wave"
)

// A snapshotter steps a source forward, and sums its energy over the frames the first time that it passes each.
type snapshotter struct {
	film    SnapshotSchedule
	source  *wave.Propagator
	emitter *wave.Injector
	energy  device.Field
	counted int // frames
	ops     []device.Op
}

// Energy implements Replay.
func (c *snapshotter) Energy() device.Field { return c.energy }

// expose returns the ops with, and what adds the energy at level n if that is still to be done.
func (c *snapshotter) expose(n int, with []device.Op) []device.Op {
	if c.counted == c.film.Count || n != (c.counted+1)*c.film.Every {
		return with
	}
	c.counted++
	now := c.source.Now()
	c.ops = append(append(c.ops[:0], with...), device.Op{Kind: kernel.Correlate, On: c.film.Box, Fields: device.Fields{c.energy, now, now}})
	return c.ops
}

// advance steps from one level to a later one. The ops with are fused into the first step.
func (c *snapshotter) advance(ctx context.Context, from, to int, with ...device.Op) error {
	for n := from; n < to; n, with = n+1, nil {
		if err := c.source.Step(ctx, n, c.emitter, c.expose(n, with)...); err != nil {
			return err
		}
	}
	return nil
}

// stop ends the forward pass at level n, where it runs the ops with.
func (c *snapshotter) stop(n int, with ...device.Op) error {
	c.source.Apply(n, c.expose(n, with)...)
	return c.source.Check(c.emitter)
}
