package pattern

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"
	"time"

	"rtm.example/rtm/internal/perf/trace"
)

// A phaseTimeline says what a rank was doing at any time. It lists the changes of phase in order.
// Where phases overlap, the one that began last counts.
type phaseTimeline []phaseChange

type phaseChange struct {
	at time.Duration
	// name is an index into the rank's Names. It is 0, the empty name, outside all phases.
	name int32
}

func newPhaseTimeline(phases []trace.Span) (timeline phaseTimeline) {
	var open []trace.Span // a stack, with the phase that counts on top
	topEndsBy := func(t time.Duration) bool { return len(open) > 0 && open[len(open)-1].Ended <= t }
	closeUntil := func(t time.Duration) {
		for topEndsBy(t) {
			change := phaseChange{at: open[len(open)-1].Ended}
			for topEndsBy(change.at) {
				open = open[:len(open)-1]
			}
			if len(open) > 0 {
				change.name = open[len(open)-1].Name
			}
			timeline = append(timeline, change)
		}
	}
	outerFirst := func(a, b trace.Span) int {
		return cmp.Or(cmp.Compare(a.Began, b.Began), cmp.Compare(b.Ended, a.Ended))
	}
	for _, p := range slices.SortedFunc(slices.Values(phases), outerFirst) {
		closeUntil(p.Began)
		timeline = append(timeline, phaseChange{p.Began, p.Name})
		open = append(open, p)
	}
	closeUntil(math.MaxInt64)
	return timeline
}

// during returns the name of the phase in the middle of an interval.
func (p phaseTimeline) during(from, to time.Duration) int32 {
	middle := from + (to-from)/2
	next := sort.Search(len(p), func(i int) bool { return p[i].at > middle })
	if next == 0 {
		return 0
	}
	return p[next-1].name
}

// phaseTimes adds up time by the name of the phase.
type phaseTimes map[string]time.Duration

// longest returns the phase with the most time. A tie goes to the first in alphabetical order.
func (p phaseTimes) longest() (best string) {
	for i, name := range slices.Sorted(maps.Keys(p)) {
		if i == 0 || p[name] > p[best] {
			best = name
		}
	}
	return best
}

// notable returns the named phases that hold at least a twentieth of the time, the longest first.
func (p phaseTimes) notable() []string {
	var total time.Duration
	for _, t := range p {
		total += t
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(p)), func(name string) bool {
		return name == "" || p[name] == 0 || p[name] < total/20
	})
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(p[b], p[a]) })
	return names
}
