package survey

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"golang.org/x/sync/errgroup"

	"rtm.example/rtm/internal/sys/watch"
	"rtm.example/rtm/io/segy"
)

const (
	openFiles   = 16 // enough to hide a file server's latency
	batchTraces = 4096
)

// A layout is what a file's first headers say of all its traces.
type layout struct {
	traces, samples int
	unsigned        bool
	miscoded        bool
	warnings        []string
}

// A batch is the headers of consecutive traces of one file.
type batch struct {
	file, first int
	rows        []row
	units
	offsets Offsets
	values  span // of the field that data.select reads
	done    chan error
}

// layouts opens every file, so that a broken one is refused before the long pass begins.
func (s *Survey) layouts(ctx context.Context) ([]layout, error) {
	all, errs := make([]layout, len(s.Files)), make([]error, len(s.Files))
	var group errgroup.Group
	group.SetLimit(openFiles)
	for i := range s.Files {
		group.Go(func() error {
			all[i], errs[i] = s.layout(ctx, i)
			return nil
		})
	}
	_ = group.Wait()
	for _, err := range errs {
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (s *Survey) layout(ctx context.Context, file int) (layout, error) {
	if err := ctx.Err(); err != nil {
		return layout{}, err
	}
	f, err := s.open(file)
	if err != nil {
		return layout{}, err
	}
	defer f.Close()
	watch.From(ctx).Advance(0, 240)
	switch {
	case f.Interval == 0:
		err = fmt.Errorf("%s: no header gives a sample interval; set bytes 117-118 of the trace headers, in microseconds", s.Files[file])
	case f.Samples > maxCount:
		err = fmt.Errorf("%s has %d samples in a trace, and may have %d; cut it into shot records", s.Files[file], f.Samples, maxCount)
	case f.Traces > math.MaxUint32:
		err = fmt.Errorf("%s has %d traces, and a file may have %d; split it", s.Files[file], f.Traces, math.MaxUint32)
	}
	return layout{f.Traces, f.Samples, f.UnsignedBits() > 0, f.Miscoded(), f.Warnings}, err
}

// scan reads all headers once, several batches at a time, whether they are in one file or many.
// It passes the batches to use in the files' order, so the result is always the same.
func (s *Survey) scan(ctx context.Context, files []layout, use func(*batch) error) error {
	group, ctx := errgroup.WithContext(ctx)
	idle, reading := make(chan *batch, openFiles), make(chan *batch, openFiles)
	for range openFiles {
		idle <- &batch{}
	}
	group.Go(func() error {
		defer close(reading)
		for file, l := range files {
			for first := 0; first < l.traces; first += batchTraces {
				select {
				case <-ctx.Done():
					return ctx.Err()
				case b := <-idle:
					*b = batch{file: file, first: first, rows: b.rows[:0], done: make(chan error, 1)}
					reading <- b
					group.Go(func() error {
						b.done <- s.fill(ctx, b, min(batchTraces, l.traces-first))
						return nil
					})
				}
			}
		}
		return nil
	})
	group.Go(func() error {
		for b := range reading {
			if err := <-b.done; err != nil {
				return err
			}
			if err := use(b); err != nil {
				return err
			}
			idle <- b
		}
		return nil
	})
	return group.Wait()
}

func (s *Survey) fill(ctx context.Context, b *batch, traces int) error {
	f, err := s.open(b.file)
	if err != nil {
		return err
	}
	defer f.Close()
	pulse := watch.From(ctx)
	return f.Scan(b.first, traces, func(trace int, h *segy.Header) error {
		r := s.decode(f, h)
		switch b.rows = append(b.rows, r); r.fate {
		case usable:
			s.noteUnits(&b.units, h)
			b.offsets.Add(h, s.Model.Frame.Local(r.source), s.Model.Frame.Local(r.receiver), cmp.Or(s.UnitLength, f.UnitLength()))
		case unpicked:
			b.values.include(h.At(s.Select.Place))
		}
		if trace%256 != 0 {
			return nil
		}
		pulse.Advance(0, 256*240) // the headers' bytes
		return ctx.Err()
	})
}
