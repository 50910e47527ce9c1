package wave

import (
	"context"

	"rtm.example/rtm/internal/device"
)

// Step advances the wavefield by one time step, with the sources of the injector at time level n.
// The injector may be nil. The leapfrog scheme has no direction in time, so a caller runs a
// wavefield backward by counting n down.
//
// The extra operations are fused into the step, which saves a pass over memory. They may read the
// current time level, and the next one in the cell that they compute. They may write the next one on cells
// that the system does not update.
func (p *Propagator) Step(ctx context.Context, n int, sources *Injector, extra ...device.Op) error {
	cells := p.cellsOfStep(n)
	step := p.compiledStep(cells, sources)
	sources.interpolateAmplitudes(n)
	p.Runtime.Stream.Execute(step.cpmlPsi, nil)

	if len(p.system.Stages[fluxStage].Passes) > 0 {
		// A fused pass finishes its cells at once, so the extra operations follow it there too.
		var afterInner []device.Op
		if cells.fused {
			afterInner = extra
		}
		if err := p.runStage(fluxStage, step, nil, afterInner); err != nil {
			return err
		}
	}
	if err := p.runStage(updateStage, step, extra, extra); err != nil {
		return err
	}
	p.SwapLevels()
	return p.Runtime.endStep(ctx, cells.count, cells.work)
}

// Advance steps the wavefield forward from one time level to a later one.
func (p *Propagator) Advance(ctx context.Context, from, to int, sources *Injector) error {
	for n := from; n < to; n++ {
		if err := p.Step(ctx, n, sources); err != nil {
			return err
		}
	}
	return nil
}

// Apply runs operations on the cells that the step from time level n would update.
func (p *Propagator) Apply(n int, ops ...device.Op) {
	p.Runtime.Stream.Run(p.cellsOfStep(n).all, ops)
}

// runStage runs one stage of a step, with extra operations after those of its outer and its inner
// cells. If neighbouring ranks need the results, the outer cells are computed first, on the border
// stream, and are exchanged while the inner cells are computed.
func (p *Propagator) runStage(stage int, step *compiledStep, afterOuter, afterInner []device.Op) error {
	r, programs := p.Runtime, &step.stages[stage]
	if len(p.system.Stages[stage].Shared) == 0 || !p.cells.exchanges() {
		r.Stream.Execute(programs.outer, afterOuter)
		r.Stream.Execute(programs.inner, afterInner)
		r.Stream.Execute(programs.freeSurface, nil)
		return nil
	}

	r.Stream.Mark(r.stageReady)
	r.borderStream.After(r.stageReady)
	r.borderStream.Execute(programs.outer, afterOuter)
	p.borders.pack(stage, p.fields, p.cells.activeFaces)
	if r.async {
		// A GPU must have the inner cells in its queue before the host waits for the borders.
		r.Stream.Execute(programs.inner, afterInner)
		p.borders.start(stage)
	} else {
		p.borders.start(stage)
		r.Stream.Execute(programs.inner, afterInner)
	}
	if err := p.borders.complete(stage, p.fields); err != nil {
		return err
	}
	r.Stream.Execute(programs.freeSurface, nil)
	return nil
}
