// Package pattern finds the communication that repeats in a trace, and who made others wait.
//
// It knows nothing of the program that was traced. Each thread's sends and receives are a text, which is
// parted into strands of letters that occur together. A strand's maximal repeats give its loop, and the
// rounds of that loop grow across their messages into instances. docs/slow-runs.md gives the method in full.
package pattern

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"rtm.example/rtm/internal/perf/trace"
	"rtm.example/rtm/rtm/result"
)

// How many are reported: patterns, delays in all, and the strays and delays of one pattern.
const mostPatterns, mostDelays, few = 64, 16, 5

type analysis struct {
	*sequences
	blame *blame
}

// A tally gathers the copies of a pattern.
type tally struct {
	result.Pattern
	ranks    map[int]bool
	measures []measure
	waited   time.Duration
	phases   ballot
	delays   delays
}

// Analyse finds a trace's patterns and delays.
func Analyse(t *trace.Trace) *result.Trace {
	a := &analysis{newSequences(t), newBlame(t)}
	all := delays{}
	for rank, stalls := range a.blame.stalls {
		for i := range stalls {
			all.add(a.blame, int32(rank), &stalls[i])
		}
	}
	patterns := a.patterns()
	return &result.Trace{
		Ranks: len(t.Ranks), Events: t.Events(), Seconds: t.Length.Seconds(), ClockSeconds: t.ClockError.Seconds(),
		Missing: t.Missing, Cut: t.Cut, Patterns: patterns[:min(len(patterns), mostPatterns)], Delays: all.costliest(a.blame, mostDelays),
	}
}

// patterns returns those that occur twice or more among two ranks or more, longest total time first.
func (a *analysis) patterns() []result.Pattern {
	var tallies []*tally
	copies := map[string]*tally{}
	for _, family := range a.instances() {
		g, tags := a.outline(family)
		if len(family) < 2 || len(g) < 2 {
			continue
		}
		kind := g.kind()
		key := fmt.Sprint(kind, len(g), tags)
		p := copies[key]
		if p == nil {
			p = &tally{Pattern: result.Pattern{Kind: kind, Tags: tags}, ranks: map[int]bool{}, phases: ballot{}, delays: delays{}}
			copies[key], tallies = p, append(tallies, p)
		}
		for rank := range g {
			p.ranks[rank] = true
		}
		p.Copies++
		p.measures = slices.Grow(p.measures, len(family))
		for _, in := range family {
			p.measures = append(p.measures, a.measure(in, p))
		}
	}
	patterns := make([]result.Pattern, len(tallies))
	for i, p := range tallies {
		patterns[i] = a.summarise(p)
	}
	slices.SortStableFunc(patterns, func(a, b result.Pattern) int { return cmp.Compare(b.Seconds, a.Seconds) })
	return patterns
}

// outline returns who talks to whom in any of the instances, and with which tags.
func (a *analysis) outline(family []instance) (graph, []int) {
	edges, tags := map[[2]int32]bool{}, map[int]bool{}
	for _, in := range family {
		for _, t := range in {
			rank := a.lanes[t.lane].rank
			for o := range a.ops(t) {
				edges[[2]int32{min(rank, o.Peer), max(rank, o.Peer)}], tags[int(o.Tag)] = true, true
			}
		}
	}
	return newGraph(edges), slices.Sorted(maps.Keys(tags))
}

func (a *analysis) summarise(t *tally) result.Pattern {
	p, ms := t.Pattern, t.measures
	slices.SortFunc(ms, func(a, b measure) int { return cmp.Compare(a.start, b.start) })
	for _, m := range ms {
		p.Seconds += m.length.Seconds()
	}
	median := medianOf(ms, func(m measure) time.Duration { return m.length })
	example, bytes := typical(ms)
	slow := strays(ms, median)
	p.Ranks, p.Count, p.Messages, p.Bytes = slices.Sorted(maps.Keys(t.ranks)), len(ms), int(example.messages), bytes
	p.Phase, p.TypicalSeconds, p.WaitSeconds = t.phases.winner(), median.Seconds(), t.waited.Seconds()
	p.StrayCount, p.Strays = len(slow), slices.Clone(slow[:min(len(slow), few)])
	p.Shape, p.Delays = a.shape(example), t.delays.costliest(a.blame, few)
	return p
}
