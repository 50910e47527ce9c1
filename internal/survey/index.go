package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"rtm.example/rtm/grid"
)

// Options are the keys of the [data] table that say which traces there are, and where.
type Options struct {
	Files                      []string // paths or globs
	Shots                      string   // "all", or field record numbers such as "101-104,110"
	Datum                      float64  // elevation of z = 0
	ElevationsDown             bool     // the files store depths as positive elevations
	SourceDepth, ReceiverDepth *float64 // override the headers
}

// Index finds the shots in SEG-Y files, in one pass over their headers.
// It keeps the live traces whose source and receiver are in the model.
func Index(ctx context.Context, o Options, model grid.Grid) (*Survey, error) {
	chosen, err := parseSelection(o.Shots)
	if err != nil {
		return nil, err
	}
	s := &Survey{Model: model}
	if s.Depths, err = depthsOf(o); err != nil {
		return nil, err
	}
	if s.Files, err = expand(o.Files); err != nil {
		return nil, fmt.Errorf("data.files: %w", err)
	}
	t, err := s.scanAll(ctx, chosen)
	if err != nil {
		return nil, fmt.Errorf("data.files: %w", err)
	}
	if err := t.check(chosen); err != nil {
		return nil, err
	}
	s.summarise(t)
	cure := cures{"model.origin, model.spacing and the headers' coordinate scalar", "data.elevations, data.datum, data.source_depth and data.receiver_depth"}
	if err := s.judge(t.coverage, len(t.shots), cure); err != nil {
		return nil, err
	}
	return s, nil
}

// scanAll scans files in parallel and merges them in order, so the result is always the same.
func (s *Survey) scanAll(ctx context.Context, chosen selection) (*tally, error) {
	const openFiles = 16 // enough to hide a file server's latency
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(openFiles)
	parts := make([]*tally, len(s.Files))
	for i := range s.Files {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				parts[i], err = s.scan(ctx, i, chosen)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if err := s.checkCopies(parts); err != nil {
		return nil, err
	}
	all := newTally()
	for _, part := range parts {
		all.merge(part)
	}
	return all, nil
}

func (t *tally) merge(u *tally) {
	t.coverage.merge(u.coverage)
	maps.Copy(t.records, u.records)
	maps.Copy(t.samplings, u.samplings)
	t.dead += u.dead
	t.warnings = append(t.warnings, u.warnings...)
	for key, more := range u.shots {
		shot := t.shots[key]
		if shot == nil {
			t.shots[key] = more
			continue
		}
		shot.include(more.Low)
		shot.include(more.High)
		shot.cover(more.Start, more.End, more.Interval)
		shot.Traces, shot.Runs = shot.Traces+more.Traces, append(shot.Runs, more.Runs...)
	}
}

// check refuses files that lack the chosen shots, or any geometry.
func (t *tally) check(chosen selection) error {
	if len(t.records) == 0 {
		return fmt.Errorf("data.files: all %d traces are dead or auxiliary; live ones have the identification code 0, 1 or 11 in bytes 29-30", t.dead)
	}
	if err := chosen.check(t.records); err != nil {
		return err
	}
	sources, _ := t.sources.reach()
	receivers, _ := t.receivers.reach()
	if sources == 0 && receivers == 0 && t.receivers.low == t.receivers.high {
		return errors.New("data.files: every source and receiver coordinate (bytes 73-88) is 0; use shot records whose headers hold their geometry")
	}
	return nil
}

func sortedKeys[V any](shots map[shotKey]V) []shotKey {
	return slices.SortedFunc(maps.Keys(shots), func(a, b shotKey) int {
		return cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.x, b.x), cmp.Compare(a.y, b.y), cmp.Compare(a.z, b.z))
	})
}

func (s *Survey) summarise(t *tally) {
	keys := sortedKeys(t.shots)
	var shots []Shot
	for _, key := range keys {
		if shot := t.shots[key]; shot.Traces > 0 {
			shots = append(shots, *shot)
		}
	}
	s.adopt(shots)
	s.Samplings = slices.SortedFunc(maps.Keys(t.samplings), func(a, b Sampling) int {
		return cmp.Or(cmp.Compare(a.Count, b.Count), cmp.Compare(a.Interval, b.Interval))
	})
	const listed = 5 // the files of a survey tend to share their faults
	s.Warnings = slices.Clone(t.warnings[:min(listed, len(t.warnings))])
	if more := len(t.warnings) - listed; more > 0 {
		s.warn("%d more warnings about the headers of data.files are not shown", more)
	}
	if t.dead > 0 {
		s.warn("skipped %d dead or auxiliary traces", t.dead)
	}
	if numbers := len(slices.CompactFunc(keys, func(a, b shotKey) bool { return a.number == b.number })); numbers < len(t.shots) {
		s.warn("%d field record numbers have %d source positions between them; each position is a shot of its own", numbers, len(t.shots))
	}
}
