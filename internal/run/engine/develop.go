package engine

import (
	"context"
	"errors"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/image/scattering"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/run/plan"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/internal/wave/physics"
)

// develop passes a finished shot to the stack. Every rank of the group calls it,
// and each goes on after an error, since its neighbours wait for its borders.
func (w *worker) develop(ctx context.Context, e *exposure, add func(stack.Part)) error {
	to := func(component int) func(grid.Block) {
		return func(b grid.Block) { add(stack.Part{Component: component, Block: b}) }
	}
	err := w.drain(e.shot, e.energy, e.interval, to(plan.Illumination))
	if !w.Scattering && w.Manifest.Gathers == nil {
		return errors.Join(err, w.drain(e.shot, e.echoes[0].image, e.interval*e.unit, to(plan.Image)))
	}
	parts, failure := wave.Split(e.echoes[0].System, w.Placement.Cuts)
	if failure != nil {
		return failure
	}
	imaged := make([]grid.Box, len(parts))
	for i, part := range parts {
		imaged[i] = w.SnapshotSchedule(e.shot, part.Own).Box
	}
	sum := grid.NewBlock(e.film.Box)
	for _, r := range e.echoes {
		c := surrounded(e.film.Box, w.Halo())
		err = errors.Join(err, w.drain(e.shot, r.image, e.interval*e.unit, c.Copy), w.fillHalo(ctx, c, imaged, w.Halo()))
		gradient, failure := w.drainGradient(ctx, e, imaged)
		if err = errors.Join(err, failure); err != nil || c.Box.Empty() {
			continue
		}
		continueEdges(c, e.shot.Window)
		image := c
		if w.Scattering {
			if image, err = scattering.Image(w.Scheme.Grid, c, w.scatterers()); err != nil {
				continue
			}
		}
		if stack.Accumulate(sum, image); w.Manifest.Gathers != nil {
			err = w.sortImage(e, r.trace, image, c, gradient, to(plan.Gathers))
		}
	}
	to(plan.Image)(sum)
	return err
}

// drain passes a field, times scale and the aperture's taper, to use.
func (w *worker) drain(shot plan.Shot, f device.Field, scale float64, use func(grid.Block)) error {
	return device.Drain(w.rig.Stream, f, f.Box, func(b grid.Block) error {
		for top := range b.Box.Rows() {
			scaleRow(b, top, scale*w.Taper(shot, top))
		}
		use(b)
		return nil
	})
}

func scaleRow(b grid.Block, top grid.Index, weight float64) {
	row := b.Row(top, b.Box.Size()[grid.Z])
	for z, v := range row {
		row[z] = float32(float64(v) * weight)
	}
}

// scatterers returns what reads the rock for inverse scattering, or nil if the velocity is all there is.
func (w *worker) scatterers() func(*physics.Properties) error {
	if !w.Scheme.Density && !w.Scheme.Anisotropic {
		return nil
	}
	return func(r *physics.Properties) error {
		w.heartbeat.Advance(0, 4*r.Box.Cells())
		return w.model.Properties(w.Scheme.Grid, r)
	}
}
