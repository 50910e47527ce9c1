package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/perf/trace"
	"rtm.example/rtm/internal/sys/access"
	"rtm.example/rtm/internal/sys/backup"
	"rtm.example/rtm/internal/sys/disk"
)

// eventTraceSetup is what rank 0 decides for all ranks' files in output.trace.
type eventTraceSetup struct {
	Began   time.Time
	Readers access.Limit
}

// beginEventTrace opens output.trace, if it is set, and returns the world on which the shots are to
// run, which then records each message. The watchdog keeps the plain world, so that a disk that
// blocks the trace cannot silence it. Every rank must call it.
func (w *worker) beginEventTrace(ctx context.Context) (comm.Comm, error) {
	dir := w.config.Output.Trace
	if dir == "" {
		return w.World, nil
	}
	setup, err := onRankZero(ctx, w.session, func() (eventTraceSetup, error) {
		return w.prepareTraceFolder(dir)
	})
	if err != nil {
		return nil, err
	}
	w.eventTraceBegan = setup.Began
	w.eventTrace, err = w.createTraceFile(dir, setup.Readers)
	w.onClose(w.eventTrace.Close)
	if err := w.agree(ctx, traceFolderRefusal(err)); err != nil {
		return nil, err
	}
	world := w.eventTrace.Comm(w.World)
	w.runtime.Group = comm.Subset(world, w.groupMembers())
	return world, w.alignClocks(ctx)
}

// prepareTraceFolder moves an earlier run's trace to a backup. The new files will be no more
// readable than the earlier ones.
func (w *worker) prepareTraceFolder(dir string) (eventTraceSetup, error) {
	setup := eventTraceSetup{Began: time.Now().UTC(), Readers: w.files.resultReaders}
	earlier := trace.Files(dir)
	for _, name := range earlier {
		setup.Readers = setup.Readers.And(access.Of(filepath.Join(dir, name)))
	}
	return setup, traceFolderRefusal(backup.MoveMembers(w.backupPolicy(), dir, earlier))
}

// traceFolderRefusal turns a failure to write in output.trace into bad input. It returns nil for nil.
func traceFolderRefusal(err error) error {
	if err == nil {
		return nil
	}
	return Refusal(fmt.Errorf("output.trace: %w; name a folder that every rank can write", err))
}

// createTraceFile begins this rank's file.
func (w *worker) createTraceFile(dir string, readers access.Limit) (*trace.Recorder, error) {
	header := trace.Header{Run: w.eventTraceBegan, Rank: w.rank, Ranks: w.size, Host: w.network.Host(w.rank)}
	recorder, err := trace.Create(dir, header, readers)
	if !errors.Is(err, fs.ErrExist) {
		return recorder, err
	}

	// Rank 0 did not see the earlier file, so this host has a folder of its own.
	earlier := filepath.Join(dir, trace.FileName(w.rank))
	readers = readers.And(access.Of(earlier))
	saved, err := backup.Make(w.backupPolicy(), backup.Item{Path: earlier})
	if err != nil {
		return nil, err
	}
	if err := disk.RemoveIfExists(disk.OS{}, earlier); err != nil {
		return nil, errors.Join(err, saved.Undo())
	}
	saved.Finish()
	return trace.Create(dir, header, readers)
}

// alignClocks records how the ranks' clocks differ. Every rank must call it.
func (w *worker) alignClocks(ctx context.Context) error {
	return w.collective(func() error { return w.eventTrace.Align(ctx, w.World) })
}

// endEventTrace closes the trace after a pass that has ended without error. A trace that could not
// be written costs a warning, not the image. Every rank must call it.
func (w *worker) endEventTrace(ctx context.Context) error {
	if w.eventTrace == nil {
		return nil
	}
	if err := w.alignClocks(ctx); err != nil {
		return err
	}
	err := w.agree(ctx, w.eventTrace.Close())
	if isAgreed(err) {
		w.logf("warning: output.trace is incomplete: %v", err)
		return nil
	}
	return err
}
