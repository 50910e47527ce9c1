package device

import (
	"time"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// Info describes a device.
type Info struct {
	Kind        string // "cpu", "cuda", "opencl" or "reference"
	Name        string
	UUID        string // of an NVIDIA card
	Free        int    // bytes of the device's own memory; 0 if it uses the host's
	MaxAlloc    int    // bytes in the largest buffer; 0 if there is no such limit
	FusesStages bool   // whether it has kernel.Sweep, and prefers it
	Async       bool   // whether a stream's methods return before their work is done
}

// A Device computes. All sizes and offsets count 4-byte words.
type Device interface {
	Info() Info
	// Alloc returns memory with undefined contents, aligned to 64 bytes.
	Alloc(words int) (Buffer, error)
	// Pin returns host memory that streams can copy to and from while they compute.
	Pin(words int) (Pinned, error)
	// Stream opens a stream. An urgent one overtakes the others where the device can.
	Stream(urgent bool) (Stream, error)
	// NewProgram returns an empty program. It must be compiled again after the device is tuned.
	NewProgram() Program
	Close() error
}

// A Buffer is memory on a device. If the host can address it, it is also a Pinned.
type Buffer interface{ Free() }

// Pinned is host memory that stays in place.
type Pinned interface {
	Buffer
	Words() []float32
}

// A Span is a range of a buffer.
type Span struct {
	Buffer        Buffer
	Offset, Words int
}

// A Stream does work in order. After an error it does nothing more, and Wait returns that error.
type Stream interface {
	// Run applies each op to the cells of its box that lie in one of the disjoint
	// boxes on. Each cell sees the ops in order, but cells are visited in any
	// order: of what an op of the same call writes, another may read only its own row of its own box.
	Run(on []grid.Box, ops []Op)
	// Execute is Run with the boxes of a compiled program, and with its ops followed by the extra
	// ones. The extra ops are for work whose arguments change from one time step to the next.
	Execute(p Program, extra []Op)
	// Write and Read copy a whole span, and are done with the slice when they return.
	Write(to Span, from []float32)
	Read(to []float32, from Span)
	// Upload and Download copy a whole span, from or to word at of pinned memory.
	Upload(to Span, from Pinned, at int)
	Download(to Pinned, at int, from Span)
	// Event returns a reusable event, which lives as long as the stream.
	Event() Event
	// Stamp returns an event that also notes when it is reached, which costs a little more.
	Stamp() Stamp
	// Mark makes e stand for the work given to this stream so far.
	Mark(e Event)
	// After holds back later work until e is reached.
	After(e Event)
	// Wait blocks until all work is done.
	Wait() error
	Close() error
}

// An Event is a point in a stream. One that was never marked has been reached.
type Event interface {
	Wait() error
}

// Fields are the arguments of an operation, in the order that its kind gives.
type Fields [kernel.Fields]Field

// A Stamp is an event that is timed on the device's own clock.
type Stamp interface {
	Event
	// Since waits for the stamp, and returns the time from one that was marked
	// before it in the same stream. After the stream's failure it returns 0.
	Since(earlier Stamp) time.Duration
}

// An Op is one operation with its arguments.
type Op struct {
	Kind    kernel.Kind
	On      grid.Box
	Fields  Fields
	Stencil *kernel.Stencil      // operations that take differences
	Axis    int                  // Slope and Absorb
	Taps    [kernel.Taps]float32 // Blend and Mirror
	Stride  int                  // Blend, Mirror and Sweep
	Within  grid.Box             // Sweep
}

// Args lays out the op for a compiled kernel that works on the box b.
func (o *Op) Args(b grid.Box) kernel.Args {
	a := kernel.Args{Kind: o.Kind, Axis: int32(o.Axis), Stride: int64(o.Stride), Taps: o.Taps}
	for i := range o.Fields {
		f := &o.Fields[i]
		a.Views[i] = kernel.View{Base: int64(f.Base), SX: int64(f.SX), SY: int64(f.SY)}
	}
	for i := range b.Min {
		a.Lo[i], a.Hi[i] = int32(b.Min[i]), int32(b.Max[i])
		a.Within[0][i], a.Within[1][i] = int32(o.Within.Min[i]), int32(o.Within.Max[i])
	}
	switch s := o.Stencil; o.Kind {
	case kernel.AcousticStep:
		a.Weights, a.Centre = s.Second, s.Centre(grid.X, grid.Y, grid.Z)
	case kernel.Flux, kernel.DensityStep, kernel.AxialFlux, kernel.TTIStep, kernel.FusedStep:
		a.Weights, a.Centred = s.Staggered, s.First
	case kernel.CorrelateGradient:
		a.Weights = s.First
	case kernel.CPMLPsi, kernel.CPMLZeta:
		a.Weights[0], a.Taps, a.Centre = s.Second[o.Axis], s.First[o.Axis], s.Centre(o.Axis)
	}
	return a
}
