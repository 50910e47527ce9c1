package pattern

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"time"

	"rtm.example/rtm/internal/perf/trace"
)

// A schedule says what a rank was doing at any time. Where phases overlap, the one that began last counts.
type schedule []change

type change struct {
	at   time.Duration
	name int32
}

func newSchedule(phases []trace.Span) (s schedule) {
	var open []trace.Span
	closeUntil := func(t time.Duration) {
		for len(open) > 0 && open[len(open)-1].Ended <= t {
			c := change{at: open[len(open)-1].Ended}
			for len(open) > 0 && open[len(open)-1].Ended <= c.at {
				open = open[:len(open)-1]
			}
			if len(open) > 0 {
				c.name = open[len(open)-1].Name
			}
			s = append(s, c)
		}
	}
	for _, p := range slices.SortedFunc(slices.Values(phases), func(a, b trace.Span) int {
		return cmp.Or(cmp.Compare(a.Began, b.Began), cmp.Compare(b.Ended, a.Ended))
	}) {
		closeUntil(p.Began)
		s, open = append(s, change{p.Began, p.Name}), append(open, p)
	}
	closeUntil(1<<63 - 1)
	return s
}

// during returns the name of the phase in the middle of an interval, or 0.
func (s schedule) during(from, to time.Duration) int32 {
	if i := sort.Search(len(s), func(i int) bool { return s[i].at > from+(to-from)/2 }); i > 0 {
		return s[i-1].name
	}
	return 0
}

// A ballot adds up time by phase.
type ballot map[string]time.Duration

func (b ballot) winner() (best string) {
	for i, name := range slices.Sorted(maps.Keys(b)) {
		if i == 0 || b[name] > b[best] {
			best = name
		}
	}
	return best
}
