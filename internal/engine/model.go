package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/crew"
	"rtm.example/rtm/internal/plan"
	"rtm.example/rtm/internal/signal"
	"rtm.example/rtm/internal/stack"
	"rtm.example/rtm/internal/survey"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/rtm/config"
	"rtm.example/rtm/rtm/result"
)

// Model computes the survey's traces and writes them to output.shots.
func Model(ctx context.Context, c config.Config, o Options) (_ *result.Report, err error) {
	s := newSession(c, o)
	defer s.close(&err)
	if err := s.settle(ctx); err != nil {
		return nil, err
	}
	p, err := fromFirst(ctx, s, func() (*plan.Plan, error) { return s.plan(ctx, plan.Model, nil) })
	if err != nil {
		return nil, err
	}
	draft, err := s.draft(ctx, p.Survey)
	if err != nil {
		return nil, err
	}
	w, err := s.newWorker(ctx, p)
	if err != nil {
		return nil, err
	}
	outcome, err := w.run(ctx, crew.Job{}, func(ctx context.Context, m *wave.Medium, shot int) (crew.Result, error) {
		return crew.Result{}, w.modelShot(ctx, m, shot, draft)
	})
	switch {
	case err != nil:
		return nil, err
	case outcome.Stopped:
		return nil, ending{Stopped: true, Text: "stopped; modelling saves nothing, so the same command starts again"}
	case len(outcome.Failed) > 0:
		return nil, fmt.Errorf("%s, so %s was not written", w.failures(outcome), c.Output.Shots)
	}
	return w.finish(ctx, outcome, func(r *result.Report) error {
		r.ShotsModelled = outcome.Done
		return os.Rename(draft, c.Output.Shots)
	}, func() error {
		s.say("wrote %s to %s", count(outcome.Done, "shot"), c.Output.Shots)
		return nil
	})
}

// draft makes the hidden file in which every rank writes its shots, and checks that all of them see it.
func (s *session) draft(ctx context.Context, shots *survey.Survey) (string, error) {
	path, err := fromFirst(ctx, s, func() (string, error) {
		folder, name := filepath.Split(s.config.Output.Shots)
		path := filepath.Join(folder, "."+name+"."+stack.NewName())
		s.later(func() error {
			if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			return nil
		})
		return path, Refusal(errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), shots.CreateRecords(path)))
	})
	if err != nil {
		return "", err
	}
	if _, err = os.Stat(path); err != nil {
		err = Refusal(fmt.Errorf("output.shots must be in a folder that all ranks share: %w", err))
	}
	return path, s.agree(ctx, err)
}

// modelShot propagates one source, and has the group's leader write the traces.
func (w *worker) modelShot(ctx context.Context, m *wave.Medium, index int, path string) error {
	type share struct {
		Series map[int][]float32 // by trace
		Failed bool
	}
	mine := share{Series: map[int][]float32{}}
	g, err := w.record(ctx, m, index, func(trace int, series []float32) { mine.Series[trace] = slices.Clone(series) })
	mine.Failed = err != nil
	if failure := m.End(); failure != nil { // a neighbour may still be waiting for a border
		return failure
	}
	w.rig.Watch.Enter(result.Reduce)
	var all share
	if failure := w.waiting(func() (err error) {
		all, err = comm.Reduce(context.WithoutCancel(ctx), w.rig.Group, tagGroup, mine, func(a, b share) share {
			if a.Series == nil {
				a.Series = map[int][]float32{}
			}
			for trace, series := range b.Series {
				for k, v := range a.Series[trace] {
					series[k] += v
				}
				a.Series[trace] = series
			}
			return share{a.Series, a.Failed || b.Failed}
		})
		return err
	}); failure != nil {
		return failure
	}
	if all.Failed || w.piece != 0 {
		return err
	}
	w.enter("writing the traces", index)
	recording, fade := w.Recording(w.Shot(index))
	var filter *signal.Filter
	for i := range g.Traces {
		t := &g.Traces[i]
		if i == 0 || timeAxis(t) != timeAxis(&g.Traces[i-1]) {
			filter = signal.NewRecording(signal.Band{Limit: 2 * w.Band.Limit}, w.Dispersion, recording, timeAxis(t))
		}
		if t.Samples = make([]float32, t.Count); all.Series[i] != nil {
			filter.Apply(t.Samples, all.Series[i], fade)
		}
	}
	w.rig.Watch.Enter(result.Save)
	return w.Survey.WriteRecords(path, index, g)
}

// record passes to use this rank's share of each trace of a shot, on the plan's Recording axis.
func (w *worker) record(ctx context.Context, m *wave.Medium, index int, use func(trace int, series []float32)) (*survey.Gather, error) {
	w.enter("modelling the traces", index)
	g, err := w.Survey.Geometry(index)
	if err != nil {
		return nil, crew.ShotError{Err: err}
	}
	p, err := w.wavefield(ctx, m, []grid.Point{g.Source})
	if err != nil {
		return nil, err
	}
	shot := w.Shot(index)
	source, err := p.Emitter(w.Source(shot, g.Source))
	if err != nil {
		return nil, err
	}
	recording, _ := w.Recording(shot)
	_, heard, err := regions(ctx, m, g, recording.Count*shot.Every)
	if err != nil {
		return nil, err
	}
	p.Confine(heard)
	w.rig.Watch.Enter(result.Forward)
	return g, p.Record(ctx, source, receivers(g), shot.Every, recording.Count, use)
}
