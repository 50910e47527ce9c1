package pattern

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"rtm.example/rtm/internal/perf/trace"
	"rtm.example/rtm/rtm/result"
)

// delayTotals adds up stalls by the rank that caused them, and by whether a send or a receive waited.
type delayTotals map[delayKey]*delayTotal

type delayKey struct {
	origin int32
	kind   string
}

type delayTotal struct {
	count int
	total time.Duration
	// ranks holds the ranks that stalled.
	ranks map[int]bool
	// phases divides the total by what the origin was doing.
	phases phaseTimes
	// longest is the longest stall, which was on longestRank.
	longest     *stall
	longestRank int32
}

// add counts one stall of a rank.
func (d delayTotals) add(x *stallIndex, rank int32, s *stall) {
	key := delayKey{s.origin, result.LateSender}
	if x.Ranks[rank].Ops[s.op].Is(trace.Send) {
		key.kind = result.LateReceiver
	}
	delay := d[key]
	if delay == nil {
		delay = &delayTotal{ranks: map[int]bool{}, phases: phaseTimes{}}
		d[key] = delay
	}
	delay.count++
	delay.total += s.length
	delay.ranks[int(rank)] = true
	delay.phases[x.Ranks[s.origin].Names[s.phase]] += s.length
	if delay.longest == nil || s.length > delay.longest.length {
		delay.longest = s
		delay.longestRank = rank
	}
}

// costliest returns up to limit delays, with the longest total first.
func (d delayTotals) costliest(x *stallIndex, limit int) (list []result.Delay) {
	keys := slices.SortedFunc(maps.Keys(d), func(a, b delayKey) int {
		return cmp.Or(
			cmp.Compare(d[b].total, d[a].total),
			cmp.Compare(a.origin, b.origin),
			cmp.Compare(a.kind, b.kind),
		)
	})
	for _, key := range keys[:min(len(keys), limit)] {
		delay := d[key]
		list = append(list, result.Delay{
			Kind:    key.kind,
			Origin:  int(key.origin),
			Host:    x.Ranks[key.origin].Host,
			Phase:   delay.phases.longest(),
			Ranks:   slices.Sorted(maps.Keys(delay.ranks)),
			Count:   delay.count,
			Seconds: delay.total.Seconds(),
			Path:    x.path(delay.longestRank, delay.longest),
		})
	}
	return list
}
