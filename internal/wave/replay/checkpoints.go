package replay

import (
	"context"

	"rtm.example/rtm/internal/wave"
)

// checkpoints recomputes each frame, exactly, from a few saved states.
type checkpoints struct {
	*snapshotter
	saved    []*wave.Propagator
	schedule schedule
}

func newCheckpoints(m Method, s Source, c *snapshotter) (Replay, error) {
	states := make([]*wave.Propagator, 1+min(m.States, c.film.Count))
	for i := range states {
		var err error
		if states[i], err = s.Propagator.Propagator(); err != nil {
			return nil, err
		}
	}
	c.source = states[0]
	c.source.Confine(s.SourceActive)
	return &checkpoints{snapshotter: c, saved: states[1:], schedule: newSchedule(len(states) - 1)}, nil
}

func (c *checkpoints) Forward(ctx context.Context) error {
	if _, err := c.Snapshot(ctx, c.film.Count); err != nil {
		return err
	}
	return c.stop(c.film.Count * c.film.Every)
}

func (c *checkpoints) Snapshot(ctx context.Context, k int) (Snapshot, error) {
	s := &c.schedule
	if s.at > k {
		if slot := s.rewind(k); slot < 0 {
			c.source.Reset()
		} else {
			c.source.Assume(c.saved[slot])
		}
	}
	for s.at < k {
		from := s.at
		slot := s.advance(k)
		if err := c.advance(ctx, from*c.film.Every, s.at*c.film.Every); err != nil {
			return Snapshot{}, err
		}
		if slot >= 0 {
			c.saved[slot].Assume(c.source)
		}
	}
	return Snapshot{Field: c.source.Now()}, nil
}

func (*checkpoints) Close() error { return nil }

// A schedule places checkpoints so that the fewest frames are recomputed
// (Griewank and Walther 2000, ACM TOMS 26). Frame 0, at rest, needs no slot.
type schedule struct {
	at   int   // the frame of the running wavefield
	held []int // the frame in each slot in use, ascending; its capacity is the number of slots
}

func newSchedule(slots int) schedule { return schedule{held: make([]int, 0, slots)} }

// rewind goes back to the latest checkpoint not after frame k, and returns its slot, or −1 for frame 0.
func (s *schedule) rewind(k int) int {
	for len(s.held) > 0 && s.held[len(s.held)-1] > k {
		s.held = s.held[:len(s.held)-1]
	}
	if s.at = 0; len(s.held) > 0 {
		s.at = s.held[len(s.held)-1]
	}
	return len(s.held) - 1
}

// advance moves toward frame k, and returns the slot in which to save the frame reached, or −1.
func (s *schedule) advance(k int) int {
	frames, slots := k-s.at+1, cap(s.held)-len(s.held)+1 // both count the frame just left
	from := s.at
	if slots > 1 {
		sweeps := sweepsFor(frames, slots)
		s.at += max(min(reversible(slots, sweeps-1), frames-reversible(slots-1, sweeps-1)), 1)
	}
	if s.at == from || s.at >= k {
		s.at = k
		return -1
	}
	s.held = append(s.held, s.at)
	return len(s.held) - 1
}

// reversible returns how many frames that many slots can give back if none is
// computed more than sweeps times: the binomial coefficient (slots+sweeps choose slots).
func reversible(slots, sweeps int) int {
	n := 1
	for i := 1; i <= sweeps; i++ {
		n = n * (slots + i) / i
	}
	return n
}

func sweepsFor(frames, slots int) (sweeps int) {
	for n := 1; n < frames; n = n * (slots + sweeps) / sweeps {
		sweeps++
	}
	return sweeps
}

// recomputation returns the frames that a schedule computes in all.
func recomputation(frames, slots int) int {
	frames, slots = frames+1, slots+1 // with frame 0
	sweeps := sweepsFor(frames, slots)
	return sweeps*frames - reversible(slots+1, sweeps-1)
}
