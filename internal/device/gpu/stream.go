package gpu

import (
	"errors"
	"time"
	"unsafe"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/gpu/driver"
	"rtm.example/rtm/internal/device/kernel"
)

// maxItems keeps a thread's number within 32 bits, where division is cheap.
const maxItems = 1 << 30

type stream struct {
	device  *Device
	queue   driver.Queue
	events  []driver.Event
	launch  driver.Launch // kept here, with its args, so that a launch allocates nothing
	args    kernel.Args
	buffers [kernel.Fields]driver.Memory
	err     error
}

func (s *stream) Run(on []grid.Box, ops []device.Op) {
	for i := range ops {
		for _, b := range on {
			if b = b.Intersect(ops[i].On); !b.Empty() && s.err == nil {
				s.err = s.start(&ops[i], b)
			}
		}
	}
}

func (s *stream) start(op *device.Op, b grid.Box) error {
	if n := b.Size()[grid.X]; items(op.Kind, b) > maxItems && op.Kind != kernel.Update && n > 1 {
		middle := b.Min[grid.X] + n/2
		return errors.Join(s.start(op, b.Slab(grid.X, b.Min[grid.X], middle)), s.start(op, b.Slab(grid.X, middle, b.Max[grid.X])))
	}
	p, err := s.device.program(op.Stencil)
	if err != nil {
		return err
	}
	s.args = op.Args(b)
	groups, threads := ceilDiv(items(op.Kind, b), p.group), p.group
	if op.Kind == kernel.Update {
		var chunk int
		groups, chunk = p.sweep(b, s.device.info.Units, s.device.tuning.Planes)
		threads, s.args.Chunk = p.tileY*p.tileZ, int32(chunk)
	}
	s.launch = driver.Launch{
		Kernel: p.kernels[op.Kind], Groups: [3]int{groups, 1, 1}, Threads: [3]int{threads, 1, 1},
		Buffers: s.buffers[:], Args: unsafe.Slice((*byte)(unsafe.Pointer(&s.args)), unsafe.Sizeof(s.args)),
	}
	for i := range op.Fields {
		s.launch.Buffers[i], _ = op.Fields[i].Buffer.(driver.Memory)
	}
	return s.queue.Launch(&s.launch)
}

// ready reports whether a copy of the span is worth starting.
func (s *stream) ready(span device.Span) bool { return s.err == nil && span.Words > 0 }

func (s *stream) Write(to device.Span, from []float32) {
	if s.ready(to) {
		s.err = s.queue.Write(to.Buffer.(driver.Memory), 4*to.Offset, comm.Bytes(from[:to.Words]))
	}
}

func (s *stream) Read(to []float32, from device.Span) {
	if s.ready(from) {
		s.err = s.queue.Read(comm.Bytes(to[:from.Words]), from.Buffer.(driver.Memory), 4*from.Offset)
	}
}

func (s *stream) Upload(to device.Span, from device.Pinned, at int) {
	if s.ready(to) {
		s.err = s.queue.Upload(to.Buffer.(driver.Memory), 4*to.Offset, from.(pinned).Pinned, 4*at, 4*to.Words)
	}
}

func (s *stream) Download(to device.Pinned, at int, from device.Span) {
	if s.ready(from) {
		s.err = s.queue.Download(to.(pinned).Pinned, 4*at, from.Buffer.(driver.Memory), 4*from.Offset, 4*from.Words)
	}
}

// An event reports its stream's failure: work that was never started has not been reached.
type event struct {
	driver.Event
	stream *stream
}

func (e *event) Wait() error {
	if e.stream.err == nil {
		e.stream.err = e.Event.Wait()
	}
	return e.stream.err
}

func (e *event) Since(earlier device.Stamp) (d time.Duration) {
	if e.Wait() == nil {
		d, e.stream.err = e.Event.Since(earlier.(*event).Event)
	}
	return d
}

func (s *stream) Event() device.Event { return s.event(false) }
func (s *stream) Stamp() device.Stamp { return s.event(true) }

func (s *stream) event(timed bool) *event {
	e := &event{stream: s}
	if s.err == nil {
		if e.Event, s.err = s.queue.Event(timed); s.err == nil {
			s.events = append(s.events, e.Event)
		}
	}
	return e
}

func (s *stream) Mark(e device.Event) {
	if s.follows(e) {
		s.err = s.queue.Record(e.(*event).Event)
	}
}

func (s *stream) After(e device.Event) {
	if s.follows(e) {
		s.err = s.queue.After(e.(*event).Event)
	}
}

// follows takes on the failure of e's stream, and reports whether there is none.
func (s *stream) follows(e device.Event) bool {
	if s.err == nil {
		s.err = e.(*event).stream.err
	}
	return s.err == nil
}

func (s *stream) Wait() error {
	if s.err == nil {
		s.err = s.queue.Finish()
	}
	return s.err
}

func (s *stream) Close() error {
	err := s.queue.Close()
	for _, e := range s.events {
		e.Free()
	}
	return err
}
