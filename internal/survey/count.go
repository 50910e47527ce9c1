package survey

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"rtm.example/rtm/grid"
)

// tally counts the shots, and counts them again if it finds several components at each receiver, or several shots joined as one.
func (s *Survey) tally(ctx context.Context, files []layout, table *tableWriter) (*tally, error) {
	t, err := s.count(ctx, files, table, false, nil)
	if err != nil {
		return nil, err
	}
	pressureOnly := t.marksPressure()
	if pressureOnly {
		t, err = s.count(ctx, files, table, true, nil)
	}
	if err != nil || len(t.distinct) == 0 {
		return t, err
	}
	return s.count(ctx, files, table, pressureOnly, t.distinct)
}

// count makes the tally, and writes where each shot's traces are. In the exact field records, no source positions are joined.
func (s *Survey) count(ctx context.Context, files []layout, table *tableWriter, pressureOnly bool, exact map[int]bool) (*tally, error) {
	c := counter{survey: s, region: regionOf(s.Model), files: files, pressureOnly: pressureOnly, table: table, grouping: NewGrouping(wobbleOn(s.Model), exact)}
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
// so joined positions that share their receivers are several shots, and are noted as distinct.
func (c *counter) centreSources() {
	c.distinct = c.grouping.Chained()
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
			c.distinct[e.Number] = true
		}
	}
}

// marksPressure reports whether components share receivers, and only some are marked as pressure.
func (t *tally) marksPressure() bool {
	return slices.ContainsFunc(t.Entries, func(e *entry) bool { return e.crowded() && 0 < e.Pressure && e.Pressure < e.Traces })
}
