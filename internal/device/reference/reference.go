// Package reference is the device in plain Go, one cell at a time and in
// float64 between loads and stores. The fast devices are tested against it.
package reference

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
)

// Device implements device.Device.
type Device struct{ device.Host }

// Info implements device.Device.
func (Device) Info() device.Info { return device.Info{Kind: "reference", Name: "plain Go"} }

// Stream implements device.Device.
func (Device) Stream(bool) (device.Stream, error) { return stream{}, nil }

// Close implements device.Device.
func (Device) Close() error { return nil }

// NewProgram implements device.Device.
func (Device) NewProgram() device.Program { return new(program) }

type program struct {
	on  []grid.Box
	ops []device.Op
}

func (p *program) Compile(on []grid.Box, ops []device.Op) {
	p.on = append(p.on[:0], on...)
	p.ops = append(p.ops[:0], ops...)
}

type stream struct{ device.Immediate }

func (s stream) Execute(compiled device.Program, extra []device.Op) {
	p := compiled.(*program)
	s.Run(p.on, p.ops)
	s.Run(p.on, extra)
}

func (stream) Run(on []grid.Box, ops []device.Op) {
	for _, op := range ops {
		var f [kernel.Fields]array
		for i, field := range op.Fields {
			if field.Buffer != nil {
				f[i] = array{field.Layout, field.Buffer.(device.Pinned).Words()}
			}
		}
		for _, b := range on {
			b = b.Intersect(op.On)
			for i := range b.All() {
				apply(&op, &f, b, i)
			}
		}
	}
}

// apply carries out op at cell i of the box b.
func apply(op *device.Op, f *[kernel.Fields]array, b grid.Box, i grid.Index) {
	switch op.Kind {
	case kernel.AcousticStep:
		update(op.Stencil, &f[0], &f[1], &f[2], i)
	case kernel.CPMLPsi:
		damp(&f[0], &f[2], op.Axis, i, firstDifference(op.Stencil, &f[1], op.Axis, i))
	case kernel.CPMLZeta:
		absorb(op.Stencil, f, op.Axis, i)
	case kernel.Flux:
		flux(op.Stencil, f, i)
	case kernel.DensityStep:
		diverge(op.Stencil, f, i, false)
	case kernel.AxialFlux:
		project(op.Stencil, f, i)
	case kernel.TTIStep:
		diverge(op.Stencil, f, i, true)
	case kernel.Mirror:
		f[0].set(i, float64(op.Taps[0])*f[0].at(grid.Index{i[grid.X], i[grid.Y], op.Stride - i[grid.Z]}))
	case kernel.Zero:
		f[0].set(i, 0)
	case kernel.Copy:
		f[0].set(i, f[1].at(i))
	case kernel.Interpolate:
		var sum float64
		for j, w := range op.Taps {
			sum += float64(w) * float64(f[1].words[f[1].Offset(i)+j*op.Stride])
		}
		f[0].set(i, sum)
	case kernel.Correlate, kernel.Triad:
		f[0].add(i, f[2].at(i)*f[1].at(i))
	case kernel.CorrelateGradient:
		gradient(op.Stencil, f, i)
	case kernel.Pack:
		pack(&f[0], &f[1], b, i)
	case kernel.Unpack:
		unpack(&f[0], &f[1], i)
	case kernel.Inject:
		inject(f, i)
	case kernel.Sample:
		sample(&f[0], &f[1], &f[2], i[grid.X])
	}
}

type array struct {
	device.Layout
	words []float32
}

func (a *array) at(i grid.Index) float64 { return float64(a.words[a.Offset(i)]) }

// set flushes denormals, as every device does.
func (a *array) set(i grid.Index, v float64) {
	if math.Abs(v) < 0x1p-126 {
		v = 0
	}
	a.words[a.Offset(i)] = float32(v)
}

func (a *array) add(i grid.Index, v float64) { a.set(i, a.at(i)+v) }

// entry and integer read word n of a table.
func (a *array) entry(n int) float64 { return float64(a.words[a.Base+n]) }
func (a *array) integer(n int) int   { return int(int32(math.Float32bits(a.words[a.Base+n]))) }
