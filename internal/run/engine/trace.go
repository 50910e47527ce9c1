package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/perf/trace"
	"rtm.example/rtm/internal/sys/access"
	"rtm.example/rtm/internal/sys/backup"
	"rtm.example/rtm/internal/sys/disk"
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
	type start struct {
		Time    time.Time
		Readers access.Limit
	}
	run, err := fromFirst(ctx, w.session, func() (start, error) {
		earlier, readers := trace.Files(dir), w.keeping.Readers
		for _, name := range earlier {
			readers = readers.And(access.Of(filepath.Join(dir, name)))
		}
		return start{time.Now().UTC(), readers}, refuse(backup.MoveMembers(w.backups(), dir, earlier))
	})
	if err != nil {
		return nil, err
	}
	w.traced = run.Time
	err = w.createTrace(dir, run.Readers)
	w.later(w.trace.Close)
	if err := w.agree(ctx, refuse(err)); err != nil {
		return nil, err
	}
	world := w.trace.Comm(w.World)
	group := slices.IndexFunc(w.plan.Placement.Groups, func(ranks []int) bool { return slices.Contains(ranks, w.rank) })
	w.runtime.Group = comm.Subset(world, w.plan.Placement.Groups[group])
	return world, w.alignClocks(ctx)
}

// createTrace begins this rank's file. An earlier one is still there only if this host has a folder of its own.
func (w *worker) createTrace(dir string, readers access.Limit) (err error) {
	header := trace.Header{Run: w.traced, Rank: w.rank, Ranks: w.size, Host: w.network.Host(w.rank)}
	w.trace, err = trace.Create(dir, header, readers)
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	earlier := backup.Item{Path: filepath.Join(dir, trace.FileName(w.rank))}
	readers = readers.And(access.Of(earlier.Path))
	b, err := backup.Make(w.backups(), earlier)
	if err != nil {
		return err
	}
	if err := disk.RemoveIfExists(disk.OS{}, earlier.Path); err != nil {
		return errors.Join(err, b.Undo())
	}
	b.Finish()
	w.trace, err = trace.Create(dir, header, readers)
	return err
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
