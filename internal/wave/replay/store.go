package replay

import (
	"errors"
	"slices"

	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/wave"
)

// A store holds records, written in ascending order and then read
// in descending order. The latest stay on the device. The earlier ones pass through
// two slots, on their way to and from a spill, while the device computes.
type store struct {
	rig     *wave.Runtime
	sizes   []int         // words of each record
	spilled int           // records below this one leave the device
	kept    []device.Span // the others
	slots   [2]slot
	copies  device.Stream
	ready   device.Event // the computation has reached a copy
	spill   *spill
}

type slot struct {
	span    device.Span
	staging device.Pinned // nil if the host can address the span
	host    []float32
	copied  device.Event
	record  int // the last that was sealed in it
}

func newStore(r *wave.Runtime, m Method, sizes []int, scratch string) (*store, error) {
	s := &store{rig: r, sizes: sizes}
	onDevice, onHost := m.tiers(sizes)
	s.spilled = len(sizes) - onDevice
	for _, words := range sizes[s.spilled:] {
		s.kept = append(s.kept, r.Arena.Take(words))
	}
	if s.spilled == 0 {
		return s, r.Arena.Err()
	}
	if err := s.prepare(onHost, scratch); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *store) prepare(onHost int, scratch string) (err error) {
	if s.copies, err = s.rig.Device.Stream(false); err != nil {
		return err
	}
	s.ready = s.copies.Event()
	largest := slices.Max(s.sizes)
	for i := range s.slots {
		slot := &s.slots[i]
		slot.span, slot.copied, slot.record = s.rig.Arena.Take(largest), s.copies.Event(), -1
		var addressable bool
		if slot.host, addressable = slot.span.Host(); !addressable {
			if slot.staging, err = s.rig.Device.Pin(largest); err != nil {
				return err
			}
			slot.host = slot.staging.Words()
		}
	}
	if err := s.rig.Arena.Err(); err != nil {
		return err
	}
	s.spill, err = newSpill(s.sizes[:s.spilled-len(s.slots)], onHost, scratch, s.rig.Heartbeat)
	return err
}

// open returns where to put record j, once the record that was there has been spilled.
func (s *store) open(j int) (device.Span, error) {
	if j >= s.spilled {
		return s.kept[j-s.spilled], nil
	}
	return s.slots[j%2].span, s.spill.wait()
}

// seal says that the work which fills record j has been queued. It starts that
// record's copy to the host, and the spilling of the one before.
func (s *store) seal(j int) error {
	if j >= s.spilled {
		return nil
	}
	slot, other := &s.slots[j%2], &s.slots[1-j%2]
	slot.record = j
	if slot.staging != nil {
		s.follow()
		s.copies.Download(slot.staging, 0, slot.span.Slice(0, s.sizes[j]))
		s.copies.Mark(slot.copied)
	}
	if j == 0 || j == s.spilled-1 {
		return nil // the last two records stay in their slots
	}
	if err := other.copied.Wait(); err != nil {
		return err
	}
	s.spill.write(j-1, other.host)
	return nil
}

// follow holds the next copy back until the work queued so far is done.
func (s *store) follow() {
	s.rig.Stream.Mark(s.ready)
	s.copies.After(s.ready)
}

// fetch returns record j, and starts to read the one before.
func (s *store) fetch(j int) (device.Span, error) {
	if j >= s.spilled {
		return s.kept[j-s.spilled], nil
	}
	if err := s.spill.wait(); err != nil {
		return device.Span{}, err
	}
	slot, other := &s.slots[j%2], &s.slots[1-j%2]
	if slot.record != j && slot.staging != nil {
		s.follow()
		s.copies.Upload(slot.span.Slice(0, s.sizes[j]), slot.staging, 0)
		s.copies.Mark(slot.copied)
		s.rig.Stream.After(slot.copied)
	}
	if j > 0 && other.record != j-1 {
		if err := other.copied.Wait(); err != nil {
			return device.Span{}, err
		}
		s.spill.read(j-1, other.host)
	}
	return slot.span, nil
}

// Close frees what the arena does not own.
func (s *store) Close() (err error) {
	if s.spill != nil {
		err = s.spill.close()
	}
	if s.copies != nil {
		err = errors.Join(err, s.rig.Stream.Wait(), s.copies.Close())
	}
	for _, slot := range s.slots {
		if slot.staging != nil {
			slot.staging.Free()
		}
	}
	return err
}
