package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"rtm.example/rtm/grid"
)

// Index finds the shots in SEG-Y and SU files, from their trace headers or from the cached index of
// an earlier run. It keeps the live traces whose source and receiver are both in the model.
func Index(ctx context.Context, o Options, model grid.Grid) (*Survey, error) {
	chosen, err := parseSelection(o.Shots)
	if err != nil {
		return nil, err
	}
	depths, err := depthsOf(o)
	if err != nil {
		return nil, err
	}
	s := &Survey{Model: model, Reading: o.Reading, Depths: depths, KeepWild: o.KeepWild}
	sum, err := s.indexFiles(ctx, o.Files)
	if err != nil {
		return nil, fmt.Errorf("data.files: %w", err)
	}
	if err := s.checkAnyUsable(sum); err != nil {
		return nil, err
	}
	if err := s.checkSelection(sum, chosen); err != nil {
		return nil, err
	}
	s.Layouts, s.Headers = sum.Layouts, sum.Headers
	s.IndexBytes = sum.peakBytes()

	for _, e := range sum.Entries {
		if e.Traces > 0 && !chosen.has(e.Number) {
			s.Omitted = append(s.Omitted, e.Source)
		}
	}
	// From here on, only the shots that data.shots selects count.
	sum.Entries = slices.DeleteFunc(sum.Entries, func(e *shotEntry) bool { return !chosen.has(e.Number) })
	s.setShotsFrom(sum.Entries)
	s.warnOfSkipped(sum)
	s.warnOfGrouping(sum.Entries)
	if err := s.checkGeometry(sum, o); err != nil {
		return nil, err
	}
	return s, nil
}

// indexFiles finds the files that some patterns name, and returns the summary of their headers.
func (s *Survey) indexFiles(ctx context.Context, patterns []string) (*summary, error) {
	files, err := expandPatterns(patterns)
	if err != nil {
		return nil, err
	}
	versions, err := versionsOf(files)
	if err != nil {
		return nil, err
	}
	s.Files = files
	s.Versions = versions
	return s.loadOrBuildIndex(ctx)
}

// checkAnyUsable refuses files that have no usable trace, and says why they have none.
func (s *Survey) checkAnyUsable(sum *summary) error {
	traces := sum.Fates
	switch {
	case traces[usable] > 0:
		return nil
	case traces[noWaterDepth] > 0:
		return errors.New(`data.receiver_depth is "water-depth", but no trace has a water depth above 0 ` +
			"(bytes 65-68); say where it is in data.headers.water_depth, or give the depth as a number")
	case traces[dead] > 0:
		return fmt.Errorf("data.files: all %d traces are dead or auxiliary; "+
			"live ones have the identification code 0, 1 or 11 in bytes 29-30, "+
			"and data.select with byte = 29 picks others", traces[dead])
	}
	return fmt.Errorf("data.select picks none of the %d traces, whose bytes %v hold %d to %d; "+
		"correct its byte, size or values",
		traces[unselected], s.Select.Place, sum.Unpicked.Low, sum.Unpicked.High)
}

// checkSelection refuses a data.shots that names shots which the files do not have.
func (s *Survey) checkSelection(sum *summary, chosen selection) error {
	numbers := make([]int, len(sum.Entries))
	for i, e := range sum.Entries {
		numbers[i] = e.Number
	}
	numbers = slices.Compact(numbers) // The entries are sorted by number.
	err := chosen.check(numbers)
	if err != nil && s.Reciprocal {
		return fmt.Errorf("data.shots: receiver gathers are numbered by position, from 1 to %d; "+
			"choose among those", len(numbers))
	}
	return err
}

// setShotsFrom makes the entries that have traces in the model the survey's shots.
func (s *Survey) setShotsFrom(entries []*shotEntry) {
	shots := make([]Shot, 0, len(entries))
	var samplings []Sampling
	for _, e := range entries {
		if e.Traces == 0 {
			continue
		}
		shots = append(shots, e.Shot)
		samplings = append(samplings, e.Samplings...)
		s.OddStart = cmp.Or(s.OddStart, e.OddStart)
	}
	s.setShots(shots)
	slices.SortFunc(samplings, func(a, b Sampling) int {
		return cmp.Or(cmp.Compare(a.Count, b.Count), cmp.Compare(a.Interval, b.Interval))
	})
	s.Samplings = slices.Clone(slices.Compact(samplings)) // The copy frees the long list.
}

// checkGeometry refuses coordinates that are missing, that contradict the offsets, that miss the
// model, or that repeat.
func (s *Survey) checkGeometry(sum *summary, o Options) error {
	var c coverage
	for _, e := range sum.Entries {
		c.merge(e.Coverage)
	}
	if s.Reciprocal { // Messages speak of the real sources and receivers.
		c.Sources, c.Receivers = c.Receivers, c.Sources
	}
	sourceXY, _ := c.Sources.maxMagnitudes()
	receiverXY, _ := c.Receivers.maxMagnitudes()
	// A vertical array at x = y = 0 is real geometry, so the depths must be equal too.
	if sourceXY == 0 && receiverXY == 0 && c.Receivers.Low == c.Receivers.High {
		return errors.New("data.files: every source and receiver coordinate (bytes 73-88) is 0; " +
			"use shot records whose headers hold their geometry, or say where it is in data.headers")
	}
	if err := s.checkOffsets(sum.OffsetDoubt, o); err != nil {
		return err
	}
	keys := positionKeys{
		horizontal: "model.origin, model.spacing, data.coordinate_scalar, data.length_units and data.headers",
		vertical:   "data.elevations, data.datum, data.source_depth and data.receiver_depth",
	}
	if err := s.checkCoverage(c, len(sum.Entries), keys); err != nil {
		return err
	}
	for _, e := range sum.Entries {
		if err := s.checkDuplicates(e); err != nil {
			return err
		}
	}
	return nil
}

// warnOfSkipped passes on the warnings about the files, and counts the traces that are not used.
func (s *Survey) warnOfSkipped(sum *summary) {
	s.Warnings = sum.Warnings
	if n := sum.Unshown; n > 0 {
		s.warn("%s about the headers of data.files %s not shown",
			english.Plural(n, "more warning", ""), english.PluralWord(n, "is", "are"))
	}
	if n := sum.Fates[dead]; n > 0 {
		s.warn("skipped %d dead or auxiliary %s", n, english.PluralWord(n, "trace", ""))
	}
	if n := sum.Fates[noWaterDepth]; n > 0 {
		s.warn("skipped %s whose receiver has no water depth", english.Plural(n, "trace", ""))
	}
	if n := sum.Fates[notPressure]; n > 0 {
		s.warn("receivers have several components; took the traces marked as pressure "+
			"(code 11 in bytes 29-30), and skipped %s", english.Plural(n, "other", ""))
	}
}

// warnOfGrouping warns if the traces fall into shots in a way that the user may not expect.
// The entries are sorted by number.
func (s *Survey) warnOfGrouping(entries []*shotEntry) {
	numbers, shotsWithRepeats, traces := 0, 0, 0
	for i, e := range entries {
		if i == 0 || e.Number != entries[i-1].Number {
			numbers++
		}
		if e.Crowded > 0 {
			shotsWithRepeats++
		}
		traces += e.Coverage.Traces
	}
	if shotsWithRepeats > 0 {
		s.warn("in %s a few traces share a receiver position; all of them are migrated",
			english.Plural(shotsWithRepeats, "shot", ""))
	}
	if numbers < len(entries) {
		s.warn("%d field record numbers have %d distinct source positions between them; "+
			"each position is a shot of its own", numbers, len(entries))
	}
	if s.Reciprocal && traces < 2*len(entries) {
		s.warn("%d traces make %d receiver gathers; if the receivers lay still "+
			"but their depths vary from trace to trace, set data.receiver_depth", traces, len(entries))
	}
}
