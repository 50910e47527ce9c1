package replay

import (
	"errors"
	"slices"

	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/wave"
)

// transferSlots is the number of buffers through which records leave the device and come back.
// With two, the device fills one while the other is being copied.
const transferSlots = 2

// A store holds records that are written in ascending order and then read in descending order.
// The latest records stay on the device. The earlier ones pass through the transfer slots on their
// way to and from a spill, while the device goes on computing.
type store struct {
	runtime *wave.Runtime
	// sizes holds the words of each record.
	sizes []int
	// The records below firstResident leave the device, and resident holds the others.
	firstResident int
	resident      []device.Span

	slots [transferSlots]slot
	// copies is the stream that copies between the slots and the host.
	copies device.Stream
	// computed marks the work on the main stream that a copy must wait for.
	computed device.Event
	spill    *spill
}

type slot struct {
	span device.Span
	// host is the slot's data as the host sees it. That is the span itself on a CPU, and otherwise
	// the staging memory.
	host    []float32
	staging device.Pinned
	copied  device.Event
	// record is the last one that was written into the slot.
	record int
}

func newStore(r *wave.Runtime, m Method, sizes []int, scratch string) (*store, error) {
	onDevice, onHost := m.placeRecords(sizes)
	s := &store{runtime: r, sizes: sizes, firstResident: len(sizes) - onDevice}
	for _, words := range sizes[s.firstResident:] {
		s.resident = append(s.resident, r.Arena.Take(words))
	}
	if s.firstResident == 0 {
		return s, r.Arena.Err()
	}
	if err := s.prepareSpill(onHost, scratch); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *store) prepareSpill(onHost int, scratch string) error {
	copies, err := s.runtime.Device.Stream(false)
	if err != nil {
		return err
	}
	s.copies = copies
	s.computed = copies.Event()
	largest := slices.Max(s.sizes)
	for i := range s.slots {
		slot := &s.slots[i]
		slot.span = s.runtime.Arena.Take(largest)
		slot.copied = copies.Event()
		slot.record = -1
		if words, onHost := slot.span.Host(); onHost {
			slot.host = words
			continue
		}
		staging, err := s.runtime.Device.Pin(largest)
		if err != nil {
			return err
		}
		slot.staging = staging
		slot.host = staging.Words()
	}
	if err := s.runtime.Arena.Err(); err != nil {
		return err
	}
	s.spill, err = newSpill(s.sizes[:s.firstResident-transferSlots], onHost, scratch, s.runtime.Heartbeat)
	return err
}

// beginWrite returns where to put record j, once the record that was there has been spilled.
func (s *store) beginWrite(j int) (device.Span, error) {
	if j >= s.firstResident {
		return s.resident[j-s.firstResident], nil
	}
	return s.slots[j%2].span, s.spill.wait()
}

// endWrite says that the work which fills record j has been queued. It starts to copy that record
// to the host, and to spill the one before.
func (s *store) endWrite(j int) error {
	if j >= s.firstResident {
		return nil
	}
	slot, previous := &s.slots[j%2], &s.slots[1-j%2]
	slot.record = j
	if slot.staging != nil {
		s.holdCopiesForComputation()
		s.copies.Download(slot.staging, 0, slot.span.Slice(0, s.sizes[j]))
		s.copies.Mark(slot.copied)
	}
	if j == 0 || j == s.firstResident-1 {
		return nil // Record 0 has none before it, and the last two records stay in their slots.
	}
	if err := previous.copied.Wait(); err != nil {
		return err
	}
	s.spill.write(j-1, previous.host)
	return nil
}

// holdCopiesForComputation makes the next copy wait until the work that is queued so far is done.
func (s *store) holdCopiesForComputation() {
	s.runtime.Stream.Mark(s.computed)
	s.copies.After(s.computed)
}

// read returns record j, and starts to read the one before from the spill.
func (s *store) read(j int) (device.Span, error) {
	if j >= s.firstResident {
		return s.resident[j-s.firstResident], nil
	}
	if err := s.spill.wait(); err != nil {
		return device.Span{}, err
	}
	slot, previous := &s.slots[j%2], &s.slots[1-j%2]
	if slot.record != j && slot.staging != nil {
		s.holdCopiesForComputation()
		s.copies.Upload(slot.span.Slice(0, s.sizes[j]), slot.staging, 0)
		s.copies.Mark(slot.copied)
		s.runtime.Stream.After(slot.copied)
	}
	if j > 0 && previous.record != j-1 {
		if err := previous.copied.Wait(); err != nil {
			return device.Span{}, err
		}
		s.spill.read(j-1, previous.host)
	}
	return slot.span, nil
}

// Close frees what the arena does not own.
func (s *store) Close() (err error) {
	if s.spill != nil {
		err = s.spill.close()
	}
	if s.copies != nil {
		err = errors.Join(err, s.runtime.Stream.Wait(), s.copies.Close())
	}
	for _, slot := range s.slots {
		if slot.staging != nil {
			slot.staging.Free()
		}
	}
	return err
}
