package survey

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"rtm.example/rtm/grid"
)

// tally counts the shots. It counts them again if it finds several components at each receiver, or that the source positions need other rules.
func (s *Survey) tally(ctx context.Context, files []layout, table *tableWriter) (*tally, error) {
	var rules Rules
	for pressureOnly := false; ; {
		t, err := s.count(ctx, files, table, pressureOnly, rules)
		switch {
		case err != nil:
			return nil, err
		case !pressureOnly && t.marksPressure():
			pressureOnly = true
		case maps.Equal(t.rules, rules): // a rule only ever goes on from byTolerance to joinAll to joinNone
			return t, nil
		default:
			rules = t.rules
		}
	}
}

// count makes the tally, and writes where each shot's traces are.
func (s *Survey) count(ctx context.Context, files []layout, table *tableWriter, pressureOnly bool, rules Rules) (*tally, error) {
	c := counter{survey: s, region: regionOf(s.Model), files: files, pressureOnly: pressureOnly, table: table, grouping: NewGrouping(wobbleOn(s.Model), rules)}
	c.sorter.use = c.enter
	if err := s.scan(ctx, files, c.add); err != nil {
		return nil, err
	}
	if err := table.flush(c.Entries); err != nil {
		return nil, err
	}
	c.centreSources()
	slices.SortFunc(c.Entries, func(e, f *entry) int {
		a, b := keyOf(e.Number, e.MapSource), keyOf(f.Number, f.MapSource)
		return cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.x, b.x), cmp.Compare(a.y, b.y), cmp.Compare(a.z, b.z))
	})
	for i, e := range c.Entries {
		if e.Traces > 0 {
			for _, corner := range [...]grid.Point{e.Coverage.Kept.Low, e.Coverage.Kept.High} {
				e.include(c.region.clamp(corner))
			}
		}
		if s.Reciprocal { // no header numbers a receiver, and its identity must outlast the adding of others
			e.Number, e.ID = i+1, "receiver"+strings.TrimPrefix(e.ID, "0")
		}
	}
	return new(c.tally), nil
}

// centreSources puts each source that wobbles at its mean position. A record has one trace at each receiver,
// so joined positions that share their receivers are several shots, and get the rule joinNone.
func (c *counter) centreSources() {
	c.rules = c.grouping.RefinedRules()
	for i, e := range c.Entries {
		e.Sampled, e.Crowded = e.watched.crowding()
		mean, wobble := c.grouping.centre(i)
		if wobble == 0 {
			continue
		}
		centred := newShot(e.Number, mean, c.region)
		e.ID, e.MapSource, e.Source, e.Wobble = centred.ID, mean, centred.Source, wobble
		e.include(e.Source)
		if e.crowded() {
			c.rules[e.Number] = joinNone
		}
	}
}

// marksPressure reports whether components share receivers, and only some are marked as pressure.
func (t *tally) marksPressure() bool {
	return slices.ContainsFunc(t.Entries, func(e *entry) bool { return e.crowded() && 0 < e.Pressure && e.Pressure < e.Traces })
}
