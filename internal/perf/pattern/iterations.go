package pattern

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"rtm.example/rtm/internal/perf/trace"
)

// A segment is the range ops[from:to] of a thread, after its ops have been sorted by cluster.
// It stands either for a whole subsequence, or for one iteration of a subsequence's loop.
type segment struct{ thread, from, to int32 }

// ops yields the ops of a segment.
func (q *sequences) ops(s segment) iter.Seq[*trace.Op] {
	return func(yield func(*trace.Op) bool) {
		th := q.threads[s.thread]
		for _, i := range th.ops[s.from:s.to] {
			if !yield(&q.Ranks[th.rank].Ops[i]) {
				return
			}
		}
	}
}

// iterations sorts the ops of thread n into one subsequence for each cluster, so that no pattern
// interrupts another, and cuts each subsequence into iterations.
func (q *sequences) iterations(n int32) (all []segment) {
	th := q.threads[n]
	symbols := q.symbols[th.rank]
	cluster := func(op int32) int32 { return q.clusters.find(symbols[op]) }
	slices.SortFunc(th.ops, func(a, b int32) int {
		return cmp.Or(cmp.Compare(cluster(a), cluster(b)), cmp.Compare(a, b))
	})
	from := 0
	for to := 1; to <= len(th.ops); to++ {
		if to == len(th.ops) || cluster(th.ops[to]) != cluster(th.ops[from]) {
			all = q.appendIterations(all, segment{n, int32(from), int32(to)})
			from = to
		}
	}
	return all
}

// appendIterations cuts a subsequence into iterations. One begins at each occurrence of the loop's
// body. What lies between two occurrences stays with the iteration before it, until it repeats a
// symbol of that iteration.
func (q *sequences) appendIterations(all []segment, subsequence segment) []segment {
	th := q.threads[subsequence.thread]
	text, starts, kinds := q.bursts(subsequence)
	body := loopBody(text, kinds)
	// after holds, by symbol, the position just after its last occurrence.
	after := map[int32]int32{}
	for i := 0; i < len(text); {
		isBody := body != nil && slices.Equal(text[i:min(i+len(body), len(text))], body)
		length := 1
		if isBody {
			length = len(body)
		}
		from, to := starts[i], starts[i+length]
		begins := i == 0 || isBody
		for at := from; at < to; at++ {
			symbol := q.symbols[th.rank][th.ops[at]]
			if !begins {
				begins = all[len(all)-1].from < after[symbol] && after[symbol] <= from
			}
			after[symbol] = at + 1
		}
		if begins {
			all = append(all, segment{subsequence.thread, from, to})
		} else {
			all[len(all)-1].to = to
		}
		i += length
	}
	return all
}

// bursts rewrites a subsequence as a text with one symbol, out of kinds, for each burst. A burst is
// a run of requests that are in flight together, in which no symbol recurs except as the pieces of
// one message. Burst i covers the thread's ops from starts[i] to starts[i+1].
func (q *sequences) bursts(subsequence segment) (text, starts []int32, kinds int) {
	th := q.threads[subsequence.thread]
	ops := q.Ranks[th.rank].Ops
	// Bursts with the same symbols end at the same node of a trie, whose root is node 0.
	trie := map[[2]int32]int32{}
	kindOfNode := map[int32]int32{}
	// after holds, by symbol, the position just after its last occurrence.
	after := map[int32]int32{}
	for from := subsequence.from; from < subsequence.to; {
		var node int32
		var busyUntil time.Duration
		previous := int32(noSymbol)
		to := from
		for ; to < subsequence.to; to++ {
			op, symbol := &ops[th.ops[to]], q.symbols[th.rank][th.ops[to]]
			recurs := symbol != previous && after[symbol] > from
			if to > from && (op.Post >= busyUntil || recurs) {
				break
			}
			if symbol != previous {
				node = intern(trie, [2]int32{node, symbol}) + 1
			}
			after[symbol] = to + 1
			previous = symbol
			busyUntil = max(busyUntil, op.Ended)
		}
		text = append(text, intern(kindOfNode, node))
		starts = append(starts, from)
		from = to
	}
	return text, append(starts, subsequence.to), len(kindOfNode)
}

// intern numbers keys from 0 as they first appear, and returns the number of this one.
func intern[K comparable](numbers map[K]int32, key K) int32 {
	n, ok := numbers[key]
	if !ok {
		n = int32(len(numbers))
		numbers[key] = n
	}
	return n
}
