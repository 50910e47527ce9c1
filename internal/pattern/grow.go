package pattern

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"rtm.example/rtm/internal/trace"
)

// A turn is one lane's part in one instance: a range of the lane's ops, once they are sorted by pattern.
type turn struct{ lane, from, to int32 }

// An instance is one occurrence of a pattern, on all of its ranks.
type instance []turn

// instances returns those of each set of letters.
func (q *sequences) instances() (families [][]instance) {
	var turns []turn
	turnOf, seen := make([][]int32, len(q.Ranks)), make([]int32, len(q.letters))
	for n, l := range q.lanes {
		if turnOf[l.rank] == nil {
			turnOf[l.rank] = make([]int32, len(q.letter[l.rank]))
		}
		for t := range q.turns(int32(n), seen) {
			for _, i := range l.ops[t.from:t.to] {
				turnOf[l.rank][i] = int32(len(turns))
			}
			turns = append(turns, t)
		}
	}

	// An instance grows from a turn across its messages. It takes at most one turn of
	// each lane, or loops that are out of step would grow into a single instance.
	grown, taken, joined := make([]turn, 0, len(turns)), make([]bool, len(turns)), make([]int, len(q.lanes))
	place := map[int32]int{}
	for seed, t := range turns {
		if taken[seed] {
			continue
		}
		first := len(grown)
		grown, taken[seed], joined[t.lane] = append(grown, t), true, seed+1
		for next := first; next < len(grown); next++ {
			for o := range q.ops(grown[next]) {
				if o.Partner < 0 || q.letter[o.Peer][o.Partner] < 0 {
					continue
				}
				if u := turnOf[o.Peer][o.Partner]; !taken[u] && joined[turns[u].lane] != seed+1 {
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

// turns sorts a lane's ops by pattern, so that those of others do not interrupt, and cuts them into
// turns. A turn is a series of bursts. It ends before a burst that repeats one of its letters, or
// that begins as the lane's first did. seen is scratch, by letter, and starts as zeros.
func (q *sequences) turns(n int32, seen []int32) iter.Seq[turn] {
	l := q.lanes[n]
	ops, letter := q.Ranks[l.rank].Ops, q.letter[l.rank]
	set := func(at int32) int32 { return q.letters.find(letter[l.ops[at]]) }
	slices.SortFunc(l.ops, func(a, b int32) int {
		return cmp.Or(cmp.Compare(q.letters.find(letter[a]), q.letters.find(letter[b])), cmp.Compare(a, b))
	})
	// burst returns the end of the requests that are in flight together, with no letter twice
	// but for pieces, and whether they repeat a letter that was seen since the turn began.
	burst := func(turn, from int32) (to int32, again bool) {
		var busy time.Duration
		for to = from; int(to) < len(l.ops); to++ {
			o, c := &ops[l.ops[to]], letter[l.ops[to]]
			if to > from && (o.Post >= busy || set(to) != set(from) || seen[c] > from && seen[c] != to) {
				break
			}
			again = again || turn < seen[c] && seen[c] <= from
			seen[c], busy = to+1, max(busy, o.Ended)
		}
		return to, again
	}
	return func(yield func(turn) bool) {
		t := turn{lane: n}
		for int(t.to) < len(l.ops) {
			opener := letter[l.ops[t.to]]
			for family := set(t.to); int(t.to) < len(l.ops) && set(t.to) == family; {
				end, again := burst(t.from, t.to)
				if t.to > t.from && (again || letter[l.ops[t.to]] == opener) {
					if !yield(t) {
						return
					}
					t.from = t.to
				}
				t.to = end
			}
			if !yield(t) {
				return
			}
			t.from = t.to
		}
	}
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
