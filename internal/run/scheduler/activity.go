package scheduler

import "sync"

// noPeer stands for the rank that a worker waits for when it is not waiting.
const noPeer = -1

// An activity merges what the worker and the saver tell the stall watchdog. While the saver uses
// the disk, the rank is not reported as waiting for a peer, whatever its worker does. A write that
// blocks is then blamed on this rank and not on the peer.
type activity struct {
	mu        sync.Mutex
	heartbeat Heartbeat
	// peer is the rank that the worker waits for, or noPeer.
	peer      int
	usingDisk bool
	// waitReported says that the heartbeat has been told of a wait, and not yet of its end.
	waitReported bool
}

func newActivity(h Heartbeat) *activity { return &activity{heartbeat: h, peer: noPeer} }

// locked calls f under the lock, unless there is no heartbeat.
func (a *activity) locked(f func()) {
	if a.heartbeat == nil {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	f()
}

func (a *activity) enter(phase string) { a.locked(func() { a.heartbeat.Enter(phase) }) }

// advance reports the worker's progress.
func (a *activity) advance(bytes int) { a.locked(func() { a.heartbeat.Advance(0, bytes) }) }

// advanceSave reports the saver's progress, but only while the worker waits.
// Otherwise the saves of other groups' shots would hide a worker that has stalled.
func (a *activity) advanceSave(bytes int) {
	a.locked(func() {
		if a.peer != noPeer {
			a.heartbeat.Advance(0, bytes)
		}
	})
}

// waitFor notes that the worker waits for a peer, until the next call of waitFor or resume.
func (a *activity) waitFor(peer int) {
	a.locked(func() {
		a.peer = peer
		a.report()
	})
}

func (a *activity) resume() { a.waitFor(noPeer) }

// useDisk notes that the saver is reading or writing, until done is called.
func (a *activity) useDisk() (done func()) {
	set := func(using bool) {
		a.locked(func() {
			a.usingDisk = using
			a.report()
		})
	}
	set(true)
	return func() { set(false) }
}

// report brings the heartbeat up to date. The caller holds the lock.
func (a *activity) report() {
	if a.waitReported {
		a.heartbeat.Resumed()
	}
	a.waitReported = a.peer != noPeer && !a.usingDisk
	switch {
	case a.waitReported:
		a.heartbeat.Waiting(a.peer)
	case a.peer != noPeer:
		a.heartbeat.Enter("saving")
	}
}
