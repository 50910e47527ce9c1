package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/run/plan"
	"rtm.example/rtm/internal/run/restart"
	"rtm.example/rtm/internal/run/scheduler"
	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/internal/sys/tags"
	"rtm.example/rtm/internal/wave"
	"rtm.example/rtm/rtm/config"
	"rtm.example/rtm/rtm/result"
)

// Model computes the traces of the shots that are not saved yet, and writes all the survey's to output.shots.
func Model(ctx context.Context, c config.Config, o Options) (_ *result.Report, err error) {
	s := newSession(c, o)
	defer s.close(&err)
	if err := s.settle(ctx); err != nil {
		return nil, err
	}
	k, err := s.newKeeping(ctx, plan.Model)
	if err != nil {
		return nil, err
	}
	dir := c.Output.ShotsWorkPath()
	var saved *restart.Records // on rank 0
	p, err := fromFirst(ctx, s, func() (*plan.Plan, error) {
		p, err := s.plan(ctx, plan.Model, nil)
		if err != nil {
			return nil, err
		}
		defer s.heartbeat.EnterUnmonitored("checking the saved shots")()
		if saved, err = restart.ClaimRecords(dir, modelled{p}, s.claiming(k, plan.Model)); err != nil {
			return nil, Refusal(err)
		}
		s.later(saved.Release)
		p.Resumed = saved.Resumed
		return p, Refusal(p.Schedule(s.machine(), c.Compute))
	})
	if err != nil {
		return nil, err
	}
	if _, err = os.Stat(restart.RecordsPath(dir)); err != nil {
		err = Refusal(fmt.Errorf("output.shots must be in a folder that all ranks share: %w", err))
	}
	if err := s.agree(ctx, err); err != nil {
		return nil, err
	}
	w, err := s.newWorker(ctx, p, k)
	if err != nil {
		return nil, err
	}
	total := count(len(p.Survey.Shots), "shot")
	if len(p.Resumed) > 0 {
		s.say("resuming: kept %d of %s from %s", len(p.Resumed), total, dir)
	}
	outcome, err := w.run(ctx, scheduler.Pass{}, func(ctx context.Context, m *wave.Medium, shot int) (scheduler.Result, error) {
		return scheduler.Result{}, w.modelShot(ctx, m, shot)
	})
	if err != nil {
		return nil, err
	}
	if outcome.Stopped || len(outcome.Failed) > 0 {
		_, err := fromFirst(ctx, s, func() (bool, error) { return false, w.unmodelled(outcome, saved.Count()) })
		return nil, err
	}
	return w.finish(ctx, outcome, conclusion{
		add: func(outputs *atomicfile.Batch, r *result.Report) ([]string, error) {
			r.ShotsModelled, r.ShotsResumed = outcome.Done, len(p.Resumed)
			outputs.Adopt(c.Output.Shots, restart.RecordsPath(dir))
			return []string{fmt.Sprintf("wrote %s to %s", total, c.Output.Shots)}, nil
		},
		commit: func(outputs *atomicfile.Batch) error { return saved.Finish(outputs) },
	})
}

// unmodelled returns why output.shots cannot be written yet.
func (w *worker) unmodelled(o scheduler.Outcome, saved int) error {
	out := w.config.Output
	if o.Stopped {
		return stopped(saved, len(w.Survey.Shots), out.ShotsWorkPath())
	}
	if saved == 0 {
		return fmt.Errorf("%s, so %s was not written", w.failures(o), out.Shots)
	}
	return fmt.Errorf("%s, so %s was not written. The other %d are saved in %s: run the same command to try only these again",
		w.failures(o), out.Shots, saved, out.ShotsWorkPath())
}

// modelShot propagates one source, and has the group's leader write the traces.
func (w *worker) modelShot(ctx context.Context, m *wave.Medium, index int) error {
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
	w.rig.Stopwatch.Enter(result.Reduce)
	var all share
	if failure := w.waiting(func() (err error) {
		all, err = comm.Reduce(context.WithoutCancel(ctx), w.rig.Group, tags.Group, mine, func(a, b share) share {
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
		if i == 0 || t.Axis() != g.Traces[i-1].Axis() {
			filter = signal.NewRecording(signal.Band{Limit: 2 * w.Band.Limit}, w.Dispersion, recording, t.Axis())
		}
		if t.Samples = make([]float32, t.Count); all.Series[i] != nil {
			filter.Apply(t.Samples, all.Series[i], fade)
		}
	}
	w.rig.Stopwatch.Enter(result.Save)
	dir := w.config.Output.ShotsWorkPath()
	err = w.Survey.WriteRecords(restart.RecordsPath(dir), index, g)
	if errors.Is(err, survey.ErrChanged) { // found while copying the headers, and no fault of the work folder
		return err
	}
	if err != nil {
		return restart.SaveError(dir, err)
	}
	return restart.SaveRecords(dir, modelled{w.Plan}, index, geometryDigest(g))
}

// record passes to use this rank's share of each trace of a shot, on the plan's Recording axis.
func (w *worker) record(ctx context.Context, m *wave.Medium, index int, use func(trace int, series []float32)) (*survey.Gather, error) {
	w.enter("modelling the traces", index)
	g, err := w.Survey.Geometry(index)
	if err != nil {
		return nil, w.readFailure(err)
	}
	placed := survey.Gather{Source: g.Source, Traces: slices.Clone(g.Traces)}
	for i := range placed.Traces {
		placed.Traces[i].Receiver = g.AtTrueOffset(&g.Traces[i])
	}
	p, err := w.wavefield(ctx, m, []grid.Point{g.Source})
	if err != nil {
		return nil, err
	}
	shot := w.Shot(index)
	source, err := p.Injector(w.Source(shot, g.Source))
	if err != nil {
		return nil, err
	}
	recording, _ := w.Recording(shot)
	_, heard, err := regions(ctx, m, &placed, recording.Count*shot.Every)
	if err != nil {
		return nil, err
	}
	p.Confine(heard)
	w.rig.Stopwatch.Enter(result.Forward)
	return g, p.Record(ctx, source, receivers(&placed), shot.Every, recording.Count, use)
}
