package engine

import (
	"context"
	"io"

	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/run/plan"
	"rtm.example/rtm/internal/run/restart"
	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/internal/sys/watch"
	"rtm.example/rtm/rtm/config"
	"rtm.example/rtm/rtm/result"
)

// Plan checks a migration and says what it would do on that many ranks, or on the world's if that is 0.
func Plan(ctx context.Context, c config.Config, ranks int, o Options) (*result.Plan, error) {
	return PlanAndDraw(ctx, c, ranks, o, Drawing{})
}

// A Drawing asks for a picture of a plan, if it has a path.
type Drawing struct {
	Path string
	// Draw makes the picture of a plan, and returns what writes it as a PNG. Its error is bad input.
	Draw func(*plan.Plan) (write func(io.Writer) error, err error)
}

// PlanAndDraw is [Plan], with a picture.
func PlanAndDraw(ctx context.Context, c config.Config, ranks int, o Options, d Drawing) (_ *result.Plan, err error) {
	s := newSession(c, o)
	defer s.close(&err)
	if err := s.settle(ctx); err != nil {
		return nil, err
	}
	return fromFirst(ctx, s, func() (*result.Plan, error) {
		if d.Path != "" {
			if err := plan.CheckPlot(c, d.Path); err != nil {
				return nil, Refusal(err)
			}
		}
		if ranks > 0 {
			if err := s.imagine(ranks); err != nil {
				return nil, Refusal(err)
			}
		}
		p, err := s.makePlan(ctx, plan.Preview, func(want stack.Manifest) ([]stack.Shot, error) {
			if s.DiscardState {
				return nil, nil
			}
			return restart.Inspect(c.Output.WorkPath(), want)
		})
		if err != nil {
			return nil, err
		}
		return &p.Summary, s.draw(p, d)
	})
}

func (s *session) draw(p *plan.Plan, d Drawing) error {
	if d.Path == "" {
		return nil
	}
	defer s.heartbeat.EnterUnmonitored("drawing the plan")()
	write, err := d.Draw(p)
	if err != nil {
		return Refusal(err)
	}
	return atomicfile.Replace(d.Path, s.replacing(plan.AllowedReaders(plan.Preview, s.config)), write)
}

// makePlan makes the whole plan, on this rank. saved, if not nil, returns the shots that are already stacked.
func (s *session) makePlan(ctx context.Context, task plan.Task, saved func(want stack.Manifest) ([]stack.Shot, error)) (*plan.Plan, error) {
	s.heartbeat.Enter("reading the model and the trace headers")
	p, err := plan.Make(watch.With(ctx, s.heartbeat), task, s.config, s.threads)
	if err != nil {
		return nil, Refusal(err)
	}
	m := s.machine()
	if err := p.Schedule(m, s.config.Compute); err != nil || saved == nil {
		return p, Refusal(err) // a refusal comes before the work folder is touched
	}
	done := s.heartbeat.EnterUnmonitored("checking the saved state")
	p.Manifest.Shots, err = saved(p.Manifest)
	if done(); err != nil || len(p.Manifest.Shots) == 0 {
		return p, Refusal(err)
	}
	if p.Resumed, err = p.FindSavedShots(p.Manifest.Shots, s.config.Output.WorkPath()); err != nil {
		return nil, Refusal(err)
	}
	return p, Refusal(p.Schedule(m, s.config.Compute))
}
