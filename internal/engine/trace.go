package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/trace"
)

// beginTrace opens output.trace, if it is set, and returns the world on which the shots are to run.
// The watchdog keeps the plain world, so that a disk that blocks the trace cannot silence it.
func (w *worker) beginTrace(ctx context.Context) (comm.Comm, error) {
	dir := w.config.Output.Trace
	if dir == "" {
		return w.World, nil
	}
	refuse := func(err error) error {
		if err != nil {
			return Refusal(fmt.Errorf("output.trace: %w; name a folder that every rank can write", err))
		}
		return nil
	}
	run, err := fromFirst(ctx, w.session, func() (time.Time, error) { return time.Now().UTC(), refuse(trace.Clear(dir)) })
	if err != nil {
		return nil, err
	}
	w.traced = run
	w.trace, err = trace.Create(dir, trace.Header{Run: run, Rank: w.rank, Ranks: w.size, Host: w.network.Host(w.rank)})
	w.later(w.trace.Close)
	if err := w.agree(ctx, refuse(err)); err != nil {
		return nil, err
	}
	world := w.trace.Comm(w.World)
	group := slices.IndexFunc(w.Placement.Groups, func(ranks []int) bool { return slices.Contains(ranks, w.rank) })
	w.rig.Group = comm.Subset(world, w.Placement.Groups[group])
	return world, w.alignClocks(ctx)
}

func (w *worker) alignClocks(ctx context.Context) error {
	return w.waiting(func() error { return w.trace.Align(ctx, w.World) })
}

// endTrace closes the trace of shots that all ranks have left in good order.
// A trace that could not be written costs a warning, not the image.
func (w *worker) endTrace(ctx context.Context) error {
	if w.trace == nil {
		return nil
	}
	if err := w.alignClocks(ctx); err != nil {
		return err
	}
	err := w.agree(ctx, w.trace.Close())
	if errors.As(err, new(ending)) {
		w.say("warning: output.trace is incomplete: %v", err)
		return nil
	}
	return err
}
