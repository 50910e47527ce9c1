package pattern

import (
	"iter"

	"rtm.example/rtm/internal/perf/trace"
)

// An instance is one occurrence of a pattern, on all of its ranks.
type instance []turn

// instances returns those of each set of letters.
func (q *sequences) instances() (families [][]instance) {
	var turns []turn
	turnOf := make([][]int32, len(q.Ranks))
	for n, l := range q.lanes {
		if turnOf[l.rank] == nil {
			turnOf[l.rank] = make([]int32, len(q.letter[l.rank]))
		}
		for _, t := range q.turns(int32(n)) {
			for _, i := range l.ops[t.from:t.to] {
				turnOf[l.rank][i] = int32(len(turns))
			}
			turns = append(turns, t)
		}
	}

	// An instance grows from a turn across its messages. It takes a second turn of a lane
	// only if that leads no further, or loops that are out of step would grow into a single instance.
	grown, taken, joined := make([]turn, 0, len(turns)), make([]bool, len(turns)), make([]int, len(q.lanes))
	place := map[int32]int{}
	beyond := func(o *trace.Op) (u int32, open bool) {
		if o.Partner < 0 || q.letter[o.Peer][o.Partner] < 0 {
			return 0, false
		}
		u = turnOf[o.Peer][o.Partner]
		return u, !taken[u]
	}
	leadsOn := func(t turn) bool {
		for o := range q.ops(t) {
			if _, open := beyond(o); open {
				return true
			}
		}
		return false
	}
	for seed, t := range turns {
		if taken[seed] {
			continue
		}
		first := len(grown)
		grown, taken[seed], joined[t.lane] = append(grown, t), true, seed+1
		for next := first; next < len(grown); next++ {
			for o := range q.ops(grown[next]) {
				if u, open := beyond(o); open && (joined[turns[u].lane] != seed+1 || !leadsOn(turns[u])) {
					grown, taken[u], joined[turns[u].lane] = append(grown, turns[u]), true, seed+1
				}
			}
		}
		l := q.lanes[t.lane]
		set := q.letters.find(q.letter[l.rank][l.ops[t.from]])
		if _, ok := place[set]; !ok {
			place[set], families = len(families), append(families, nil)
		}
		families[place[set]] = append(families[place[set]], grown[first:])
	}
	return families
}

// ops yields the ops of a turn.
func (q *sequences) ops(t turn) iter.Seq[*trace.Op] {
	return func(yield func(*trace.Op) bool) {
		l := q.lanes[t.lane]
		for _, i := range l.ops[t.from:t.to] {
			if !yield(&q.Ranks[l.rank].Ops[i]) {
				return
			}
		}
	}
}
