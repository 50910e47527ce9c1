package traveltime

import (
	"container/heap"
	"iter"
)

// A Front is the priority queue of Dijkstra's algorithm. It holds the nodes that the wavefront has
// reached, but whose neighbours have not yet been updated from them.
type Front struct{ queue queue }

// NewFront returns an empty front that keeps each node's time in times.
func NewFront(times []float32) *Front {
	return &Front{queue{times: times, place: make([]int32, len(times))}}
}

// Lower gives a node an earlier time, and adds it to the front if it is not there.
func (f *Front) Lower(node int, t float32) {
	f.queue.times[node] = t
	if f.queue.place[node] == 0 {
		f.queue.Push(int32(node))
	}
	heap.Fix(&f.queue, int(f.queue.place[node])-1)
}

// Earliest removes and yields the earliest node, until none is left. The loop may call Lower.
func (f *Front) Earliest() iter.Seq[int] {
	return func(yield func(int) bool) {
		for f.queue.Len() > 0 {
			node := int(f.queue.nodes[0])
			heap.Pop(&f.queue)
			if !yield(node) {
				return
			}
		}
	}
}

// A queue is a binary heap of nodes, with the earliest first. It implements heap.Interface.
type queue struct {
	nodes []int32
	times []float32
	// place holds each node's index in nodes plus one, or 0 while it is not there.
	place []int32
}

func (q *queue) Len() int           { return len(q.nodes) }
func (q *queue) Less(i, j int) bool { return q.times[q.nodes[i]] < q.times[q.nodes[j]] }

func (q *queue) Swap(i, j int) {
	q.nodes[i], q.nodes[j] = q.nodes[j], q.nodes[i]
	q.place[q.nodes[i]], q.place[q.nodes[j]] = int32(i+1), int32(j+1)
}

func (q *queue) Push(node any) {
	q.nodes = append(q.nodes, node.(int32))
	q.place[node.(int32)] = int32(len(q.nodes))
}

// Pop returns nil, because boxing the node would allocate. Earliest has already read it.
func (q *queue) Pop() any {
	last := len(q.nodes) - 1
	q.place[q.nodes[last]] = 0
	q.nodes = q.nodes[:last]
	return nil
}
