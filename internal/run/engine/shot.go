package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/run/scheduler"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/internal/wave/active"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/internal/wave/replay"
	"rtm.example/rtm/rtm/result"
)

// migrateShot is reverse time migration of one shot: the source forward in time,
// then the records backward, each frame of the one correlated with the other.
func (w *worker) migrateShot(ctx context.Context, m *wave.Medium, index int) (_ scheduler.Result, err error) {
	shot := w.Shot(index)
	film := w.SnapshotSchedule(shot, m.Own)
	records, err := w.read(index)
	if err != nil {
		return scheduler.Result{}, w.readFailure(err)
	}
	w.Mirror.Reflect(records.Gather)
	p, err := w.wavefield(ctx, m, append([]grid.Point{records.Source}, receivers(records.Gather)...))
	if err != nil {
		return scheduler.Result{}, err
	}

	w.enter("propagating the source", index)
	lit, heard, err := regions(ctx, m, records.Gather, shot.Clock.Last)
	if err != nil {
		return scheduler.Result{}, err
	}
	w.rig.Stopwatch.Enter(result.Forward)
	source, err := replay.New(w.Method, replay.Source{Propagator: p, Signals: w.Source(shot, records.Source), SourceActive: lit, ReceiverActive: heard}, film, w.Scratch)
	if err != nil {
		return scheduler.Result{}, err
	}
	defer func() { err = errors.Join(err, source.Close()) }()
	if err := source.Forward(ctx); err != nil {
		return scheduler.Result{}, err
	}

	w.enter("propagating the records", index)
	w.rig.Stopwatch.Enter(result.Read)
	e, err := w.expose(p, shot, film, records, heard, source.Energy())
	if err != nil {
		return scheduler.Result{}, err
	}
	w.rig.Stopwatch.Enter(result.Backward)
	for n := max(shot.Clock.Last, film.Every); n >= film.Every && err == nil; n-- {
		var frame replay.Snapshot // none, between the times that are imaged
		if n%film.Every == 0 {
			if frame, err = w.replay(ctx, source, n/film.Every); err == nil {
				err = w.snapshot(n/film.Every, frame, e)
			}
		}
		if err == nil {
			err = e.step(ctx, n, frame)
		}
	}
	if err == nil {
		err = e.check()
	}
	return scheduler.Result{Shot: records.identity, Parts: func(add func(stack.Part)) error { return w.develop(ctx, e, add) }}, err
}

// readFailure returns what an error in reading a shot means. A changed file ends the job, and anything else fails only the shot.
func (w *worker) readFailure(err error) error {
	if errors.Is(err, survey.ErrChanged) {
		return err
	}
	return cmp.Or[error](w.CheckModel(), scheduler.ShotError{Err: err})
}

func (w *worker) enter(phase string, shot int) {
	w.heartbeat.Enter(fmt.Sprintf("%s of shot %d", phase, w.Survey.Shots[shot].Number))
}

// regions returns the cells that a shot lights, and those that its receivers hear by the last level.
func regions(ctx context.Context, m *wave.Medium, g *survey.Gather, last int) (lit, heard *active.Regions, err error) {
	return m.Regions(ctx, active.Shot{Sources: wave.Cells(m.System.Scheme, g.Source), Receivers: wave.Cells(m.System.Scheme, receivers(g)...), Last: last})
}

// wavefield loads a shot's rock, and returns a wavefield at rest in it, for sources at the stations.
func (w *worker) wavefield(ctx context.Context, m *wave.Medium, stations []grid.Point) (*wave.Propagator, error) {
	read := func(r *physics.Properties) error {
		if err := w.model.Properties(w.Scheme.Grid, r); err != nil {
			return scheduler.ShotError{Err: err}
		}
		w.Mirror.ExtendWater(w.Scheme.Grid, r)
		w.heartbeat.Advance(0, 4*len(r.VP))
		return context.Cause(ctx)
	}
	if !w.Scheme.Anisotropic {
		stations = nil
	}
	soft, err := physics.NewEtaTaper(w.Scheme, w.Earth.Slowest, stations, read)
	if err == nil {
		err = m.Load(func(r *physics.Properties) error {
			err := read(r)
			if err == nil {
				soft.Apply(r)
			}
			return err
		})
	}
	if err = cmp.Or(w.CheckModel(), err); err != nil { // a changed file ends the job, even where it also failed the shot
		return nil, err
	}
	return m.Propagator()
}
