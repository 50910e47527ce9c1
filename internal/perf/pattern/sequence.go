package pattern

import (
	"time"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/perf/trace"
)

// A thread lists the finished sends and receives of one goroutine, as indices into its rank's Ops.
// They are in the order posted, until iterations sorts them by cluster.
type thread struct {
	rank int32
	ops  []int32
}

// A signature is what stays the same when a program repeats a send or a receive. The size of the
// message may change.
type signature struct {
	peer int32
	tag  uint16
	send bool
}

func signatureOf(op *trace.Op) signature {
	if op.Is(trace.Wildcard) {
		return signature{comm.Any, op.Tag, false}
	}
	return signature{op.Peer, op.Tag, op.Is(trace.Send)}
}

// noSymbol is the symbol of an op that never finished, and so is in no thread.
const noSymbol = -1

// sequences holds the threads of a trace as strings of symbols. A symbol is a number that stands
// for one signature on one thread.
type sequences struct {
	*trace.Trace
	threads []thread
	// symbols holds the symbol of each op, by rank and op.
	symbols [][]int32
	// clusters has one set for the symbols of each pattern.
	clusters unionFind
}

func newSequences(t *trace.Trace) *sequences {
	q := &sequences{Trace: t, symbols: make([][]int32, len(t.Ranks))}
	for rank := range t.Ranks {
		for _, th := range q.addThreads(rank) {
			q.assignSymbols(th)
		}
	}
	// The two ends of a message belong to one pattern.
	for rank, r := range t.Ranks {
		for i := range r.Ops {
			mine, theirs := q.symbols[rank][i], q.partnerSymbol(&r.Ops[i])
			if mine != noSymbol && theirs != noSymbol {
				q.clusters.join(mine, theirs)
			}
		}
	}
	return q
}

// partnerSymbol returns the symbol of the other end of an op's message, or noSymbol.
func (q *sequences) partnerSymbol(op *trace.Op) int32 {
	if op.Partner < 0 {
		return noSymbol
	}
	return q.symbols[op.Peer][op.Partner]
}

// addThreads divides a rank's finished ops into threads, and returns those threads.
func (q *sequences) addThreads(rank int) []thread {
	ops := q.Ranks[rank].Ops
	q.symbols[rank] = make([]int32, len(ops))
	first := len(q.threads)
	threadByName := map[uint8]int{}
	for i := range ops {
		q.symbols[rank][i] = noSymbol
		if !ops[i].Is(trace.Finished) {
			continue
		}
		n, ok := threadByName[ops[i].Thread]
		if !ok {
			n = len(q.threads)
			threadByName[ops[i].Thread] = n
			q.threads = append(q.threads, thread{rank: int32(rank)})
		}
		q.threads[n].ops = append(q.threads[n].ops, int32(i))
	}
	return q.threads[first:]
}

// assignSymbols gives a thread's ops their symbols, and clusters those that often follow one
// another. A long message goes in pieces that are posted with no wait between, and counts once.
func (q *sequences) assignSymbols(th thread) {
	ops := q.Ranks[th.rank].Ops
	alphabet := map[signature]int32{}
	firstSymbol := int32(len(q.clusters))
	var counts []int // by symbol, from firstSymbol
	pairs := map[[2]int32]int{}
	previous := int32(noSymbol)
	var busyUntil time.Duration
	for _, i := range th.ops {
		op := &ops[i]
		symbol, ok := alphabet[signatureOf(op)]
		if !ok {
			symbol = q.clusters.add()
			alphabet[signatureOf(op)] = symbol
			counts = append(counts, 0)
		}
		q.symbols[th.rank][i] = symbol
		if symbol != previous || op.Post >= busyUntil {
			counts[symbol-firstSymbol]++
			pairs[[2]int32{previous, symbol}]++
		}
		previous = symbol
		busyUntil = max(busyUntil, op.Ended)
	}
	for pair, n := range pairs {
		// The pair that starts with noSymbol occurs only once.
		if n >= 2 && belongTogether(n, counts[pair[0]-firstSymbol], counts[pair[1]-firstSymbol]) {
			q.clusters.join(pair[0], pair[1])
		}
	}
}

// belongTogether reports whether two symbols, which occur a and b times and follow one another n
// times, are in one pattern. They must be adjacent in a third of the rarer one's occurrences, which
// rules out noise, and in an eighth of the commoner one's, which rules out the steps of an outer
// loop. The gap between the two fractions lets a loop skip some of its messages.
func belongTogether(n, a, b int) bool { return 3*n >= min(a, b) && 8*n >= max(a, b) }

// A unionFind holds disjoint sets of the numbers from 0. Each entry points to a smaller number of
// its set, or to itself.
type unionFind []int32

// add returns a new number, which is in a set of its own.
func (u *unionFind) add() int32 {
	n := int32(len(*u))
	*u = append(*u, n)
	return n
}

// find returns the least number in a's set.
func (u unionFind) find(a int32) int32 {
	for u[a] != a {
		u[a] = u[u[a]]
		a = u[a]
	}
	return a
}

func (u unionFind) join(a, b int32) {
	a, b = u.find(a), u.find(b)
	u[max(a, b)] = min(a, b)
}
