package pattern

import (
	"cmp"
	"slices"
	"time"
)

// A turn is one lane's part in one instance: a range of the lane's ops, once they are sorted into strands.
type turn struct{ lane, from, to int32 }

// turns sorts a lane's ops into strands, one for each pattern, so that no pattern interrupts another, and cuts those.
func (q *sequences) turns(n int32) (all []turn) {
	l := q.lanes[n]
	letter := q.letter[l.rank]
	set := func(op int32) int32 { return q.letters.find(letter[op]) }
	slices.SortFunc(l.ops, func(a, b int32) int { return cmp.Or(cmp.Compare(set(a), set(b)), cmp.Compare(a, b)) })
	for from, to := 0, 1; from < len(l.ops); to++ {
		if to == len(l.ops) || set(l.ops[to]) != set(l.ops[from]) {
			all = q.cut(all, turn{n, int32(from), int32(to)})
			from = to
		}
	}
	return all
}

// cut appends a strand's turns. One begins at each round of the strand's loop. What
// lies between rounds stays with the turn before it, until it repeats a letter of that turn.
func (q *sequences) cut(all []turn, strand turn) []turn {
	l := q.lanes[strand.lane]
	text, starts, kinds := q.bursts(strand)
	loop := body(text, kinds)
	seen := map[int32]int32{} // by letter: one more than its last place
	for i := 0; i < len(text); {
		n, begins := 1, i == 0
		if loop != nil && slices.Equal(text[i:min(i+len(loop), len(text))], loop) {
			n, begins = len(loop), true
		}
		from, to := starts[i], starts[i+n]
		for at := from; at < to; at++ {
			c := q.letter[l.rank][l.ops[at]]
			begins = begins || all[len(all)-1].from < seen[c] && seen[c] <= from
			seen[c] = at + 1
		}
		if begins {
			all = append(all, turn{strand.lane, from, to})
		}
		all[len(all)-1].to, i = to, i+n
	}
	return all
}

// bursts spells a strand anew, with one letter for each burst: requests that are in flight together, none
// of them twice but for the pieces of a message. It also returns where each starts, and then where the last ends.
func (q *sequences) bursts(strand turn) (text, starts []int32, kinds int) {
	l := q.lanes[strand.lane]
	ops := q.Ranks[l.rank].Ops
	trie, names, seen := map[[2]int32]int32{}, map[int32]int32{}, map[int32]int32{}
	for from, to := strand.from, strand.from; from < strand.to; from = to {
		node, last, busy := int32(0), int32(-1), time.Duration(0)
		for ; to < strand.to; to++ {
			o, c := &ops[l.ops[to]], q.letter[l.rank][l.ops[to]]
			if to > from && (o.Post >= busy || c != last && seen[c] > from) {
				break
			}
			if c != last {
				node = number(trie, [2]int32{node, c}) + 1
			}
			seen[c], last, busy = to+1, c, max(busy, o.Ended)
		}
		text, starts = append(text, number(names, node)), append(starts, from)
	}
	return text, append(starts, strand.to), len(names)
}

// number counts keys from 0 as they first appear.
func number[K comparable](numbers map[K]int32, key K) int32 {
	n, ok := numbers[key]
	if !ok {
		n = int32(len(numbers))
		numbers[key] = n
	}
	return n
}
