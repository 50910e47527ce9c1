// Package gpu is the device that runs one kernel source through CUDA or OpenCL.
package gpu

import (
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/gpu/driver"
	"rtm.example/rtm/internal/device/kernel"
)

// A Device is one card. One goroutine must drive all its streams.
type Device struct {
	context  driver.Context
	info     driver.Info
	tuning   device.Tuning
	programs []*program // in order of compilation
}

type program struct {
	variant
	kernels [kernel.FusedStep]driver.Kernel
}

// New returns a device that owns the context.
func New(c driver.Context) *Device { return &Device{context: c, info: c.Info()} }

// Info implements device.Device.
func (d *Device) Info() device.Info {
	info := device.Info{Kind: d.info.API, Name: d.info.Name, UUID: d.info.UUID, MaxAlloc: d.info.MaxAlloc, Async: true}
	if d.info.GPU {
		info.Free = d.info.Free
	}
	return info
}

// Alloc implements device.Device.
func (d *Device) Alloc(words int) (device.Buffer, error) { return d.context.Alloc(4 * words) }

// Pin implements device.Device.
func (d *Device) Pin(words int) (device.Pinned, error) {
	p, err := d.context.Pinned(4 * words)
	if err != nil {
		return nil, err
	}
	return pinned{p}, nil
}

type pinned struct{ driver.Pinned }

func (p pinned) Words() []float32 { return device.AsWords(p.Bytes()) }

// Stream implements device.Device.
func (d *Device) Stream(urgent bool) (device.Stream, error) {
	q, err := d.context.Queue(urgent)
	if err != nil {
		return nil, err
	}
	return &stream{once: launchList{device: d}, queue: q}, nil
}

// Close implements device.Device.
func (d *Device) Close() error { return d.context.Close() }

// program returns the kernels for a stencil, and compiles them on first use.
// Operations without a stencil are the same in every program.
func (d *Device) program(s *kernel.Stencil) (*program, error) {
	v := variantFor(3, 4, d.tuning)
	if s != nil {
		v = variantFor(s.Dims, s.Radius, d.tuning)
	}
	for _, p := range d.programs {
		if s == nil && p.group == v.group || p.variant == v {
			return p, nil
		}
	}
	built, err := d.context.Build(v.source())
	if err != nil {
		return nil, err
	}
	p := &program{variant: v}
	for k := range kernel.FusedStep {
		if p.kernels[k], err = built.Kernel(entry(k)); err != nil {
			return nil, err
		}
	}
	d.programs = append(d.programs, p)
	return p, nil
}
