// Package watch ends a job that has stalled, and says where.
//
// Ranks form a binary tree and exchange heartbeats along its edges. Each rank
// judges its own progress and its children's silence, and passes any fault up to
// rank 0, which alone reports it. A rank cut off from its parent reports that
// itself, but only after rank 0 has had time to end the job.
//
// Time is counted in ticks, not read from a clock, so the time for which a whole
// job is suspended counts as one tick.
package watch

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"rtm.example/rtm/comm"
)

// Start watches this rank, whose Pulse is p, and its neighbours in the tree.
// Every rank calls it with the same timeout, and with the host of each rank.
// It uses the tag tags.Watchdog. A timeout of zero or less turns it off.
//
// It calls fail, at most once, if a rank neither progresses nor waits for the
// timeout, if a rank falls silent, or if all ranks wait for each other.
// Fail must end the job, by [comm.Comm.Abort], and must not call stop.
//
// Every rank calls stop before it finalises. The watch goes on until all have, and
// then stop returns with no message pending. In an aborted job it returns at once.
func Start(c comm.Comm, hosts []string, timeout time.Duration, p *Heartbeat, fail func(error)) (stop func()) {
	if timeout <= 0 {
		return func() {}
	}
	w := &watcher{hosts: hosts, timeout: timeout, pulse: p}
	w.rank, w.size = c.Place()
	for child := 2*w.rank + 1; child <= 2*w.rank+2 && child < w.size; child++ {
		w.children = append(w.children, newLink(child))
	}
	w.links = w.children
	if w.rank > 0 {
		w.parent = newLink((w.rank - 1) / 2)
		w.links = append(w.links, w.parent)
	}
	stopping, done := make(chan struct{}), make(chan struct{})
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

type watcher struct {
	rank, size int
	hosts      []string
	timeout    time.Duration
	pulse      *Heartbeat

	parent          *link // nil on rank 0
	children, links []*link

	own, all stillness // of this rank, and of its subtree
	fault    string
	stopped  bool
	broken   bool
}

func (w *watcher) run(ctx context.Context, c comm.Comm, stopping <-chan struct{}) error {
	events := make(chan event)
	for _, l := range w.links {
		go l.send(ctx, c, events)
		go l.receive(ctx, c, events)
	}
	ticker := time.NewTicker(tick(w.timeout))
	defer ticker.Stop()
	var sent beat
	for due := true; ; {
		b := w.beat()
		if w.parent == nil && b.Fault != "" {
			return errors.New(b.Fault)
		}
		if due || b.Fault != sent.Fault || b.Finished != sent.Finished || b.Last != sent.Last {
			for _, l := range w.links {
				l.offer(b)
			}
			sent, due = b, false
		}
		if w.over() {
			return nil
		}
		select {
		case <-stopping:
			w.stopped, stopping = true, nil
		case e := <-events:
			w.note(e)
		case <-ticker.C:
			if err := w.judge(); err != nil {
				return err
			}
			due = true
		}
	}
}

// beat sums up this rank and what its children last said.
func (w *watcher) beat() beat {
	s := status{Rank: w.rank, Phase: firstPhase}
	if w.pulse != nil {
		s = w.pulse.read(w.rank)
	}
	b := beat{Status: s, Signs: s.Signs, Waiter: s, Fault: w.fault, Finished: w.stopped}
	for _, l := range w.children {
		b.Signs += l.heard.Signs
		b.Fault = cmp.Or(b.Fault, l.heard.Fault)
		b.Finished = b.Finished && l.heard.Finished
		if waitRank(l.heard.Waiter) > waitRank(b.Waiter) {
			b.Waiter = l.heard.Waiter
		}
	}
	b.Last = b.Finished && (w.parent == nil || w.parent.heard.Last)
	return b
}

// waitRank orders statuses by how much they say about a deadlock.
func waitRank(s status) int {
	switch {
	case !s.Waiting:
		return 0
	case s.Peer == comm.Any:
		return 1
	}
	return 2
}

// note takes in an event. A broken link is left to fall silent, since it usually
// means that the job has been aborted and the reason given.
func (w *watcher) note(e event) {
	if e.err != nil {
		w.broken = true
		return
	}
	if e.received {
		e.link.heard, e.link.silent = e.beat, 0
	}
	if e.beat.Last {
		e.link.open--
	}
}

func (w *watcher) over() bool {
	open := 0
	for _, l := range w.links {
		open += l.open
	}
	return w.stopped && (w.broken || open == 0)
}
