package wavefield

import (
	"context"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/kernel"
	"rtm.example/rtm/internal/wave"
)

// snapshots keeps every frame, plain or packed. Packing errs by at most 1/254 of
// the largest magnitude among a value's block of 16 in z, and is 3.2 times smaller.
type snapshots struct {
	*store
	film     Film
	source   *wave.Propagator
	emitter  *wave.Emitter
	layout   device.Layout // of a record
	unpacked device.Field  // empty if the frames are plain
}

func snapshotLayout(b grid.Box, packed bool) device.Layout {
	if packed {
		return device.Packed(b)
	}
	return device.Dense(b)
}

func newSnapshots(m Method, p *wave.Propagator, e *wave.Emitter, f Film, scratch string) (Replay, error) {
	s := &snapshots{film: f, source: p, emitter: e, layout: snapshotLayout(f.Box, m.Packed)}
	if m.Packed {
		s.unpacked = p.Rig.Arena.Field(device.Dense(f.Box))
	}
	var err error
	s.store, err = newStore(p.Rig, m, s.layout.Words, f.Frames, scratch)
	return s, err
}

func (s *snapshots) Forward(ctx context.Context) error {
	keep := device.Op{Kind: kernel.Copy, On: s.film.Box}
	if s.unpacked.Buffer != nil {
		keep.Kind = kernel.Pack
	}
	for k := 1; k <= s.film.Frames; k++ {
		if err := s.source.Advance(ctx, (k-1)*s.film.Every, k*s.film.Every, s.emitter); err != nil {
			return err
		}
		record, err := s.open(k - 1)
		if err != nil {
			return err
		}
		keep.Fields[0], keep.Fields[1] = record.Place(s.layout, 0), s.source.Now()
		s.source.Run(keep)
		if err := s.seal(k - 1); err != nil {
			return err
		}
	}
	return s.source.Check(s.emitter)
}

func (s *snapshots) Frame(_ context.Context, k int) (device.Field, error) {
	record, err := s.fetch(k - 1)
	frame := record.Place(s.layout, 0)
	if err != nil || s.unpacked.Buffer == nil {
		return frame, err
	}
	s.source.Run(device.Op{Kind: kernel.Unpack, On: s.film.Box, Fields: device.Fields{s.unpacked, frame}})
	return s.unpacked, nil
}
