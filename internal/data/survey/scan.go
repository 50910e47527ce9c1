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
	// parallelReads is enough to hide the latency of a file server.
	parallelReads   = 16
	tracesPerBatch  = 4096
	traceHeaderSize = 240 // bytes
)

// A fileInfo is what the first headers of a file say about all its traces.
type fileInfo struct {
	layout segy.Layout
	// unsigned and miscoded are as in [Shot].
	unsigned, miscoded bool
	warnings           []string
	statistics         HeaderStatistics
}

// describeFiles opens every file, so that a broken one is refused before the long scan begins.
func (s *Survey) describeFiles(ctx context.Context) ([]fileInfo, error) {
	infos := make([]fileInfo, len(s.Files))
	errs := make([]error, len(s.Files)) // The first broken file is reported, whichever fails first.
	var group errgroup.Group
	group.SetLimit(parallelReads)
	for i := range s.Files {
		group.Go(func() error {
			infos[i], errs[i] = s.describeFile(ctx, i)
			return nil
		})
	}
	_ = group.Wait()
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return infos, nil
}

func (s *Survey) describeFile(ctx context.Context, file int) (fileInfo, error) {
	if err := ctx.Err(); err != nil {
		return fileInfo{}, err
	}
	f, err := s.open(s.Files[file], nil)
	if err != nil {
		return fileInfo{}, err
	}
	defer f.Close()
	watch.From(ctx).Advance(0, traceHeaderSize)

	path := s.Files[file]
	switch {
	case f.Interval == 0:
		return fileInfo{}, fmt.Errorf("%s: no header gives a sample interval; "+
			"give it in data.interval, or set bytes 117-118 of the trace headers", path)
	case f.Samples > maxSamples:
		return fileInfo{}, fmt.Errorf("%s has %d samples in a trace, and may have %d; "+
			"cut it into shot records", path, f.Samples, maxSamples)
	case f.Traces > math.MaxUint32: // A run holds trace numbers in 32 bits.
		return fileInfo{}, fmt.Errorf("%s has %d traces, and a file may have %d; split it",
			path, f.Traces, math.MaxUint32)
	}
	statistics, err := statisticsOfFile(f)
	return fileInfo{
		layout:     f.Layout(),
		statistics: statistics,
		unsigned:   f.UnsignedBits() > 0,
		miscoded:   f.Miscoded(),
		warnings:   f.Warnings,
	}, err
}

// A batch is the decoded headers of consecutive traces of one file, from the trace first on.
type batch struct {
	file, first int
	traces      []traceInfo

	// angles and offsets hold what the usable traces show about their coordinates.
	angles  angleEvidence
	offsets Offsets
	// unselected is the range of the values that data.select found in the traces it did not pick.
	unselected Range[int]
	statistics HeaderStatistics

	// done receives the result of reading the batch.
	done chan error
}

// scan reads all trace headers once, several batches at a time, whether they are in one file or in
// many. It passes the batches to consume in the order of the files, so the result is reproducible.
func (s *Survey) scan(ctx context.Context, files []fileInfo, consume func(*batch) error) error {
	group, ctx := errgroup.WithContext(ctx)
	// A fixed set of batches goes round from idle to started and back, which bounds the memory.
	idle := make(chan *batch, parallelReads)
	started := make(chan *batch, parallelReads)
	for range parallelReads {
		idle <- &batch{}
	}

	start := func(file, first, n int) error {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case b := <-idle:
			*b = batch{file: file, first: first, traces: b.traces[:0], done: make(chan error, 1)}
			started <- b
			group.Go(func() error {
				b.done <- s.readBatch(ctx, b, n, &files[file].layout)
				return nil
			})
			return nil
		}
	}
	group.Go(func() error {
		defer close(started)
		for file, info := range files {
			for first := 0; first < info.layout.Traces; first += tracesPerBatch {
				if err := start(file, first, min(tracesPerBatch, info.layout.Traces-first)); err != nil {
					return err
				}
			}
		}
		return nil
	})
	group.Go(func() error {
		for b := range started {
			if err := <-b.done; err != nil {
				return err
			}
			if err := consume(b); err != nil {
				return err
			}
			idle <- b
		}
		return nil
	})
	return group.Wait()
}

// readBatch fills a batch with the headers of n traces, from a file that has that layout.
func (s *Survey) readBatch(ctx context.Context, b *batch, n int, layout *segy.Layout) error {
	f, err := s.open(s.Files[b.file], layout)
	if err != nil {
		return err
	}
	defer f.Close()
	const tracesPerHeartbeat = 256
	heartbeat := watch.From(ctx)
	frame, unit := &s.Model.Frame, s.unitLength(f)
	return f.Scan(b.first, n, func(trace int, h *segy.Header) error {
		info := s.decodeAndCount(f, trace, h, &b.statistics)
		info.corrected = s.scaleOf(f, h) != 1 || muteOf(f, h) != sampleSpan{} || h.ReceiverDepth() != 0 ||
			h.Kind() != h.Get(segy.Identification)
		b.traces = append(b.traces, info)
		switch info.status {
		case usable:
			b.angles.add(&s.Reading, h)
			b.offsets.Add(h, frame.Local(info.source), frame.Local(info.receiver), unit)
		case unselected:
			b.unselected.include(h.At(s.Select.Place))
		}
		if trace%tracesPerHeartbeat != 0 {
			return nil
		}
		heartbeat.Advance(0, tracesPerHeartbeat*traceHeaderSize)
		return ctx.Err()
	})
}
