package wave

import (
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/wave/active"
	"rtm.example/rtm/internal/wave/physics"
)

// A Propagator is one wavefield in a medium.
type Propagator struct {
	*Medium
	system  physics.System
	fields  []device.Field
	regions *active.Regions
	course  course
	ops     [3][]device.Op
	mirrors []device.Op
}

// Propagator returns a wavefield at rest.
func (m *Medium) Propagator() (*Propagator, error) { return m.propagator(m.System) }

// Reversible returns a wavefield at rest that updates only the system's core.
// Its caller supplies the cells around the core in every step.
func (m *Medium) Reversible() (*Propagator, error) { return m.propagator(m.System.Lossless()) }

func (m *Medium) propagator(s physics.System) (*Propagator, error) {
	p := &Propagator{Medium: m, system: s, fields: slices.Clone(m.fields)}
	p.Confine(nil)
	for i, f := range s.Fields {
		if evolves(f) {
			p.fields[i] = m.Runtime.Arena.Field(m.layout(f))
		}
	}
	if err := m.Runtime.Arena.Err(); err != nil {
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

// UpdateCoefficient returns the coefficient that scales sources.
func (p *Propagator) UpdateCoefficient() device.Field { return p.fields[p.system.UpdateCoefficient] }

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
func (m *Medium) Run(op device.Op) { m.Runtime.single.run(m.Runtime.Stream, op) }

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
