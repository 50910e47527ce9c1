package replay

import (
	"context"
	"errors"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/wave/active"
)

// snapshots keeps, of every frame, the boxes that a receiver can hear. Packing errs by at most half a step
// of its integers, whose range spans the largest magnitude among a value's block of 16 in z.
type snapshots struct {
	*store
	*snapshotter
	heard *active.Regions
	bits  int
	frame device.Field
	ops   []device.Op
}

func snapshotLayout(b grid.Box, bits int) device.Layout {
	if bits < Plain {
		return device.Packed(b)
	}
	return device.Dense(b)
}

func newSnapshots(m Method, c *snapshotter, heard *active.Regions, scratch string) (_ Replay, err error) {
	s := &snapshots{snapshotter: c, heard: heard, bits: m.Bits, frame: c.source.Runtime.Arena.Field(device.Padded(c.film.Box, grid.Index{}))}
	sizes := make([]int, c.film.Count)
	for j := range sizes {
		for _, op := range s.moves(j+1, device.Span{}, s.frame, true) {
			sizes[j] += op.Fields[0].Words
		}
	}
	s.store, err = newStore(c.source.Runtime, m, sizes, scratch)
	return s, err
}

// moves returns the ops that keep frame k of a field in a record, or that bring it back. They last until the next call.
func (s *snapshots) moves(k int, record device.Span, f device.Field, keeping bool) []device.Op {
	s.ops = s.ops[:0]
	at := 0
	for _, b := range s.heard.At(k*s.film.Every, s.film.Box) {
		if b = b.Intersect(s.film.Box); b.Empty() {
			continue
		}
		kept := record.Place(snapshotLayout(b, s.bits), at)
		op := device.Op{Kind: kernel.Unpack, On: b, Fields: device.Fields{f, kept}}
		if keeping {
			op.Kind, op.Fields = kernel.Pack, device.Fields{kept, f}
		}
		if s.bits == Plain {
			op.Kind = kernel.Copy
		}
		s.ops, at = append(s.ops, op), at+kept.Words
	}
	return s.ops
}

func (s *snapshots) Forward(ctx context.Context) error {
	every := s.film.Every
	err := s.advance(ctx, 0, every)
	for k := 1; k <= s.film.Count && err == nil; k++ {
		var record device.Span
		if record, err = s.open(k - 1); err != nil {
			return err
		}
		keep := s.moves(k, record, s.source.Now(), true)
		if k == s.film.Count {
			return errors.Join(s.stop(k*every, keep...), s.seal(k-1))
		}
		if err = s.advance(ctx, k*every, k*every+1, keep...); err == nil {
			err = s.seal(k - 1)
		}
		if err == nil {
			err = s.advance(ctx, k*every+1, (k+1)*every)
		}
	}
	return err
}

func (s *snapshots) Snapshot(_ context.Context, k int) (Snapshot, error) {
	record, err := s.fetch(k - 1)
	return Snapshot{s.frame, s.moves(k, record, s.frame, false)}, err
}
