package device

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Host is the memory of a device that computes on the host. Embedding it gives
// such a device its Alloc and Pin.
type Host struct{}

// Alloc maps pages outside the Go heap, so C and MPI may hold them, and asks for
// huge ones: a stencil touches more small pages than the TLB holds.
func (h Host) Alloc(words int) (Buffer, error) { return h.Pin(words) }

// Pin is Alloc.
func (Host) Pin(words int) (Pinned, error) {
	pages, err := unix.Mmap(-1, 0, 4*words, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, err
	}
	_ = unix.Madvise(pages, unix.MADV_HUGEPAGE) // advice only
	return &mapping{pages}, nil
}

type mapping struct{ pages []byte }

func (m *mapping) Words() []float32 { return AsWords(m.pages) }

func (m *mapping) Free() { _ = unix.Munmap(m.pages) } // fails only for memory that is not mapped

// AsWords returns the same memory as float32 values.
func AsWords(b []byte) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/4)
}

// Host returns the words of a span, and whether the host can address them.
func (s Span) Host() ([]float32, bool) {
	p, ok := s.Buffer.(Pinned)
	if !ok {
		return nil, false
	}
	return p.Words()[s.Offset:][:s.Words], true
}

// Immediate is all but Run of a stream that works on host memory and is done when its methods return.
type Immediate struct{}

// Write implements Stream.
func (Immediate) Write(to Span, from []float32) {
	words, _ := to.Host()
	copy(words, from)
}

// Read implements Stream.
func (Immediate) Read(to []float32, from Span) {
	words, _ := from.Host()
	copy(to, words)
}

// Upload implements Stream.
func (s Immediate) Upload(to Span, from Pinned, at int) { s.Write(to, from.Words()[at:]) }

// Download implements Stream.
func (s Immediate) Download(to Pinned, at int, from Span) { s.Read(to.Words()[at:], from) }

// Event implements Stream.
func (s Immediate) Event() Event { return s }

// Stamp implements Stream.
func (Immediate) Stamp() Stamp { return &instant{origin: time.Now()} }

// An instant reads only the monotonic clock, which halves the cost of time.Now.
type instant struct {
	origin time.Time
	after  time.Duration
}

func (*instant) Wait() error { return nil }

func (i *instant) Since(earlier Stamp) time.Duration {
	e := earlier.(*instant)
	return i.origin.Sub(e.origin) + i.after - e.after
}

// Mark implements Stream.
func (Immediate) Mark(e Event) {
	if i, ok := e.(*instant); ok {
		i.after = time.Since(i.origin)
	}
}

// After implements Stream.
func (Immediate) After(Event) {}

// Wait implements Stream and Event.
func (Immediate) Wait() error { return nil }

// Close implements Stream.
func (Immediate) Close() error { return nil }
