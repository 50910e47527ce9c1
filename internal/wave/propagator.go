package wave

import (
	"context"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/kernel"
	"rtm.example/rtm/internal/physics"
)

// The two sets of cells of a step's last stage, in the order of their update.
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
func (p *Propagator) Now() device.Field { return p.fields[p.system.Now] }

// Next returns the level before the current one, which a step overwrites with the one after.
func (p *Propagator) Next() device.Field { return p.fields[p.system.Next] }

// Gain returns the coefficient of the Laplacian and of sources.
func (p *Propagator) Gain() device.Field { return p.fields[p.system.Gain] }

// Step advances the wavefield by one level, with the sources of e, if any, at
// level n. Time has no direction here: a wavefield runs backward by counting n down.
// The ops with are fused into the step; they may read Now, and write Next where the system does not.
func (p *Propagator) Step(ctx context.Context, n int, e *Emitter, with ...device.Op) error {
	r, last := p.Rig, len(p.system.Stages)-1
	e.tune(r.Stream, n)
	for _, stage := range p.system.Stages[:last] {
		r.Stream.Run(p.all, p.bind(stage))
	}
	p.ops = append(p.bind(p.system.Stages[last]), with...)
	var err error
	switch b := p.borders; {
	case len(p.Faces) == 0:
		p.finish(r.Stream, inner, e)
	case r.async:
		p.sendOff(e)
		p.finish(r.Stream, inner, e) // queued before the host waits for the borders
		b.start()
		err = b.complete(p.Next())
	default:
		p.sendOff(e)
		b.start()
		p.finish(r.Stream, inner, e)
		err = b.complete(p.Next())
	}
	if err != nil {
		return err
	}
	p.Turn()
	return r.count(ctx, p.Own.Intersect(p.system.Domain).Cells())
}

// sendOff completes and packs the outer cells on the border stream.
func (p *Propagator) sendOff(e *Emitter) {
	r := p.Rig
	r.Stream.Mark(r.ready)
	r.border.After(r.ready)
	p.finish(r.border, outer, e)
	p.borders.pack(p.Next())
}

// finish runs the last stage on the outer or the inner cells, and adds the sources there.
func (p *Propagator) finish(s device.Stream, cells int, e *Emitter) {
	s.Run(p.boxes[cells], p.ops)
	e.inject(s, cells, p.Next(), p.Gain())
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
	now, next := p.system.Now, p.system.Next
	p.fields[now], p.fields[next] = p.fields[next], p.fields[now]
}

// Reset puts the wavefield at rest.
func (p *Propagator) Reset() {
	for i, f := range p.system.Fields {
		if evolves(f) {
			p.Run(device.Op{Kind: kernel.Zero, On: p.fields[i].Box, Fields: [6]device.Field{p.fields[i]}})
		}
	}
}

// Assume gives p the state of another propagator of the same medium, as far as p has its fields.
func (p *Propagator) Assume(from *Propagator) {
	for i, f := range p.system.Fields {
		if evolves(f) {
			p.Run(device.Op{Kind: kernel.Copy, On: p.fields[i].Box, Fields: [6]device.Field{p.fields[i], from.fields[i]}})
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
