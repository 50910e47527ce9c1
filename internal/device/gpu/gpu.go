// Package gpu is the device that runs on a graphics card, through CUDA or OpenCL.
//
// Both compile the same source text, from the folder kernels, when a stencil is first used.
// Package driver hides the differences between the two APIs.
package gpu

import (
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/gpu/driver"
	"rtm.example/rtm/internal/device/kernel"
)

// A Device is one card. One goroutine must drive all its streams.
type Device struct {
	context driver.Context
	info    driver.Info
	tuning  device.Tuning
	// modules holds the variants that have been compiled so far.
	modules []*module
}

// A module is the compiled kernels of one variant.
type module struct {
	variant
	// kernels is indexed by kind.
	kernels [kernel.TTIFlux + 1]driver.Kernel
}

// New returns a device that owns the context.
func New(c driver.Context) *Device { return &Device{context: c, info: c.Info()} }

// Info implements device.Device.
func (d *Device) Info() device.Info {
	info := device.Info{
		Kind:         d.info.API,
		Name:         d.info.Name,
		UUID:         d.info.UUID,
		MaxAlloc:     d.info.MaxAlloc,
		Async:        true,
		StoresFluxes: true,
	}
	if d.info.GPU { // An OpenCL device that is a CPU uses the host's memory.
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

// pinned presents a driver's pinned bytes as words.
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

// moduleFor returns the kernels for a stencil, and compiles them on first use. The stencil is nil
// for an operation that has none, and then any module with the tuned work-group size will do.
func (d *Device) moduleFor(s *kernel.Stencil) (*module, error) {
	v := variantFor(3, 4, d.tuning)
	if s != nil {
		v = variantFor(s.Dims, s.Radius, d.tuning)
	}
	for _, m := range d.modules {
		if m.variant == v || (s == nil && m.group == v.group) {
			return m, nil
		}
	}
	built, err := d.context.Build(v.source())
	if err != nil {
		return nil, err
	}
	m := &module{variant: v}
	for kind := range kernel.TTIFlux + 1 {
		m.kernels[kind], err = built.Kernel(kind.String())
		if err != nil {
			return nil, err
		}
	}
	d.modules = append(d.modules, m)
	return m, nil
}
