package survey

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"rtm.example/rtm/grid"
)

// count makes the tally, and writes where each shot's traces are.
func (s *Survey) count(ctx context.Context, files []layout, table *tableWriter, pressureOnly bool) (*tally, error) {
	c := counter{survey: s, region: regionOf(s.Model), files: files, pressureOnly: pressureOnly, table: table, entries: map[shotKey]*entry{}}
	c.sorter.use = c.enter
	if err := s.scan(ctx, files, c.add); err != nil {
		return nil, err
	}
	if err := table.flush(c.Entries); err != nil {
		return nil, err
	}
	slices.SortFunc(c.Entries, func(e, f *entry) int {
		a, b := keyOf(e.Number, e.MapSource), keyOf(f.Number, f.MapSource)
		return cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.x, b.x), cmp.Compare(a.y, b.y), cmp.Compare(a.z, b.z))
	})
	for i, e := range c.Entries {
		if e.Sampled, e.Crowded = e.watched.crowding(); e.Traces > 0 {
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

// marksPressure reports whether components share receivers, and only some are marked as pressure.
func (t *tally) marksPressure() bool {
	return slices.ContainsFunc(t.Entries, func(e *entry) bool { return e.crowded() && 0 < e.Pressure && e.Pressure < e.Traces })
}
