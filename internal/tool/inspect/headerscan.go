package inspect

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/io/segy"
	"rtm.example/rtm/rtm/config"
)

// A shotKey identifies a shot by its field record number and its source position.
type shotKey struct {
	record int
	source grid.Point
}

const (
	// maxPositions limits how many distinct positions are stored, and so the memory that a scan takes.
	maxPositions = 100_000
	// defaultSubset is how many traces give the spectrum, unless [Options.MaxTraces] is set.
	defaultSubset = 256
)

// A headerScan accumulates what one pass over the trace headers of a file finds.
type headerScan struct {
	file traceFile
	keys config.Data

	// first and last hold the coordinates of the file's first trace, and of the latest one scanned.
	first, last Stations
	fields      fieldRanges
	// live counts the traces that a migration would use.
	live int
	// subset lists up to subsetSize live traces, spread evenly over the file.
	subset     []int
	subsetSize int
	// hasOffsets is true once a receiver has had coordinates that differ from its source's.
	hasOffsets bool

	survey Survey
	// folds counts the live traces of each shot.
	folds map[shotKey]int
	// receivers is the set of receiver positions.
	receivers map[grid.Point]bool
	headerChecks
}

// scanHeaders reads every trace header of the file.
func scanHeaders(ctx context.Context, f traceFile, o Options) (*headerScan, error) {
	c := &headerScan{
		file: f, keys: o.Data,
		fields:       newFieldRanges(f.Bare),
		subsetSize:   cmp.Or(o.MaxTraces, defaultSubset),
		folds:        map[shotKey]int{},
		receivers:    map[grid.Point]bool{},
		headerChecks: headerChecks{firstShotTraces: map[grid.Point]int{}},
	}
	err := f.Scan(0, f.Traces, func(trace int, h *segy.Header) error {
		c.add(trace, h)
		return ctx.Err()
	})
	return c, err
}

func (c *headerScan) add(trace int, h *segy.Header) {
	scaled := func(f segy.Field) Number { return Number(h.Scaled(f, c.file.Scalar(h))) }
	c.last = Stations{scaled(segy.SourceX), scaled(segy.SourceY), scaled(segy.ReceiverX), scaled(segy.ReceiverY)}
	if trace == 0 {
		c.first = c.last
	}
	c.fields.add(h)

	source, receiver, live := c.file.Count(trace, h)
	if !live {
		return
	}
	c.live++
	if trace*c.subsetSize >= len(c.subset)*c.file.Traces {
		c.subset = append(c.subset, trace)
	}
	offset := math.Hypot(source[grid.X]-receiver[grid.X], source[grid.Y]-receiver[grid.Y])
	if offset > 0 && (receiver[grid.X] != 0 || receiver[grid.Y] != 0) {
		c.hasOffsets = true
	}
	if !c.hasOffsets && len(c.folds) > maxPositions {
		return // This is a large model or stack, in which every trace would count as a shot.
	}

	s := &c.survey
	for axis := range source {
		s.Sources[axis].Include(source[axis] + 0) // Adding zero turns −0 into 0.
		s.Receivers[axis].Include(receiver[axis] + 0)
	}
	s.Offset.Include(offset)
	start := c.file.Start(h)
	s.Time.Include(start, start+float64(c.file.SamplesOf(trace)-1)*c.file.IntervalOf(h)/1e6)
	shot := shotKey{h.Get(segy.FieldRecord), source}
	c.folds[shot]++
	if len(c.receivers) < maxPositions {
		c.receivers[receiver] = true
	}
	c.checkHeader(h, shot, receiver)
}

// subsetTraces returns some live traces from all over the file, or its first trace if none is live.
func (c *headerScan) subsetTraces() []int {
	if c.live == 0 {
		return []int{0}
	}
	return c.subset
}

// mergeNearby adds up the trace counts of the nearby source positions under each record number, as
// a migration takes those for one shot. Each sum is keyed by the first of its positions.
func mergeNearby(folds map[shotKey]int) map[shotKey]int {
	keys := slices.SortedFunc(maps.Keys(folds), func(a, b shotKey) int {
		return cmp.Or(cmp.Compare(a.record, b.record), slices.Compare(a.source[:], b.source[:]))
	})
	trial := survey.NewGrouping(survey.SourceTolerance, nil)
	for _, key := range keys {
		trial.Add(key.record, key.source)
	}
	grouping := survey.NewGrouping(survey.SourceTolerance, trial.RefinedRules())
	merged := map[shotKey]int{}
	var firsts []shotKey
	for _, key := range keys {
		group := grouping.Add(key.record, key.source)
		if group == len(firsts) {
			firsts = append(firsts, key)
		}
		merged[firsts[group]] += folds[key]
	}
	return merged
}

// receiverGathers returns how many gathers data.gather = "receiver" would make. By reciprocity that
// setting takes each receiver for a source, with no record number.
func (c *headerScan) receiverGathers() int {
	folds := map[shotKey]int{}
	for receiver := range c.receivers {
		folds[shotKey{source: receiver}] = 1
	}
	// The receivers of one shot are distinct, however near each other they are.
	return max(len(mergeNearby(folds)), len(c.firstShotTraces))
}

// finishSurvey completes the survey's counts once every header has been added, and returns it.
func (c *headerScan) finishSurvey() *Survey {
	s := &c.survey
	records := map[int]bool{}
	for shot, traces := range mergeNearby(c.folds) {
		records[shot.record] = true
		s.sources = append(s.sources, shot.source)
		s.Fold.Include(float64(traces))
	}
	s.receivers = slices.Collect(maps.Keys(c.receivers))
	// Marks overlap in a plot, so the same file gives the same picture only if their order is fixed.
	byPosition := func(a, b grid.Point) int { return slices.Compare(a[:], b[:]) }
	slices.SortFunc(s.sources, byPosition)
	slices.SortFunc(s.receivers, byPosition)
	s.Shots = len(s.sources)
	s.Records = slices.Sorted(maps.Keys(records))
	s.ReceiverPositions = len(c.receivers)
	s.receiverGathers = s.ReceiverPositions
	if s.Shots > 1 { // Within a single shot, no receiver has two positions.
		s.receiverGathers = c.receiverGathers()
	}
	return s
}
