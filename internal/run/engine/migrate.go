package engine

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/run/plan"
	"rtm.example/rtm/internal/run/restart"
	"rtm.example/rtm/internal/run/scheduler"
	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/internal/sys/disk"
	"rtm.example/rtm/rtm/config"
	"rtm.example/rtm/rtm/result"
)

// Migrate migrates the shots that the work folder does not hold yet, and writes the image.
func Migrate(ctx context.Context, c config.Config, o Options) (_ *result.Report, err error) {
	s := newSession(c, o)
	defer s.close(&err)
	if err := s.settle(ctx); err != nil {
		return nil, err
	}
	k, err := s.newKeeping(ctx, plan.Migrate)
	if err != nil {
		return nil, err
	}
	pass := scheduler.Pass{Dir: c.Output.WorkPath(), SaveEvery: c.Output.SaveEvery, Files: disk.OS{Readers: k.State}}
	p, err := fromFirst(ctx, s, func() (*plan.Plan, error) {
		return s.makePlan(ctx, plan.Migrate, func(want stack.Manifest) (_ []stack.Shot, err error) {
			if pass.Work, err = restart.Claim(pass.Dir, want, s.claiming(k, plan.Migrate)); err != nil {
				return nil, err
			}
			s.later(pass.Work.Release)
			if err := pass.Work.Damage(); err != nil {
				s.say("warning: %v; going on from the save before it, and migrating the later shots again", err)
			}
			return pass.Work.Shots(), nil
		})
	})
	if err != nil {
		return nil, err
	}
	w, err := s.newWorker(ctx, p, k)
	if err != nil {
		return nil, err
	}
	if err := w.resume(ctx); err != nil {
		return nil, err
	}
	pass.Manifest, pass.Pending, pass.Ahead = p.Manifest, p.UnsavedTileBytes, w.traces.expect
	w.beginViews()
	outcome, err := w.run(ctx, pass, w.viewed)
	if err != nil {
		return nil, err
	}
	if err := w.unfinished(outcome); err != nil {
		return nil, err
	}
	return w.finish(ctx, outcome, conclusion{
		add: func(outputs *atomicfile.Batch, r *result.Report) (notes []string, err error) {
			if err := p.Survey.CheckUnchanged(); err != nil {
				return nil, err
			}
			if r.Image, err = w.fromReport(c.Output.Image); err != nil {
				return nil, err
			}
			r.Picture = filepath.Join(filepath.Dir(r.Image), filepath.Base(c.Output.PicturePath()))
			r.ShotsMigrated, r.ShotsResumed = outcome.Done, len(p.Resumed)
			return s.addImage(outputs, p.OutputGrid, pass.Dir)
		},
		commit: func(outputs *atomicfile.Batch) error { return pass.Work.Finish(c.Output.StackPath(), outputs) },
	})
}

// resume checks, on all ranks, that the stacked shots still have the traces that were migrated.
func (w *worker) resume(ctx context.Context) (err error) {
	if len(w.plan.Resumed) == 0 {
		return nil
	}
	for i := w.rank; i < len(w.plan.Resumed) && err == nil; i += w.size {
		saved := w.plan.Manifest.Shots[i]
		w.enter("checking the traces", w.plan.Resumed[i])
		if g, failure := w.plan.Survey.Read(w.plan.Resumed[i]); failure != nil {
			err = fmt.Errorf("shot %d is in the saved state, but cannot be compared with it: %w", saved.Number, failure)
		} else if plan.GatherDigest(g, w.threads) != saved.Digest {
			err = fmt.Errorf("the traces or receivers of shot %d in data.files have changed since it was stacked in %s; restore them, or start afresh with -discard-state",
				saved.Number, w.config.Output.WorkPath())
		} else {
			w.skipped += g.Skipped
		}
	}
	if err = w.agree(ctx, Refusal(err)); err == nil {
		w.say("resuming: kept %d of %s from %s", len(w.plan.Resumed), count(len(w.plan.Survey.Shots), "shot"), w.config.Output.WorkPath())
	}
	return err
}

// unfinished returns why the image cannot be written yet, if there is a reason.
func (w *worker) unfinished(o scheduler.Outcome) error {
	saved, folder := o.Done+len(w.plan.Resumed), w.config.Output.WorkPath()
	switch {
	case o.Stopped:
		return stopped(saved, len(w.plan.Survey.Shots), folder)
	case saved == 0:
		return fmt.Errorf("no shot could be migrated: %s", w.failures(o))
	case len(o.Failed) > 0 && !w.config.Data.SkipFailed:
		return fmt.Errorf("%s. The other %d are saved in %s: run the same command to try only these again, or set data.skip_failed = true to accept the image without them",
			w.failures(o), saved, folder)
	}
	return nil
}

// stopped returns the ending of a run that obeyed a request to stop.
func stopped(saved, shots int, folder string) error {
	text := fmt.Sprintf("stopped with %d of %s saved in %s; run the same command to go on", saved, count(shots, "shot"), folder)
	return ending{Stopped: true, Text: text}
}

// failures names the failed shots. Each reason has been logged.
func (w *worker) failures(o scheduler.Outcome) string {
	const most = 20
	var numbers []string
	for _, f := range o.Failed[:min(len(o.Failed), most)] {
		numbers = append(numbers, fmt.Sprint(w.plan.Survey.Shots[f.Shot].Number))
	}
	if len(o.Failed) > most {
		numbers = append(numbers, "…")
	}
	return fmt.Sprintf("%s failed (%s)", count(len(o.Failed), "shot"), strings.Join(numbers, ", "))
}
