// Package pattern finds the communication that repeats in a trace, and the ranks that made others
// wait. It knows nothing of the program that was traced, and sees only peers, tags and times.
//
// It finds patterns by string matching, in four steps:
//
//  1. Each thread's sends and receives are written as a string, with one symbol for each
//     combination of direction, peer and tag. Symbols that often follow one another, or are the
//     two ends of a message, are put in one cluster (sequence.go).
//  2. The symbols of one cluster form a subsequence of the thread. Its maximal repeats (suffix.go,
//     repeats.go) give the body of its loop, by which it is cut into iterations (iterations.go).
//  3. Iterations on different ranks that exchange messages are joined into an instance
//     (instances.go). The instances of one cluster are a pattern.
//  4. Each pattern is classified (graph.go), timed (measure.go) and laid out for drawing (shape.go).
//
// Apart from that, it follows each wait back to the rank that caused it (stalls.go, delays.go).
// docs/slow-runs.md describes both analyses for users.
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

// These limit the length of the result.
const (
	maxPatterns = 64
	// maxPerPattern limits the strays, and the delays, that are listed for one pattern.
	maxPerPattern = 5
)

type analysis struct {
	*sequences
	stalls *stallIndex
}

// A patternTotals accumulates the instances of a pattern, over all its copies.
type patternTotals struct {
	kind         string
	tags         []int
	copies       int
	ranks        map[int]bool
	pairs        [][2]int
	measurements []measurement
	// waited is the time for which main threads were blocked, and phases divides it by phase.
	waited time.Duration
	phases phaseTimes
	delays delayTotals
}

// Analyse finds a trace's patterns and delays.
func Analyse(t *trace.Trace) *result.Trace {
	a := &analysis{newSequences(t), newStallIndex(t)}
	delays := delayTotals{}
	for rank, stalls := range a.stalls.byRank {
		for i := range stalls {
			delays.add(a.stalls, int32(rank), &stalls[i])
		}
	}
	patterns := a.patterns()
	return &result.Trace{
		Ranks:        len(t.Ranks),
		Events:       t.Events(),
		Seconds:      t.Length.Seconds(),
		ClockSeconds: t.ClockError.Seconds(),
		Missing:      t.Missing,
		Cut:          t.Cut,
		Patterns:     patterns[:min(len(patterns), maxPatterns)],
		Delays:       delays.costliest(a.stalls, result.MaxDelays),
	}
}

// patterns returns the patterns that occur at least twice among at least two ranks, with the
// most waiting first. Clusters that have the same kind of graph, number of ranks and tags
// count as copies of one pattern.
func (a *analysis) patterns() []result.Pattern {
	var found []*patternTotals
	byKey := map[string]*patternTotals{}
	for _, instances := range a.instancesByCluster() {
		g, tags := a.graphAndTags(instances)
		if len(instances) < 2 || len(g) < 2 {
			continue
		}
		kind := g.kind()
		key := fmt.Sprint(kind, len(g), tags)
		p := byKey[key]
		if p == nil {
			p = &patternTotals{
				kind:   kind,
				tags:   tags,
				ranks:  map[int]bool{},
				phases: phaseTimes{},
				delays: delayTotals{},
			}
			byKey[key] = p
			found = append(found, p)
		}
		p.copies++
		for rank := range g {
			p.ranks[rank] = true
		}
		p.pairs = append(p.pairs, g.pairs()...)
		p.measurements = slices.Grow(p.measurements, len(instances))
		for _, in := range instances {
			p.measurements = append(p.measurements, a.measure(in, p))
		}
	}
	patterns := make([]result.Pattern, len(found))
	for i, p := range found {
		patterns[i] = a.summarise(p)
	}
	slices.SortStableFunc(patterns, func(a, b result.Pattern) int {
		return cmp.Or(cmp.Compare(b.WaitSeconds, a.WaitSeconds), cmp.Compare(b.Seconds, a.Seconds))
	})
	return patterns
}

// graphAndTags returns who talks to whom in any of the instances, and with which tags.
func (a *analysis) graphAndTags(instances []instance) (graph, []int) {
	edges := map[[2]int32]bool{}
	tags := map[int]bool{}
	for _, in := range instances {
		for _, it := range in {
			rank := a.threads[it.thread].rank
			for op := range a.ops(it) {
				edges[[2]int32{min(rank, op.Peer), max(rank, op.Peer)}] = true
				tags[int(op.Tag)] = true
			}
		}
	}
	return newGraph(edges), slices.Sorted(maps.Keys(tags))
}

func (a *analysis) summarise(p *patternTotals) result.Pattern {
	all := p.measurements
	slices.SortFunc(all, func(a, b measurement) int { return cmp.Compare(a.start, b.start) })
	seconds := 0.0
	for _, m := range all {
		seconds += m.length.Seconds()
	}
	median := medianOf(all, func(m measurement) time.Duration { return m.length })
	example, bytes := typical(all)
	slow := strays(all, median)
	slices.SortFunc(p.pairs, func(a, b [2]int) int { return slices.Compare(a[:], b[:]) })
	return result.Pattern{
		Kind:           p.kind,
		Phase:          p.phases.longest(),
		Phases:         p.phases.notable(),
		Ranks:          slices.Sorted(maps.Keys(p.ranks)),
		Pairs:          slices.Compact(p.pairs),
		Tags:           p.tags,
		Count:          len(all),
		Copies:         p.copies,
		Messages:       int(example.messages),
		Bytes:          bytes,
		Seconds:        seconds,
		TypicalSeconds: median.Seconds(),
		WaitSeconds:    p.waited.Seconds(),
		Shape:          a.shape(example),
		StrayCount:     len(slow),
		Strays:         slices.Clone(slow[:min(len(slow), maxPerPattern)]),
		Delays:         p.delays.costliest(a.stalls, maxPerPattern),
	}
}
