package wave

import (
	"context"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/kernel"
	"rtm.example/rtm/internal/physics"
)

// The two sets of cells of a stage, in the order of their update.
const (
	outer = iota // those that neighbours need
	inner
)

// A Propagator is one wavefield in a medium.
type Propagator struct {
	*Medium
	system physics.System
	fields []device.Field
	all    []grid.Box
	boxes  [2][]grid.Box
	ops    []device.Op
}

// Propagator returns a wavefield at rest.
func (m *Medium) Propagator() (*Propagator, error) { return m.propagator(m.System) }

// Reversible returns a wavefield at rest that updates only the system's core.
// Its caller supplies the cells around the core in every step.
func (m *Medium) Reversible() (*Propagator, error) { return m.propagator(m.System.Lossless()) }

func (m *Medium) propagator(s physics.System) (*Propagator, error) {
	p := &Propagator{Medium: m, system: s, fields: slices.Clone(m.fields), all: []grid.Box{m.Own}}
	p.boxes = [2][]grid.Box{outer: m.Own.Minus(m.inner()), inner: {m.inner()}}
	for i, f := range s.Fields {
		if evolves(f) {
			p.fields[i] = m.Rig.Arena.Field(m.layout(f))
		}
	}
	if err := m.Rig.Arena.Err(); err != nil {
		return nil, err
	}
	p.Reset()
	return p, nil
}

// Now returns the pressure at the current level. Its halo is up to date.
func (p *Propagator) Now() device.Field { return p.fields[p.system.Waves[0].Now] }

// Levels returns wavefield i of the system, where 0 is the pressure. A step
// overwrites next, the level before the current one, with the one after.
func (p *Propagator) Levels(i int) (now, next device.Field) {
	return p.fields[p.system.Waves[i].Now], p.fields[p.system.Waves[i].Next]
}

// Gain returns the coefficient that scales sources.
func (p *Propagator) Gain() device.Field { return p.fields[p.system.Gain] }

// Step advances the wavefield by one level, with the sources of e, if any, at
// level n. Time has no direction here: a wavefield runs backward by counting n down.
// The ops with are fused into the step; they may read current levels, and write next ones where the system does not.
func (p *Propagator) Step(ctx context.Context, n int, e *Emitter, with ...device.Op) error {
	e.tune(p.Rig.Stream, n)
	last := len(p.system.Stages) - 1
	for i := range last {
		if err := p.stage(i, nil, nil); err != nil {
			return err
		}
	}
	if err := p.stage(last, e, with); err != nil {
		return err
	}
	p.Turn()
	return p.Rig.count(ctx, p.Own.Intersect(p.system.Domain).Cells())
}

// stage runs one stage. If neighbours need its results, the outer cells come
// first, on the border stream, and travel while the inner cells are computed.
func (p *Propagator) stage(i int, e *Emitter, with []device.Op) error {
	r, b, stage := p.Rig, p.borders, &p.system.Stages[i]
	p.ops = append(p.bind(stage.Passes), with...)
	switch {
	case len(stage.Shared) == 0:
		r.Stream.Run(p.all, p.ops)
	case len(p.Faces) == 0:
		p.compute(r.Stream, inner, e)
	default:
		r.Stream.Mark(r.ready)
		r.border.After(r.ready)
		p.compute(r.border, outer, e)
		b.pack(i, p.fields)
		if r.async {
			p.compute(r.Stream, inner, e) // queued before the host waits for the borders
			b.start(i)
		} else {
			b.start(i)
			p.compute(r.Stream, inner, e)
		}
		if err := b.complete(i, p.fields); err != nil {
			return err
		}
	}
	for _, m := range stage.Mirrors {
		if p.Own.Min[grid.Z] == 0 {
			p.Run(device.Op{
				Kind: kernel.Mirror, On: p.Own.Slab(grid.Z, -p.system.Stencil.Radius, 0),
				Fields: device.Fields{p.fields[m.Field]}, Taps: [kernel.Taps]float32{m.Sign}, Stride: m.Shift,
			})
		}
	}
	return nil
}

// compute runs the bound ops on the outer or the inner cells, and adds the sources there.
func (p *Propagator) compute(s device.Stream, cells int, e *Emitter) {
	s.Run(p.boxes[cells], p.ops)
	e.inject(s, cells, p.fields[p.system.Waves[0].Next], p.Gain())
}

// bind gives a stage's passes the fields of this step. The result lasts until the next call.
func (p *Propagator) bind(stage []physics.Pass) []device.Op {
	p.ops = p.ops[:0]
	for _, pass := range stage {
		op := device.Op{Kind: pass.Kind, On: pass.On.Intersect(p.Own), Axis: pass.Axis, Stencil: p.system.Stencil}
		for i, f := range pass.Fields {
			op.Fields[i] = p.fields[f]
		}
		if !op.On.Empty() {
			p.ops = append(p.ops, op)
		}
	}
	return p.ops
}

// Turn swaps the two time levels, which reverses the direction of time and moves one level along it.
func (p *Propagator) Turn() {
	for _, w := range p.system.Waves {
		p.fields[w.Now], p.fields[w.Next] = p.fields[w.Next], p.fields[w.Now]
	}
}

// Reset puts the wavefield at rest.
func (p *Propagator) Reset() {
	for i, f := range p.system.Fields {
		if evolves(f) {
			p.zero(p.fields[i])
		}
	}
}

// Assume gives p the state of another propagator of the same medium, as far as p has its fields.
func (p *Propagator) Assume(from *Propagator) {
	for i, f := range p.system.Fields {
		if evolves(f) {
			p.Run(device.Op{Kind: kernel.Copy, On: p.fields[i].Box, Fields: device.Fields{p.fields[i], from.fields[i]}})
		}
	}
}

// Run runs one op on the whole of its box, between steps.
func (m *Medium) Run(op device.Op) { m.Rig.single.run(m.Rig.Stream, op) }

// A single holds the arguments of Stream.Run for one op, so that the call allocates nothing.
type single struct {
	on [1]grid.Box
	op [1]device.Op
}

func (s *single) run(stream device.Stream, op device.Op) {
	if !op.On.Empty() {
		s.on[0], s.op[0] = op.On, op
		stream.Run(s.on[:], s.op[:])
	}
}
