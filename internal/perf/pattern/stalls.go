package pattern

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"rtm.example/rtm/internal/perf/trace"
)

// none stands for the index of a stall or a rank where there is none.
const none = -1

// A stall is the part of a wait, on a rank's main thread, that passed before the peer had posted
// its end of the message. The peer was then a late sender or a late receiver.
type stall struct {
	length time.Duration
	// cumulative is the length of this stall and of all the rank's earlier ones.
	cumulative time.Duration
	// op is the index of the send or receive among the rank's Ops.
	op int32
	// cause is the index of the peer's stall that made the peer late. It is none if the peer was
	// late through its own work.
	cause int32
	// origin is the rank at the end of the chain of causes. phase is what that rank was doing, as
	// an index into its Names.
	origin, phase int32
}

// A stallIndex holds all the stalls of a trace, with their root causes.
type stallIndex struct {
	*trace.Trace
	// phases says what each rank was doing.
	phases []phaseTimeline
	// byRank holds each rank's stalls, in the order in which they ended.
	byRank [][]stall
	// byOp holds, by rank and op, one more than the index of the op's stall, or 0 if it has none.
	byOp [][]int32
}

func newStallIndex(t *trace.Trace) *stallIndex {
	n := len(t.Ranks)
	x := &stallIndex{
		Trace:  t,
		phases: make([]phaseTimeline, n),
		byRank: make([][]stall, n),
		byOp:   make([][]int32, n),
	}
	inStep := make([][]time.Duration, n)
	for rank, r := range t.Ranks {
		x.phases[rank] = newPhaseTimeline(r.Phases)
		inStep[rank] = x.findStalls(rank)
	}
	for rank, stalls := range x.byRank {
		for i := range stalls {
			stalls[i].cause = x.findCause(int32(rank), &stalls[i], inStep[rank][i])
		}
	}
	for rank, stalls := range x.byRank {
		for i := range stalls {
			x.findOrigin(int32(rank), &stalls[i])
		}
	}
	return x
}

// stallOf returns the stall of a rank's op, or nil if it has none.
func (x *stallIndex) stallOf(rank, op int32) *stall {
	n := x.byOp[rank][op]
	if n == 0 {
		return nil
	}
	return &x.byRank[rank][n-1]
}

// stallLength returns for how long an op's wait stalled. If it did not, the result is 0 or less.
// The op must have a partner.
func stallLength(op, partner *trace.Op) time.Duration {
	if buffered(op, partner) {
		return 0
	}
	return min(partner.Post, op.Ended) - op.Began
}

// buffered reports whether op is a send that was done before its receive was posted.
func buffered(op, partner *trace.Op) bool { return op.Is(trace.Send) && op.Done < partner.Post }

// findStalls lists a rank's stalls. For each it returns when the rank and its peer were last in
// step, which is when the peer posted its end of the last message that the rank had waited for.
func (x *stallIndex) findStalls(rank int) (inStep []time.Duration) {
	ops := x.Ranks[rank].Ops
	var waits []int32
	for i := range ops {
		if ops[i].Thread == trace.MainThread && ops[i].Partner >= 0 {
			waits = append(waits, int32(i))
		}
	}
	slices.SortStableFunc(waits, func(i, j int32) int { return cmp.Compare(ops[i].Ended, ops[j].Ended) })

	x.byOp[rank] = make([]int32, len(ops))
	inStepWith := map[int32]time.Duration{} // by peer
	var cumulative time.Duration
	for _, i := range waits {
		op := &ops[i]
		partner := x.Partner(op)
		if length := stallLength(op, partner); length > 0 {
			cumulative += length
			s := stall{length: length, cumulative: cumulative, op: i, origin: none}
			x.byRank[rank] = append(x.byRank[rank], s)
			x.byOp[rank][i] = int32(len(x.byRank[rank]))
			inStep = append(inStep, inStepWith[op.Peer])
		}
		if partner.Post <= op.Ended && !buffered(op, partner) {
			inStepWith[op.Peer] = max(inStepWith[op.Peer], partner.Post)
		}
	}
	return inStep
}

// stalledBy returns how many of a rank's stalls had ended by time t, and for how long the rank had
// stalled in all.
func (x *stallIndex) stalledBy(rank int32, t time.Duration) (count int, total time.Duration) {
	stalls, ops := x.byRank[rank], x.Ranks[rank].Ops
	count = sort.Search(len(stalls), func(i int) bool { return ops[stalls[i].op].Ended > t })
	if count > 0 {
		total = stalls[count-1].cumulative
	}
	if count < len(stalls) {
		unfinished := stalls[count]
		total += min(max(t-ops[unfinished.op].Began, 0), unfinished.length)
	}
	return count, total
}

// findCause returns the peer's stall that explains a stall of this rank, or none. Since the two
// were last in step, the peer must have stalled for longer than this rank did, by at least half of
// the stall in question. The cause is then the longest of the peer's recent stalls.
func (x *stallIndex) findCause(rank int32, s *stall, inStep time.Duration) int32 {
	const recent = 64 // stalls
	op := &x.Ranks[rank].Ops[s.op]
	partner := x.Partner(op)
	lo, peerThen := x.stalledBy(op.Peer, inStep)
	// A cause must end before its effect, which rules out cycles.
	hi, peerNow := x.stalledBy(op.Peer, min(partner.Post, op.Ended-1))
	_, ownThen := x.stalledBy(rank, inStep)
	ownNow := s.cumulative - s.length
	excess := (peerNow - peerThen) - (ownNow - ownThen)
	if partner.Thread != trace.MainThread || lo >= hi || 2*excess < s.length {
		return none
	}
	candidates := x.byRank[op.Peer]
	longest := hi - 1
	for j := max(lo, hi-recent); j < hi; j++ {
		if candidates[j].length > candidates[longest].length {
			longest = j
		}
	}
	return int32(longest)
}

// findOrigin follows the chain of causes from a rank's stall, and sets the origin of all the stalls
// along it.
func (x *stallIndex) findOrigin(rank int32, s *stall) {
	var chain []*stall
	for s.origin == none {
		op := &x.Ranks[rank].Ops[s.op]
		if s.cause == none {
			s.origin = op.Peer
			s.phase = x.phases[op.Peer].during(op.Began, op.Began+s.length)
			break
		}
		chain = append(chain, s)
		rank = op.Peer
		s = &x.byRank[rank][s.cause]
	}
	for _, effect := range chain {
		effect.origin = s.origin
		effect.phase = s.phase
	}
}

// path lists the ranks along the chain of causes, from the one that stalled to the origin.
// Where the chain goes round a loop of ranks, the loop is left out.
func (x *stallIndex) path(rank int32, s *stall) []int {
	path := []int{int(rank)}
	position := map[int32]int{rank: 0}
	for {
		rank = x.Ranks[rank].Ops[s.op].Peer
		if s.cause == none {
			return append(path, int(rank))
		}
		if at, ok := position[rank]; ok && at < len(path) && path[at] == int(rank) {
			path = path[:at]
		}
		position[rank] = len(path)
		path = append(path, int(rank))
		s = &x.byRank[rank][s.cause]
	}
}
