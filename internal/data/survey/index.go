package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"rtm.example/rtm/grid"
)

// Index finds the shots in SEG-Y and SU files, in one pass over their headers or from the cache of an earlier one.
// It keeps the live traces whose source and receiver are in the model.
func Index(ctx context.Context, o Options, model grid.Grid) (*Survey, error) {
	chosen, err := parseSelection(o.Shots)
	if err != nil {
		return nil, err
	}
	s := &Survey{Model: model, Reading: o.Reading}
	if s.Depths, err = depthsOf(o); err != nil {
		return nil, err
	}
	if s.Files, err = expand(o.Files); err != nil {
		return nil, fmt.Errorf("data.files: %w", err)
	}
	if s.Stamps, err = stampsOf(s.Files); err != nil {
		return nil, fmt.Errorf("data.files: %w", err)
	}
	t, err := s.cached(ctx)
	if err != nil {
		return nil, fmt.Errorf("data.files: %w", err)
	}
	if err := s.checkTally(t, chosen); err != nil {
		return nil, err
	}
	s.IndexBytes = t.peakBytes()
	entries := slices.DeleteFunc(t.Entries, func(e *entry) bool { return !chosen.has(e.Number) })
	c := s.summarise(entries)
	if s.Reciprocal {
		c.Sources, c.Receivers = c.Receivers, c.Sources
	}
	sources, _ := c.Sources.reach()
	if receivers, _ := c.Receivers.reach(); sources == 0 && receivers == 0 && c.Receivers.Low == c.Receivers.High {
		return nil, errors.New("data.files: every source and receiver coordinate (bytes 73-88) is 0; use shot records whose headers hold their geometry, or say where it is in data.headers")
	}
	s.warnOf(t, entries)
	if err := s.checkOffsets(t, o); err != nil {
		return nil, err
	}
	cure := cures{
		"model.origin, model.spacing, data.coordinate_scalar, data.length_units and data.headers",
		"data.elevations, data.datum, data.source_depth and data.receiver_depth",
	}
	if err := s.judge(c, len(entries), cure); err != nil {
		return nil, err
	}
	for _, e := range entries {
		if err := s.checkRepeats(e); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// checkTally refuses files that have no usable trace, or lack the chosen shots.
func (s *Survey) checkTally(t *tally, chosen selection) error {
	switch n := t.Fates; {
	case n[usable] > 0:
	case n[dry] > 0:
		return errors.New(`data.receiver_depth is "water-depth", but no trace has a water depth above 0 (bytes 65-68); say where it is in data.headers.water_depth, or give the depth as a number`)
	case n[dead] > 0:
		return fmt.Errorf("data.files: all %d traces are dead or auxiliary; live ones have the identification code 0, 1 or 11 in bytes 29-30, and data.select with byte = 29 picks others", n[dead])
	default:
		return fmt.Errorf("data.select picks none of the %d traces, whose bytes %v hold %d to %d; correct its byte, size or values", n[unpicked], s.Select.Place, t.Unpicked.Low, t.Unpicked.High)
	}
	records := map[int]bool{}
	for _, e := range t.Entries {
		records[e.Number] = true
	}
	if chosen.check(records) != nil && s.Reciprocal {
		return fmt.Errorf("data.shots: receiver gathers are numbered by position, from 1 to %d; choose among those", len(records))
	}
	return chosen.check(records)
}

// summarise adopts the entries that have traces, and returns how all of them lie.
func (s *Survey) summarise(entries []*entry) (c coverage) {
	shots := make([]Shot, 0, len(entries))
	for _, e := range entries {
		if c.merge(e.Coverage); e.Traces > 0 {
			shots, s.OddStart = append(shots, e.Shot), cmp.Or(s.OddStart, e.OddStart)
			s.Samplings = append(s.Samplings, e.Samplings...)
		}
	}
	s.adopt(shots)
	slices.SortFunc(s.Samplings, func(a, b Sampling) int {
		return cmp.Or(cmp.Compare(a.Count, b.Count), cmp.Compare(a.Interval, b.Interval))
	})
	s.Samplings = slices.Clone(slices.Compact(s.Samplings))
	return c
}

func (s *Survey) warnOf(t *tally, entries []*entry) {
	count := func(n int, format string) {
		if n > 0 {
			s.warn(format, n)
		}
	}
	s.Warnings = t.Warnings
	count(t.Unshown, "%d more warnings about the headers of data.files are not shown")
	count(t.Fates[dead], "skipped %d dead or auxiliary traces")
	count(t.Fates[dry], "skipped %d traces whose receiver has no water depth")
	count(t.Fates[motion], "receivers have several components; took the traces marked as pressure (code 11 in bytes 29-30), and skipped %d others")
	numbers, strays, traces := 0, 0, 0
	for i, e := range entries {
		if i == 0 || e.Number != entries[i-1].Number {
			numbers++
		}
		strays, traces = strays+min(e.Crowded, 1), traces+e.Coverage.Traces
	}
	count(strays, "in %d shots a few traces share a receiver position; all of them are migrated")
	if numbers < len(entries) {
		s.warn("%d field record numbers have %d distinct source positions between them; each position is a shot of its own", numbers, len(entries))
	}
	if s.Reciprocal && traces < 2*len(entries) {
		s.warn("%d traces make %d receiver gathers; if the receivers lay still but their depths vary from trace to trace, set data.receiver_depth", traces, len(entries))
	}
}
