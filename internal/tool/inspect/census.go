package inspect

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/io/segy"
	"rtm.example/rtm/rtm/config"
)

// A shot is told from others by its field record and its source.
type shot struct {
	record int
	source grid.Point
}

// mostReceivers bounds the positions that are told apart.
const mostReceivers = 100_000

// A census is what one pass over the trace headers finds.
type census struct {
	file        traceFile
	keys        config.Data
	wanted      int // picks
	first, last Stations
	fields      fields
	live        int
	picks       []int // live traces, spread over the file
	apart       bool  // some receiver has coordinates, other than its source's

	survey    Survey
	folds     map[shot]int
	receivers map[grid.Point]bool
	clues
}

func newCensus(f traceFile, o Options) *census {
	return &census{
		file: f, keys: o.Data, wanted: cmp.Or(o.Glance, 256), fields: newFields(f.Bare),
		folds: map[shot]int{}, receivers: map[grid.Point]bool{}, clues: clues{opening: map[grid.Point]int{}},
	}
}

func (c *census) add(trace int, h *segy.Header) {
	at := func(f segy.Field) Number { return Number(h.Scaled(f, c.file.Scalar(h))) }
	c.last = Stations{at(segy.SourceX), at(segy.SourceY), at(segy.ReceiverX), at(segy.ReceiverY)}
	if c.fields.add(h); trace == 0 {
		c.first = c.last
	}
	source, receiver, used := c.file.Stations(h)
	if !used {
		return
	}
	if c.live++; trace*c.wanted >= len(c.picks)*c.file.Traces {
		c.picks = append(c.picks, trace)
	}
	offset := distance(source, receiver)
	if c.apart = c.apart || offset > 0 && (receiver[grid.X] != 0 || receiver[grid.Y] != 0); !c.apart && len(c.folds) > mostReceivers {
		return // a large model or stack, with a "shot" in every trace
	}
	s, key := &c.survey, shot{h.Get(segy.FieldRecord), source}
	for a := range source {
		s.Sources[a].Include(source[a] + 0) // adding zero clears the sign of −0
		s.Receivers[a].Include(receiver[a] + 0)
	}
	s.Offset.Include(offset)
	s.Time.Include(h.Start()/1e3, h.Start()/1e3+float64(c.file.Samples-1)*c.file.IntervalOf(h)/1e6)
	if c.folds[key]++; len(c.receivers) < mostReceivers {
		c.receivers[receiver] = true
	}
	c.note(h, key, receiver)
}

// distance is horizontal.
func distance(p, q grid.Point) float64 { return math.Hypot(p[grid.X]-q[grid.X], p[grid.Y]-q[grid.Y]) }

// spread returns some live traces from all over the file, or its first trace if none is live.
func (c *census) spread() []int {
	if c.live == 0 {
		return []int{0}
	}
	return c.picks
}

// joined returns the traces at each place, given those at each position.
// As in a migration, the nearby positions under one record number are one place.
func joined(tracesAt map[shot]int) map[shot]int {
	positions := slices.SortedFunc(maps.Keys(tracesAt), func(a, b shot) int {
		return cmp.Or(cmp.Compare(a.record, b.record), slices.Compare(a.source[:], b.source[:]))
	})
	trial := survey.NewGrouping(survey.SourceTolerance, nil)
	for _, p := range positions {
		trial.Add(p.record, p.source)
	}
	grouping, folds := survey.NewGrouping(survey.SourceTolerance, trial.RefinedRules()), map[shot]int{}
	var firsts []shot
	for _, p := range positions {
		i := grouping.Add(p.record, p.source)
		if i == len(firsts) {
			firsts = append(firsts, p)
		}
		folds[firsts[i]] += tracesAt[p]
	}
	return folds
}

// receiverGathers returns how many gathers data.gather = "receiver" would make. It takes each receiver for a source, with no record number.
func (c *census) receiverGathers() int {
	tracesAt := map[shot]int{}
	for receiver := range c.receivers {
		tracesAt[shot{source: receiver}] = 1
	}
	return max(len(joined(tracesAt)), len(c.opening)) // the receivers of one shot are distinct, however near each other
}

func (c *census) summary() *Survey {
	s, records := &c.survey, map[int]bool{}
	for key, traces := range joined(c.folds) {
		records[key.record] = true
		s.sources = append(s.sources, key.source)
		s.Fold.Include(float64(traces))
	}
	s.receivers = slices.Collect(maps.Keys(c.receivers))
	s.Shots, s.Spots, s.Records = len(s.sources), len(c.receivers), slices.Sorted(maps.Keys(records))
	s.receiverGathers = s.Spots
	if s.Shots > 1 { // within one shot no receiver has two positions
		s.receiverGathers = c.receiverGathers()
	}
	return s
}
