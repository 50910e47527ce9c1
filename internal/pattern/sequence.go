package pattern

import (
	"time"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/trace"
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

// newSequences spells out each lane, and joins the letters that its repeats or a message tie together.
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

// spell numbers a lane's symbols, and ties them. The pieces of a message, which
// are posted one after another with no wait between, make one letter.
func (q *sequences) spell(l lane) {
	ops, base, alphabet := q.Ranks[l.rank].Ops, int32(len(q.letters)), map[symbol]int32{}
	text := make([]int32, 0, len(l.ops))
	var busy time.Duration
	for n, i := range l.ops {
		c, ok := alphabet[symbolOf(&ops[i])]
		if !ok {
			c = q.letters.add() - base
			alphabet[symbolOf(&ops[i])] = c
		}
		if n == 0 || c != text[len(text)-1] || ops[i].Post >= busy {
			text = append(text, c)
		}
		q.letter[l.rank][i], busy = base+c, max(busy, ops[i].Ended)
	}
	ties(text, len(alphabet), func(a, b int32) { q.letters.join(base+a, base+b) })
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
