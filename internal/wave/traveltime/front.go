package traveltime

import (
	"container/heap"
	"iter"
)

// A Front is the queue of Dijkstra's algorithm: the nodes that a wave has reached, but not yet left.
type Front struct{ queue }

// NewFront returns an empty front that keeps each node's time in times.
func NewFront(times []float32) *Front {
	return &Front{queue{times: times, place: make([]int32, len(times))}}
}

// Lower gives a node an earlier time, and puts it in the front.
func (f *Front) Lower(node int, t float32) {
	f.times[node] = t
	if f.place[node] == 0 {
		f.Push(int32(node))
	}
	heap.Fix(&f.queue, int(f.place[node])-1)
}

// Earliest removes and yields the earliest node, until none is left.
func (f *Front) Earliest() iter.Seq[int] {
	return func(yield func(int) bool) {
		for f.Len() > 0 {
			node := int(f.nodes[0])
			heap.Pop(&f.queue)
			if !yield(node) {
				return
			}
		}
	}
}

// A queue is a heap of nodes, the earliest first.
type queue struct {
	nodes []int32
	times []float32
	place []int32 // of each node in the heap, plus one; 0 while it is not in it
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

func (q *queue) Pop() any {
	last := len(q.nodes) - 1
	q.place[q.nodes[last]], q.nodes = 0, q.nodes[:last]
	return nil
}
