package gpu

import (
	"errors"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/gpu/driver"
	"rtm.example/rtm/internal/device/kernel"
)

// maxThreads keeps a thread's number within 32 bits, where division is cheap.
const maxThreads = 1 << 30

// A launchList is a GPU's device.Program: the launch of each operation on each box, ready to start.
type launchList struct {
	device   *Device
	on       []grid.Box
	launches []preparedLaunch
	err      error
}

// A preparedLaunch is one kernel with all its arguments.
type preparedLaunch struct {
	kernel          driver.Kernel
	groups, threads int
	buffers         [kernel.Fields]driver.Memory
	args            kernel.Args
}

// NewProgram implements device.Device.
func (d *Device) NewProgram() device.Program { return &launchList{device: d} }

// Compile implements device.Program.
func (l *launchList) Compile(on []grid.Box, ops []device.Op) {
	l.on = append(l.on[:0], on...)
	l.launches = l.launches[:0]
	l.err = nil
	for i := range ops {
		for _, b := range on {
			cells := b.Intersect(ops[i].On)
			if !cells.Empty() && l.err == nil {
				l.err = errors.Join(l.addFluxes(&ops[i], cells), l.add(&ops[i], cells))
			}
		}
	}
}

// addFluxes appends the launch that stores the fluxes which a TTIStep reads on a box. The launches for
// neighbouring boxes overlap, and there they store the same values.
func (l *launchList) addFluxes(op *device.Op, b grid.Box) error {
	if op.Kind != kernel.TTIStep {
		return nil
	}
	fluxes := *op
	fluxes.Kind = kernel.TTIFlux
	return l.add(&fluxes, b.Grow(op.Stencil.Reach()))
}

// add appends the launch of an operation on a box, or those on its halves if it is too large for one.
func (l *launchList) add(op *device.Op, b grid.Box) error {
	planes := b.Size()[grid.X]
	if threadCount(op.Kind, b) > maxThreads && op.Kind != kernel.AcousticStep && planes > 1 {
		middle := b.Min[grid.X] + planes/2
		if err := l.add(op, b.Slab(grid.X, b.Min[grid.X], middle)); err != nil {
			return err
		}
		return l.add(op, b.Slab(grid.X, middle, b.Max[grid.X]))
	}
	m, err := l.device.moduleFor(op.Stencil)
	if err != nil {
		return err
	}
	launch := preparedLaunch{
		kernel:  m.kernels[op.Kind],
		groups:  ceilDiv(threadCount(op.Kind, b), m.group),
		threads: m.group,
		args:    op.Args(b),
	}
	if op.Kind == kernel.AcousticStep {
		groups, chunk := m.acousticGroups(b, l.device.info.Units, l.device.tuning.Planes)
		launch.groups = groups
		launch.threads = m.tileY * m.tileZ
		launch.args.Chunk = int32(chunk)
	}
	for i := range op.Fields {
		launch.buffers[i], _ = op.Fields[i].Buffer.(driver.Memory)
	}
	l.launches = append(l.launches, launch)
	return nil
}
