package traveltime

import "iter"

// A Front is the priority queue of Dijkstra's algorithm. It holds the nodes that the wavefront has
// reached, but whose neighbours have not yet been updated from them.
//
// It is a binary heap of its own, because the calls through the interface of container/heap would take
// most of the algorithm's time.
type Front struct {
	// heap holds the nodes so that none is earlier than its parent, which for entry i is entry (i−1)/2.
	heap  []entry
	times []float32
	// place holds each node's index in heap plus one, or 0 while it is not there.
	place []int32
}

type entry struct {
	time float32
	node int32
}

// NewFront returns an empty front that keeps each node's time in times.
func NewFront(times []float32) *Front {
	return &Front{times: times, place: make([]int32, len(times))}
}

// Lower gives a node an earlier time, and adds it to the front if it is not there.
func (f *Front) Lower(node int, t float32) {
	f.times[node] = t
	i := int(f.place[node]) - 1
	if i < 0 {
		i = len(f.heap)
		f.heap = append(f.heap, entry{})
	}
	for ; i > 0 && t < f.heap[(i-1)/2].time; i = (i - 1) / 2 {
		f.put(i, f.heap[(i-1)/2])
	}
	f.put(i, entry{t, int32(node)})
}

// Earliest removes and yields the earliest node, until none is left. The loop may call Lower.
func (f *Front) Earliest() iter.Seq[int] {
	return func(yield func(int) bool) {
		for len(f.heap) > 0 {
			if !yield(f.removeEarliest()) {
				return
			}
		}
	}
}

// removeEarliest takes out the first entry, and lets the last one sink from there to its place.
func (f *Front) removeEarliest() (node int) {
	n := len(f.heap) - 1
	earliest, last := f.heap[0], f.heap[n]
	i := 0
	for child := 1; child < n; child = 2*i + 1 {
		if f.heap[child+1].time < f.heap[child].time {
			child++
		}
		if last.time <= f.heap[child].time {
			break
		}
		f.put(i, f.heap[child])
		i = child
	}
	f.put(i, last)
	f.heap = f.heap[:n]
	f.place[earliest.node] = 0
	return int(earliest.node)
}

func (f *Front) put(i int, e entry) {
	f.heap[i] = e
	f.place[e.node] = int32(i + 1)
}
