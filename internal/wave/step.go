package wave

import (
	"context"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/wave/physics"
)

// Step advances the wavefield by one level, with the sources of e, if any, at
// level n. Time has no direction here: a wavefield runs backward by counting n down.
// The ops with are fused into the step; they may read current levels, and write next ones where the system does not.
func (p *Propagator) Step(ctx context.Context, n int, e *Injector, with ...device.Op) error {
	r, s, c := p.Runtime, &p.system, p.follow(n)
	e.tune(r.Stream, n)
	first, last := p.ops[0][:0], p.bind(p.ops[1][:0], s.Stages[1].Passes...)
	for _, slope := range s.CPMLPsi {
		if c.columns && slope.Axis == grid.Z {
			last = p.bind(last, slope)
		} else {
			first = p.bind(first, slope)
		}
	}
	r.Stream.Run(c.all, first)
	first, last = p.bind(first[:0], s.Stages[0].Passes...), append(e.inject(p.bind(last, s.CPMLZeta...), p), with...)
	p.ops[0], p.ops[1] = first, last
	inner := [2][]device.Op{first, last}
	if c.fused {
		p.ops[2] = append(p.bind(p.ops[2][:0], s.Fused...), last[len(s.Stages[1].Passes):]...)
		inner = [2][]device.Op{p.ops[2], p.ops[2]}
	}
	if len(first) > 0 {
		if err := p.stage(c, 0, first, inner[0]); err != nil {
			return err
		}
	}
	if err := p.stage(c, 1, last, inner[1]); err != nil {
		return err
	}
	p.Turn()
	return r.count(ctx, c.cells, c.work)
}

// Apply runs ops on the cells that the step from level n would update.
func (p *Propagator) Apply(n int, ops ...device.Op) { p.Runtime.Stream.Run(p.follow(n).all, ops) }

// stage runs one stage. If neighbours need its results, the outer cells come
// first, on the border stream, and travel while the inner cells are computed.
func (p *Propagator) stage(c *course, i int, outer, inner []device.Op) error {
	r, b := p.Runtime, p.borders
	if len(p.system.Stages[i].Shared) == 0 || !slices.Contains(c.busy, true) {
		r.Stream.Run(c.outer[i], outer)
		r.Stream.Run(c.inner[i], inner)
	} else {
		r.Stream.Mark(r.ready)
		r.border.After(r.ready)
		r.border.Run(c.outer[i], outer)
		b.pack(i, p.fields, c.busy)
		if r.async {
			r.Stream.Run(c.inner[i], inner) // queued before the host waits for the borders
			b.start(i)
		} else {
			b.start(i)
			r.Stream.Run(c.inner[i], inner)
		}
		if err := b.complete(i, p.fields); err != nil {
			return err
		}
	}
	p.mirrors = p.mirrors[:0]
	for _, m := range p.system.Stages[i].Mirrors {
		p.mirrors = append(p.mirrors, device.Op{
			Kind: kernel.Mirror, On: p.fields[m.Field].Box,
			Fields: device.Fields{p.fields[m.Field]}, Taps: [kernel.Taps]float32{m.Sign}, Stride: m.Shift,
		})
	}
	r.Stream.Run(c.tops[i], p.mirrors)
	return nil
}

// bind appends to ops the passes, with the fields of this step.
func (p *Propagator) bind(ops []device.Op, passes ...physics.Pass) []device.Op {
	for _, pass := range passes {
		ops = append(ops, device.Op{Kind: pass.Kind, On: pass.On.Intersect(p.Own), Axis: pass.Axis, Stencil: p.system.Stencil, Within: pass.Within})
		op := &ops[len(ops)-1]
		for i, f := range pass.Fields {
			op.Fields[i] = p.fields[f]
		}
		if pass.Kind == kernel.FusedStep && p.system.FreeSurface {
			op.Stride = 1
		}
	}
	return ops
}
