package pattern

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"rtm.example/rtm/internal/perf/trace"
)

// A stall is the part of a wait, on a rank's main thread, that passed before the peer had posted its end.
type stall struct {
	length, total time.Duration // total adds the rank's earlier stalls
	op            int32
	cause         int32 // the peer's stall that made the peer late, or −1 if the peer began the wait
	origin, phase int32 // the rank that began it, and an index into that rank's Names
}

// blame holds each rank's stalls, in the order in which they ended.
type blame struct {
	*trace.Trace
	schedules []schedule
	stalls    [][]stall
	stallOf   [][]int32 // by rank and op; one more than the index
}

// lateness returns how long an op's wait stalled.
func lateness(t *trace.Trace, o *trace.Op) time.Duration {
	other := t.Partner(o)
	if other == nil || o.Thread != 0 || o.Is(trace.Send) && o.Done < other.Post { // a buffered send needs no receiver
		return 0
	}
	return min(other.Post, o.Ended) - o.Began
}

func newBlame(t *trace.Trace) *blame {
	n := len(t.Ranks)
	b := &blame{t, make([]schedule, n), make([][]stall, n), make([][]int32, n)}
	since := make([][]time.Duration, n)
	for rank, r := range t.Ranks {
		b.schedules[rank], since[rank] = newSchedule(r.Phases), b.findStalls(rank)
	}
	for rank := range b.stalls {
		for i := range b.stalls[rank] {
			b.stalls[rank][i].cause = b.cause(int32(rank), i, since[rank][i])
		}
	}
	for rank := range b.stalls {
		for i := range b.stalls[rank] {
			b.follow(int32(rank), int32(i))
		}
	}
	return b
}

// findStalls lists a rank's. For each it returns when the rank and the peer were last in step:
// when the peer posted its end of the last message between them that the rank had waited for.
func (b *blame) findStalls(rank int) (since []time.Duration) {
	ops := b.Ranks[rank].Ops
	var waits []int32
	for i := range ops {
		if ops[i].Thread == 0 && ops[i].Partner >= 0 {
			waits = append(waits, int32(i))
		}
	}
	slices.SortStableFunc(waits, func(i, j int32) int { return cmp.Compare(ops[i].Ended, ops[j].Ended) })
	b.stallOf[rank] = make([]int32, len(ops))
	met, total := map[int32]time.Duration{}, time.Duration(0)
	for _, i := range waits {
		o := &ops[i]
		if late := lateness(b.Trace, o); late > 0 {
			total += late
			b.stalls[rank], since = append(b.stalls[rank], stall{length: late, total: total, op: i, origin: -1}), append(since, met[o.Peer])
			b.stallOf[rank][i] = int32(len(since))
		}
		if posted := b.Partner(o).Post; posted <= o.Ended && (!o.Is(trace.Send) || posted <= o.Done) {
			met[o.Peer] = max(met[o.Peer], posted)
		}
	}
	return since
}

// stalled returns how many of a rank's stalls had ended by a time, and for how long it had stalled.
func (b *blame) stalled(rank int32, by time.Duration) (n int, sum time.Duration) {
	stalls, ops := b.stalls[rank], b.Ranks[rank].Ops
	n = sort.Search(len(stalls), func(i int) bool { return ops[stalls[i].op].Ended > by })
	if n > 0 {
		sum = stalls[n-1].total
	}
	if n < len(stalls) {
		sum += min(max(by-ops[stalls[n].op].Began, 0), stalls[n].length)
	}
	return n, sum
}

// cause asks why a peer was late. If since the two were last in step it stalled more than this
// rank did, by enough to explain half of the wait, the blame passes to the longest of its recent stalls.
func (b *blame) cause(rank int32, i int, since time.Duration) int32 {
	const recent = 64
	s := b.stalls[rank][i]
	o := &b.Ranks[rank].Ops[s.op]
	other := b.Partner(o)
	lo, theirsThen := b.stalled(o.Peer, since)
	hi, theirs := b.stalled(o.Peer, min(other.Post, o.Ended-1)) // an earlier end rules out cycles
	_, mineThen := b.stalled(rank, since)
	excess := theirs - theirsThen - (s.total - s.length - mineThen)
	if other.Thread != 0 || lo >= hi || 2*excess < s.length {
		return -1
	}
	longest := hi - 1
	for j := max(lo, hi-recent); j < hi; j++ {
		if b.stalls[o.Peer][j].length > b.stalls[o.Peer][longest].length {
			longest = j
		}
	}
	return int32(longest)
}

// follow finds the origin of a stall, and of those on the way to it.
func (b *blame) follow(rank, i int32) {
	var way []*stall
	s := &b.stalls[rank][i]
	for s.origin < 0 {
		o := &b.Ranks[rank].Ops[s.op]
		if s.cause < 0 {
			s.origin, s.phase = o.Peer, b.schedules[o.Peer].during(o.Began, o.Began+s.length)
		} else {
			way, rank, s = append(way, s), o.Peer, &b.stalls[o.Peer][s.cause]
		}
	}
	for _, passed := range way {
		passed.origin, passed.phase = s.origin, s.phase
	}
}
