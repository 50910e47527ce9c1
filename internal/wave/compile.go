package wave

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/wave/physics"
)

// These are the two stages of a step, as indices into physics.System.Stages. The constant-density
// equation needs no fluxes, so its first stage is empty.
const (
	fluxStage   = physics.FluxStage
	updateStage = physics.UpdateStage
)

// A compiledStep is the device programs of one time step. It stays valid until the active cells or
// the sources change. A propagator keeps two, for even and for odd steps, because the current and
// the next time level swap their memory after every step.
type compiledStep struct {
	valid   bool
	sources *Injector

	// cpmlPsi updates the CPML memory variable ψ in a separate pass, before the stages, because the
	// stencil reads its neighbours.
	cpmlPsi device.Program
	stages  [2]compiledStage
}

// A compiledStage has a program for the cells that neighbouring ranks need, one for the remaining
// cells, and one that then mirrors the fields in a free surface.
type compiledStage struct{ outer, inner, freeSurface device.Program }

func newCompiledStep(d device.Device) compiledStep {
	step := compiledStep{cpmlPsi: d.NewProgram()}
	for i := range step.stages {
		step.stages[i] = compiledStage{d.NewProgram(), d.NewProgram(), d.NewProgram()}
	}
	return step
}

// compiledStep returns the programs of the next step, and compiles them if they are not valid.
func (p *Propagator) compiledStep(cells *stepCells, sources *Injector) *compiledStep {
	step := &p.steps[p.parity]
	if !step.valid || step.sources != sources {
		p.compile(step, cells, sources)
	}
	return step
}

// compile binds the system's passes to the present fields and cells, and has the device compile them.
func (p *Propagator) compile(step *compiledStep, cells *stepCells, sources *Injector) {
	step.valid, step.sources = true, sources
	build := func(program device.Program, on []grid.Box) {
		program.Compile(on, p.ops)
		p.ops = p.ops[:0]
	}

	for _, psi := range p.system.CPMLPsi {
		if !cells.fuses(psi) {
			p.bind(psi)
		}
	}
	build(step.cpmlPsi, cells.all)

	for stage, programs := range step.stages {
		p.bindStage(stage, cells, sources)
		build(programs.outer, cells.outer[stage])

		if cells.fused {
			p.bind(p.system.Fused...)
			p.bindCPMLAndSources(cells, sources)
		} else {
			p.bindStage(stage, cells, sources)
		}
		build(programs.inner, cells.inner[stage])

		p.bindMirrors(stage)
		build(programs.freeSurface, cells.aboveSurface[stage])
	}
}

func (p *Propagator) bindStage(stage int, cells *stepCells, sources *Injector) {
	p.bind(p.system.Stages[stage].Passes...)
	if stage == updateStage {
		p.bindCPMLAndSources(cells, sources)
	}
}

// bindCPMLAndSources appends the operations that add to the next time level after the leapfrog update.
func (p *Propagator) bindCPMLAndSources(cells *stepCells, sources *Injector) {
	for _, psi := range p.system.CPMLPsi {
		if cells.fuses(psi) {
			p.bind(psi)
		}
	}
	p.bind(p.system.CPMLZeta...)
	if sources != nil && !sources.stations.Empty() {
		_, next := p.Levels(0)
		coefficient := p.fields[p.system.SourceCoefficient]
		p.ops = append(p.ops, sources.stations.AddTranspose(next, coefficient, sources.amplitudes))
	}
}

// bind appends to p.ops an operation for each pass, with the fields that it names.
func (p *Propagator) bind(passes ...physics.Pass) {
	for _, pass := range passes {
		op := device.Op{
			Kind:        pass.Kind,
			On:          pass.On.Intersect(p.Own),
			Axis:        pass.Axis,
			Stencil:     p.system.Stencil,
			Within:      pass.Within,
			FreeSurface: p.system.FreeSurface,
		}
		for argument, field := range pass.Arguments {
			op.Fields[argument] = p.fields[field]
		}
		p.ops = append(p.ops, op)
	}
}

// bindMirrors appends the operations that fill a stage's halos above a free surface.
func (p *Propagator) bindMirrors(stage int) {
	for _, mirror := range p.system.Stages[stage].Mirrors {
		field := p.fields[mirror.Field]
		p.ops = append(p.ops, device.Op{
			Kind:   kernel.Mirror,
			On:     field.Box,
			Fields: device.Fields{kernel.To: field},
			Sign:   mirror.Sign,
			Shift:  mirror.Shift,
		})
	}
}
