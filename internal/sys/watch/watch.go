// Package watch is the watchdog that ends a stalled job, and says where it stalled.
//
// The ranks form a binary tree, and send reports along its edges at every tick. Each rank checks
// that it is making progress itself, and that its children are still reporting. It passes any fault
// up to rank 0, so that the user sees a single message. A rank that is cut off from its parent
// fails by itself, but only after rank 0 has had time to end the job.
//
// Time is counted in ticks rather than read from a clock. If a scheduler suspends the whole job,
// the suspension therefore counts as one tick, and is not mistaken for a stall.
package watch

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"rtm.example/rtm/comm"
)

// Start watches this rank, whose Heartbeat is h, and its neighbours in the tree. Every rank calls
// it with the same timeout, and with the host of each rank. A timeout of zero or less turns it off.
//
// The watchdog calls fail, at most once, if for the length of the timeout a rank neither makes
// progress nor waits, a rank sends no report, or all ranks wait for each other. The function fail
// must end the job with [comm.Comm.Abort], and must not call stop.
//
// Every rank calls stop before it finalises MPI. The watchdog runs until all have done so, and stop
// then returns with no message pending. In an aborted job stop returns at once.
func Start(
	c comm.Comm, hosts []string, timeout time.Duration, h *Heartbeat, fail func(error),
) (stop func()) {
	if timeout <= 0 {
		return func() {}
	}
	w := &watchdog{hosts: hosts, timeout: timeout, heartbeat: h}
	w.rank, w.size = c.Place()
	w.joinTree()

	stopping := make(chan struct{})
	done := make(chan struct{})
	go func() {
		defer close(done)
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		if err := w.run(ctx, c, stopping); err != nil {
			fail(err)
		}
	}()
	return sync.OnceFunc(func() {
		close(stopping)
		<-done
	})
}

// A watchdog is one rank's node in the tree.
type watchdog struct {
	rank, size int
	hosts      []string
	timeout    time.Duration
	heartbeat  *Heartbeat

	// parent is nil on rank 0.
	parent   *link
	children []*link
	// links holds the children and then the parent.
	links []*link

	// rankStall times this rank's lack of progress. jobStall times the whole job's, on rank 0.
	rankStall, jobStall stallTimer
	// fault is the message of the first fault that this rank found, or "".
	fault string
	// stopped reports that this rank has called stop.
	stopped bool
	// linkFailed reports that a message could not be sent or received.
	linkFailed bool
}

// joinTree links rank r to its children 2r + 1 and 2r + 2, and to its parent.
func (w *watchdog) joinTree() {
	for child := 2*w.rank + 1; child <= 2*w.rank+2 && child < w.size; child++ {
		w.children = append(w.children, newLink(child))
	}
	w.links = w.children
	if w.rank > 0 {
		w.parent = newLink((w.rank - 1) / 2)
		w.links = append(w.links, w.parent)
	}
}

// run exchanges reports until every rank has stopped, or until this rank must report a fault.
func (w *watchdog) run(ctx context.Context, c comm.Comm, stopping <-chan struct{}) error {
	events := make(chan event)
	for _, l := range w.links {
		go l.sendLoop(ctx, c, events)
		go l.receiveLoop(ctx, c, events)
	}
	ticker := time.NewTicker(tickInterval(w.timeout))
	defer ticker.Stop()

	var sent report
	due := true
	for {
		current := w.currentReport()
		if w.parent == nil && current.Fault != "" {
			return errors.New(current.Fault)
		}
		// A fault, or the end of the job, is passed on without waiting for the next tick.
		urgent := current.Fault != sent.Fault ||
			current.Finished != sent.Finished || current.Last != sent.Last
		if due || urgent {
			for _, l := range w.links {
				l.enqueue(current)
			}
			sent = current
			due = false
		}
		if w.canExit() {
			return nil
		}
		select {
		case <-stopping:
			w.stopped = true
			stopping = nil // A closed channel would be selected again and again.
		case e := <-events:
			w.onEvent(e)
		case <-ticker.C:
			if err := w.onTick(); err != nil {
				return err
			}
			due = true
		}
	}
}

// currentReport combines this rank's status with the newest reports of its children.
func (w *watchdog) currentReport() report {
	s := w.heartbeat.read(w.rank)
	r := report{Status: s, Progress: s.Progress, Waiter: s, Fault: w.fault, Finished: w.stopped}
	for _, child := range w.children {
		below := child.received
		r.Progress += below.Progress
		r.Fault = cmp.Or(r.Fault, below.Fault)
		r.Finished = r.Finished && below.Finished
		if waiterPriority(below.Waiter) > waiterPriority(r.Waiter) {
			r.Waiter = below.Waiter
		}
	}
	// Finished travels up the tree to rank 0, and Last then travels down from there.
	r.Last = r.Finished && (w.parent == nil || w.parent.received.Last)
	return r
}

// waiterPriority orders statuses by how well they would explain a deadlock. The best is that of a
// rank that waits for one particular peer.
func waiterPriority(s status) int {
	switch {
	case !s.Waiting:
		return 0
	case s.Peer == comm.Any:
		return 1
	}
	return 2
}

// onEvent records an event. A failed link is no fault until it has been silent for the timeout,
// because it usually means that another rank has aborted the job and given the reason.
func (w *watchdog) onEvent(e event) {
	if e.err != nil {
		w.linkFailed = true
		return
	}
	if e.incoming {
		e.link.received = e.report
		e.link.silence = 0
	}
	if e.report.Last {
		e.link.openDirections--
	}
}

// canExit reports whether this rank has stopped, and has no more reports to send or receive.
func (w *watchdog) canExit() bool {
	open := 0
	for _, l := range w.links {
		open += l.openDirections
	}
	return w.stopped && (w.linkFailed || open == 0)
}
