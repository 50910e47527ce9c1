package pattern

import "rtm.example/rtm/internal/perf/trace"

// An instance is one occurrence of a pattern: the iterations that it has on all of its ranks.
type instance []segment

// instancesByCluster returns the instances of each cluster of symbols.
func (q *sequences) instancesByCluster() (byCluster [][]instance) {
	b := newInstanceBuilder(q)
	numbers := map[int32]int32{}
	for seed, it := range b.iterations {
		if b.taken[seed] {
			continue
		}
		th := q.threads[it.thread]
		n := intern(numbers, q.clusters.find(q.symbols[th.rank][th.ops[it.from]]))
		if int(n) == len(byCluster) {
			byCluster = append(byCluster, nil)
		}
		byCluster[n] = append(byCluster[n], b.grow(int32(seed)))
	}
	return byCluster
}

// An instanceBuilder joins iterations into instances.
type instanceBuilder struct {
	*sequences
	// iterations lists those of all threads, and iterationOf indexes it by rank and op.
	iterations  []segment
	iterationOf [][]int32
	// taken says of each iteration whether it is in an instance yet.
	taken []bool
	// members holds the iterations taken so far. Each instance is a slice of it.
	members []segment
	// current numbers the instance that is growing, from 1. lastInstance holds, by thread, the
	// number of the last instance that took one of its iterations.
	current      int
	lastInstance []int
}

func newInstanceBuilder(q *sequences) *instanceBuilder {
	b := &instanceBuilder{
		sequences:    q,
		iterationOf:  make([][]int32, len(q.Ranks)),
		lastInstance: make([]int, len(q.threads)),
	}
	for n, th := range q.threads {
		if b.iterationOf[th.rank] == nil {
			b.iterationOf[th.rank] = make([]int32, len(q.symbols[th.rank]))
		}
		for _, it := range q.iterations(int32(n)) {
			for _, op := range th.ops[it.from:it.to] {
				b.iterationOf[th.rank][op] = int32(len(b.iterations))
			}
			b.iterations = append(b.iterations, it)
		}
	}
	b.taken = make([]bool, len(b.iterations))
	b.members = make([]segment, 0, len(b.iterations))
	return b
}

// grow returns the instance that a breadth-first search along messages reaches from an iteration.
// It takes a second iteration of a thread only if that leads no further. Otherwise loops that are
// out of step with each other would grow into a single instance.
func (b *instanceBuilder) grow(seed int32) instance {
	b.current++
	first := len(b.members)
	b.take(seed)
	for next := first; next < len(b.members); next++ {
		for op := range b.ops(b.members[next]) {
			other, ok := b.untakenPartner(op)
			if !ok {
				continue
			}
			it := b.iterations[other]
			if b.lastInstance[it.thread] != b.current || !b.leadsFurther(it) {
				b.take(other)
			}
		}
	}
	return b.members[first:]
}

func (b *instanceBuilder) take(iteration int32) {
	it := b.iterations[iteration]
	b.members = append(b.members, it)
	b.taken[iteration] = true
	b.lastInstance[it.thread] = b.current
}

// untakenPartner returns the iteration at the other end of an op's message, and whether there is
// one that is in no instance yet.
func (b *instanceBuilder) untakenPartner(op *trace.Op) (iteration int32, ok bool) {
	if b.partnerSymbol(op) == noSymbol {
		return 0, false
	}
	iteration = b.iterationOf[op.Peer][op.Partner]
	return iteration, !b.taken[iteration]
}

// leadsFurther reports whether an iteration has a message with one that is in no instance yet.
func (b *instanceBuilder) leadsFurther(it segment) bool {
	for op := range b.ops(it) {
		if _, ok := b.untakenPartner(op); ok {
			return true
		}
	}
	return false
}
