package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/crew"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/kernel"
	"rtm.example/rtm/internal/physics"
	"rtm.example/rtm/internal/plan"
	"rtm.example/rtm/internal/stack"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/internal/wavefield"
	"rtm.example/rtm/rtm/result"
)

// migrateShot is reverse time migration of one shot: the source forward in time,
// then the records backward, each frame of the one correlated with the other.
func (w *worker) migrateShot(ctx context.Context, m *wave.Medium, index int) (_ crew.Result, err error) {
	shot := w.Shot(index)
	film := w.Film(shot, m.Own)
	records, err := w.read(index)
	if err != nil {
		return crew.Result{}, crew.ShotError{Err: err}
	}
	p, err := w.wavefield(ctx, m, append([]grid.Point{records.Source}, receivers(records.Gather)...))
	if err != nil {
		return crew.Result{}, err
	}

	w.enter("propagating the source", index)
	w.rig.Watch.Enter(result.Forward)
	source, err := wavefield.New(w.Method, wavefield.Source{Propagator: p, Signals: w.Source(shot, records.Source)}, film, w.Scratch)
	if err != nil {
		return crew.Result{}, err
	}
	defer func() { err = errors.Join(err, source.Close()) }()
	if err := source.Forward(ctx); err != nil {
		return crew.Result{}, err
	}

	w.enter("propagating the records", index)
	w.rig.Watch.Enter(result.Read)
	p.Reset()
	image, energy := m.Zeros(film.Box), m.Zeros(film.Box)
	traces, err := p.Emitter(w.signals(shot, records))
	if err = errors.Join(err, w.rig.Arena.Err()); err != nil {
		return crew.Result{}, err
	}
	w.rig.Watch.Enter(result.Backward)
	for n := max(shot.Clock.Last, film.Every); n >= film.Every && err == nil; n-- {
		if n%film.Every != 0 {
			err = p.Step(ctx, n, traces)
			continue
		}
		var frame device.Field
		if frame, err = w.replay(ctx, source, n/film.Every); err == nil {
			err = w.snapshot(n/film.Every, film.Box, frame, p.Now(), records.unit)
		}
		if err == nil {
			err = p.Step(ctx, n, traces, device.Op{Kind: kernel.Correlate, On: film.Box, Fields: device.Fields{image, energy, frame, p.Now()}})
		}
	}
	if err == nil {
		err = p.Check(traces)
	}
	interval := float64(film.Every) * shot.Clock.Step // makes the sums integrals over time
	return crew.Result{Shot: records.identity, Parts: func(add func(stack.Part)) error {
		return errors.Join(w.drain(shot, plan.Image, image, interval*records.unit, add), w.drain(shot, plan.Illumination, energy, interval, add))
	}}, err
}

func (w *worker) enter(phase string, shot int) {
	w.pulse.Enter(fmt.Sprintf("%s of shot %d", phase, w.Survey.Shots[shot].Number))
}

// drain passes a field, times scale and the aperture's taper, to the stack.
func (w *worker) drain(shot plan.Shot, component int, f device.Field, scale float64, add func(stack.Part)) error {
	return device.Drain(w.rig.Stream, f, f.Box, func(b grid.Block) error {
		for top := range b.Box.Rows() {
			row, weight := b.Row(top, b.Box.Size()[grid.Z]), scale*w.Taper(shot, top)
			for z, v := range row {
				row[z] = float32(float64(v) * weight)
			}
		}
		add(stack.Part{Component: component, Block: b})
		return nil
	})
}

// wavefield loads a shot's rock, and returns a wavefield at rest in it, for sources at the stations.
func (w *worker) wavefield(ctx context.Context, m *wave.Medium, stations []grid.Point) (*wave.Propagator, error) {
	read := func(r *physics.Rock) error {
		if err := w.model.Rock(w.Scheme.Grid, r); err != nil {
			return crew.ShotError{Err: err}
		}
		w.pulse.Advance(0, 4*len(r.VP))
		return context.Cause(ctx)
	}
	if !w.Scheme.Anisotropic {
		stations = nil
	}
	soft, err := physics.NewStations(w.Scheme, w.Earth.Slowest, stations, read)
	if err == nil {
		err = m.Load(func(r *physics.Rock) error {
			err := read(r)
			if err == nil {
				soft.Soften(r)
			}
			return err
		})
	}
	if err = cmp.Or(w.CheckModel(), err); err != nil { // a changed file ends the job, even where it also failed the shot
		return nil, err
	}
	return m.Propagator()
}
