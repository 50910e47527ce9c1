package replay

import (
	"context"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/wave/active"
)

// snapshots is the method that stores the receiver-active cells of every snapshot. Packed snapshots
// hold 16-bit integers, with one scale for each block of 16 cells in z. A value then errs by at most
// half a step of those integers, whose range spans the largest magnitude in its block.
type snapshots struct {
	*store
	*forwardPass
	receiverActive *active.Regions
	bits           int
	// restored holds each block's field into which a stored snapshot is unpacked.
	restored []device.Field
	ops      []device.Op
}

// recordLayout returns the layout in which the cells of a box are stored.
func recordLayout(b grid.Box, bits int) device.Layout {
	if bits < Plain {
		return device.Packed(b)
	}
	return device.Dense(b)
}

func allocateRestored(arena *device.Arena, schedule SnapshotSchedule) (fields []device.Field) {
	for _, b := range schedule.Boxes {
		fields = append(fields, arena.Field(device.Padded(b, grid.Index{})))
	}
	return fields
}

func newSnapshots(m Method, source Source, forward *forwardPass, scratch string) (Replay, error) {
	s := &snapshots{
		forwardPass:    forward,
		receiverActive: source.ReceiverActive,
		bits:           m.Bits,
		restored:       allocateRestored(source.Runtime.Arena, forward.schedule),
	}
	sizes := make([]int, s.schedule.Count)
	for j := range sizes {
		for _, op := range s.storeOps(j+1, device.Span{}) {
			sizes[j] += op.Fields[kernel.To].Words
		}
	}
	var err error
	s.store, err = newStore(source.Runtime, m, sizes, scratch)
	return s, err
}

// storeOps returns the operations that store the source wavefield in a record as snapshot k.
func (s *snapshots) storeOps(k int, record device.Span) []device.Op {
	return s.recordOps(k, record, kernel.Pack, func(block int, stored device.Field) device.Fields {
		return device.Fields{kernel.To: stored, kernel.From: s.source.Now(block)}
	})
}

// restoreOps returns the operations that undo those of storeOps, into s.restored.
func (s *snapshots) restoreOps(k int, record device.Span) []device.Op {
	return s.recordOps(k, record, kernel.Unpack, func(block int, stored device.Field) device.Fields {
		return device.Fields{kernel.To: s.restored[block], kernel.From: stored}
	})
}

// recordOps returns an operation for each of the boxes that snapshot k holds, which lie one after another in its
// record. They are of that kind if the snapshots are packed, and are valid until the next call.
func (s *snapshots) recordOps(k int, record device.Span, kind kernel.Kind, fields func(block int, stored device.Field) device.Fields) []device.Op {
	if s.bits == Plain {
		kind = kernel.Copy
	}
	s.ops = s.ops[:0]
	offset := 0
	for _, region := range s.receiverActive.At(k*s.schedule.Every, s.schedule.Boxes) {
		for block, imaged := range s.schedule.Boxes {
			if cells := region.Intersect(imaged); !cells.Empty() {
				stored := record.Place(recordLayout(cells, s.bits), offset)
				offset += stored.Words
				s.ops = append(s.ops, device.Op{Kind: kind, On: cells, Fields: fields(block, stored)})
			}
		}
	}
	return s.ops
}

// Forward implements Replay. Snapshot k is record k−1, and is stored during the step that leaves it.
func (s *snapshots) Forward(ctx context.Context) error {
	level := 0
	for k := 1; k <= s.schedule.Count; k++ {
		n := k * s.schedule.Every
		if err := s.advance(ctx, level, n); err != nil {
			return err
		}
		record, err := s.beginWrite(k - 1)
		if err != nil {
			return err
		}
		if k < s.schedule.Count {
			err = s.step(ctx, n, s.storeOps(k, record)...)
		} else {
			err = s.finish(n, s.storeOps(k, record)...)
		}
		if err != nil {
			return err
		}
		if err := s.endWrite(k - 1); err != nil {
			return err
		}
		level = n + 1
	}
	return nil
}

// Snapshot implements Replay.
func (s *snapshots) Snapshot(_ context.Context, k int) (Snapshot, error) {
	record, err := s.read(k - 1)
	if err != nil {
		return Snapshot{}, err
	}
	return Snapshot{Fields: s.restored, Ops: s.restoreOps(k, record)}, nil
}
