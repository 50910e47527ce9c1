package replay

import (
	"context"

	"rtm.example/rtm/internal/wave"
)

// checkpoints is the method that recomputes each snapshot, exactly, from a few saved states.
type checkpoints struct {
	*forwardPass
	saved []*wave.Propagator
	plan  checkpointPlan
}

func newCheckpoints(m Method, source Source, forward *forwardPass) (Replay, error) {
	// The caller's propagator will hold the receiver wavefield, so the source needs one of its own.
	states := make([]*wave.Propagator, 1+min(m.States, forward.schedule.Count))
	for i := range states {
		state, err := source.NewPropagator()
		if err != nil {
			return nil, err
		}
		states[i] = state
	}
	forward.source = states[0]
	forward.source.Confine(source.SourceActive)
	return &checkpoints{forwardPass: forward, saved: states[1:], plan: newCheckpointPlan(len(states) - 1)}, nil
}

// Forward implements Replay.
func (c *checkpoints) Forward(ctx context.Context) error {
	if _, err := c.Snapshot(ctx, c.schedule.Count); err != nil {
		return err
	}
	return c.finish(c.schedule.Count * c.schedule.Every)
}

// Snapshot implements Replay.
func (c *checkpoints) Snapshot(ctx context.Context, k int) (Snapshot, error) {
	if c.plan.current > k {
		slot := c.plan.rewind(k)
		if slot == noSlot {
			c.source.Reset()
		} else {
			c.source.CopyFrom(c.saved[slot])
		}
	}
	for c.plan.current < k {
		from := c.plan.current
		slot := c.plan.advance(k)
		if err := c.advance(ctx, from*c.schedule.Every, c.plan.current*c.schedule.Every); err != nil {
			return Snapshot{}, err
		}
		if slot != noSlot {
			c.saved[slot].CopyFrom(c.source)
		}
	}
	return c.snapshotOf(c.source), nil
}

// Close implements Replay.
func (*checkpoints) Close() error { return nil }

// A checkpointPlan places the checkpoints so that the fewest snapshots are recomputed. It is the
// binomial checkpointing of Griewank and Walther (2000, ACM TOMS 26). Snapshot 0 is the wavefield at
// rest, and needs no slot.
type checkpointPlan struct {
	// current is the snapshot at which the running wavefield stands.
	current int
	// held lists the snapshot in each slot that is in use, in ascending order. Its capacity is the
	// number of slots.
	held []int
}

const noSlot = -1

func newCheckpointPlan(slots int) checkpointPlan { return checkpointPlan{held: make([]int, 0, slots)} }

// rewind goes back to the latest checkpoint that is not after snapshot k, and returns its slot.
// It returns noSlot if it goes back to snapshot 0.
func (p *checkpointPlan) rewind(k int) int {
	for len(p.held) > 0 && p.held[len(p.held)-1] > k {
		p.held = p.held[:len(p.held)-1]
	}
	if len(p.held) == 0 {
		p.current = 0
		return noSlot
	}
	p.current = p.held[len(p.held)-1]
	return len(p.held) - 1
}

// advance moves toward snapshot k, and returns the slot in which to save the snapshot that it
// reaches, or noSlot.
func (p *checkpointPlan) advance(k int) int {
	// Both counts include the checkpoint that is being left.
	snapshots := k - p.current + 1
	slots := cap(p.held) - len(p.held) + 1
	next := k
	if slots > 1 {
		sweeps := sweepsNeeded(snapshots, slots)
		stride := min(reversible(slots, sweeps-1), snapshots-reversible(slots-1, sweeps-1))
		next = p.current + max(stride, 1)
	}
	if next >= k {
		p.current = k
		return noSlot
	}
	p.current = next
	p.held = append(p.held, next)
	return len(p.held) - 1
}

// reversible returns how many snapshots that many slots can give back in reverse, if none is
// computed more than sweeps times. That is the binomial coefficient (slots + sweeps choose slots).
func reversible(slots, sweeps int) int {
	n := 1
	for i := 1; i <= sweeps; i++ {
		n = n * (slots + i) / i
	}
	return n
}

// sweepsNeeded returns the fewest sweeps for which reversible reaches that many snapshots.
func sweepsNeeded(snapshots, slots int) (sweeps int) {
	for n := 1; n < snapshots; n = n * (slots + sweeps) / sweeps {
		sweeps++
	}
	return sweeps
}

// snapshotsComputed returns how many snapshots a checkpointPlan computes in all, repeats included.
func snapshotsComputed(snapshots, slots int) int {
	// Snapshot 0 counts as one more snapshot, in a slot of its own.
	snapshots++
	slots++
	sweeps := sweepsNeeded(snapshots, slots)
	return sweeps*snapshots - reversible(slots+1, sweeps-1)
}
