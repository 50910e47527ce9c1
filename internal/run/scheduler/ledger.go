package scheduler

import (
	"rtm.example/rtm/internal/image/stack"
)

// A ledger is what a rank's worker and saver share.
//
// The order for a save reaches a group's ranks at different moments, so the leader
// alone decides which save a shot belongs to. It says so in its verdict on the shot,
// and tells the other savers how many shots they must wait for.
type ledger struct {
	// On a leader only.
	open     int   // the save, counted from 0, that takes the next shot
	closed   bool  // the final save has begun
	accepted int   // shots so far
	entries  entry // the shots of the open save

	added   int           // shots whose parts are in heaps
	heaps   map[int]*heap // by save
	pending int           // bytes in heaps and in the save under way
	fault   *Fault
}

// An entry lists the shots that a save accounts for.
type entry struct {
	Shots  []stack.Shot
	Failed []Failure
}

// A heap sums this rank's parts of the shots of one save.
type heap struct {
	tiles   *stack.Tiles
	spoiled bool // it holds only some parts of a shot, and must never be saved
}

// accept enters a shot, and returns its save.
func (l *ledger) accept(s stack.Shot) int {
	l.accepted++
	l.entries.Shots = append(l.entries.Shots, s)
	return l.open
}

// cut ends the open save's list, and returns it.
func (l *ledger) cut(final bool) (e entry) {
	e, l.entries = l.entries, entry{}
	l.open++
	l.closed = final
	return e
}

// heap returns the heap of a save, which it starts if need be.
func (l *ledger) heap(save int, layout stack.Layout) *heap {
	if l.heaps == nil {
		l.heaps = map[int]*heap{}
	}
	if l.heaps[save] == nil {
		l.heaps[save] = &heap{tiles: stack.NewTiles(layout)}
	}
	return l.heaps[save]
}
