package pattern

import (
	"time"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/perf/trace"
)

// A lane is one thread of one rank: its finished sends and receives, in order.
type lane struct {
	rank int32
	ops  []int32
}

// A symbol is what stays the same when a program repeats a send or a receive. Sizes may change.
type symbol struct {
	peer int32
	tag  uint16
	send bool
}

func symbolOf(o *trace.Op) symbol {
	if o.Is(trace.Wildcard) {
		return symbol{comm.Any, o.Tag, false}
	}
	return symbol{o.Peer, o.Tag, o.Is(trace.Send)}
}

// sequences are the lanes of a trace, with the symbols of all lanes numbered as letters.
type sequences struct {
	*trace.Trace
	lanes   []lane
	letter  [][]int32 // by rank and op; −1 for an op in no lane
	letters sets      // those of one pattern share a set
}

// newSequences spells out each lane, and joins the letters that their order or a message ties together.
func newSequences(t *trace.Trace) *sequences {
	q := &sequences{Trace: t, letter: make([][]int32, len(t.Ranks))}
	for rank, r := range t.Ranks {
		q.letter[rank] = make([]int32, len(r.Ops))
		first, place := len(q.lanes), map[uint8]int{}
		for i := range r.Ops {
			if q.letter[rank][i] = -1; !r.Ops[i].Is(trace.Finished) {
				continue
			}
			n, ok := place[r.Ops[i].Thread]
			if !ok {
				n = len(q.lanes)
				place[r.Ops[i].Thread], q.lanes = n, append(q.lanes, lane{rank: int32(rank)})
			}
			q.lanes[n].ops = append(q.lanes[n].ops, int32(i))
		}
		for _, l := range q.lanes[first:] {
			q.spell(l)
		}
	}
	for rank, r := range t.Ranks {
		for i := range r.Ops {
			if o, a := &r.Ops[i], q.letter[rank][i]; a >= 0 && o.Partner >= 0 && q.letter[o.Peer][o.Partner] >= 0 {
				q.letters.join(a, q.letter[o.Peer][o.Partner])
			}
		}
	}
	return q
}

// Two letters belong to one pattern if one follows the other in a third of the rarer one's occurrences,
// which noise does not, and in an eighth of the commoner one's, which the steps of an outer loop
// do not. The gap between the two shares lets a loop skip some of its messages.
const rarerShare, commonerShare = 3, 8

// spell numbers a lane's symbols, and ties them. The pieces of a message, which
// are posted one after another with no wait between, count once.
func (q *sequences) spell(l lane) {
	ops, alphabet := q.Ranks[l.rank].Ops, map[symbol]int32{}
	base, last, busy := int32(len(q.letters)), int32(-1), time.Duration(0)
	counts, pairs := []int{}, map[[2]int32]int{}
	for _, i := range l.ops {
		c, ok := alphabet[symbolOf(&ops[i])]
		if !ok {
			c, counts = q.letters.add(), append(counts, 0)
			alphabet[symbolOf(&ops[i])] = c
		}
		if c != last || ops[i].Post >= busy {
			counts[c-base]++
			pairs[[2]int32{last, c}]++
		}
		q.letter[l.rank][i], last, busy = c, c, max(busy, ops[i].Ended)
	}
	for pair, n := range pairs {
		if n < 2 {
			continue
		}
		if a, b := counts[pair[0]-base], counts[pair[1]-base]; rarerShare*n >= min(a, b) && commonerShare*n >= max(a, b) {
			q.letters.join(pair[0], pair[1])
		}
	}
}

// sets are disjoint sets of numbers. Each number leads to a smaller one of its set, or to itself.
type sets []int32

func (s *sets) add() int32 {
	*s = append(*s, int32(len(*s)))
	return int32(len(*s) - 1)
}

// find returns the least number in a's set.
func (s sets) find(a int32) int32 {
	for s[a] != a {
		s[a] = s[s[a]]
		a = s[a]
	}
	return a
}

func (s sets) join(a, b int32) {
	a, b = s.find(a), s.find(b)
	s[max(a, b)] = min(a, b)
}
