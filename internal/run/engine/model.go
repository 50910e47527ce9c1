package engine

import (
	"context"
	"fmt"
	"os"

	"rtm.example/rtm/internal/run/plan"
	"rtm.example/rtm/internal/run/restart"
	"rtm.example/rtm/internal/run/scheduler"
	"rtm.example/rtm/internal/sys/atomicfile"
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
		p, err := s.makePlan(ctx, plan.Model, nil)
		if err != nil {
			return nil, err
		}
		defer s.heartbeat.EnterUnmonitored("checking the saved shots")()
		if saved, err = restart.ClaimRecords(dir, plan.ModelledFile{Plan: p}, s.claiming(k, plan.Model)); err != nil {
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
	outcome, err := w.run(ctx, scheduler.Pass{}, w.modelShot)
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
		return stopped(saved, len(w.plan.Survey.Shots), out.ShotsWorkPath())
	}
	if saved == 0 {
		return fmt.Errorf("%s, so %s was not written", w.failures(o), out.Shots)
	}
	return fmt.Errorf("%s, so %s was not written. The other %d are saved in %s: run the same command to try only these again",
		w.failures(o), out.Shots, saved, out.ShotsWorkPath())
}
