package watch

import (
	"context"
	"time"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/sys/tags"
)

// A beat is one heartbeat. The fields that speak for the sender's subtree matter only to its parent.
type beat struct {
	Status status

	Signs    int64  // the subtree's sum
	Waiter   status // a rank of the subtree that is waiting, if any is
	Fault    string // the first fault that the subtree found
	Finished bool   // all of the subtree has called stop

	Last bool // nothing follows on this link
}

// A link is an edge of the tree, as seen from one end.
type link struct {
	peer   int
	outbox chan beat // the newest beat not yet sent
	heard  beat
	silent time.Duration
	ended  bool // the last beat has gone into the outbox
	open   int  // the directions in which the last beat has yet to pass
}

func newLink(peer int) *link {
	return &link{peer: peer, outbox: make(chan beat, 1), open: 2, heard: beat{Status: status{Rank: peer, Phase: firstPhase}}}
}

// offer replaces any beat still waiting, so a peer that takes none costs no memory.
func (l *link) offer(b beat) {
	if l.ended {
		return
	}
	l.ended = b.Last
	select {
	case <-l.outbox:
	default:
	}
	l.outbox <- b
}

// An event is a beat received, the last beat sent, or a broken link.
type event struct {
	link     *link
	beat     beat
	received bool
	err      error
}

func (l *link) send(ctx context.Context, c comm.Comm, events chan<- event) {
	e := event{link: l}
	for e.err == nil && !e.beat.Last {
		select {
		case e.beat = <-l.outbox:
			e.err = comm.SendValue(ctx, c, l.peer, tags.Watchdog, e.beat)
		case <-ctx.Done():
			return
		}
	}
	report(ctx, events, e)
}

func (l *link) receive(ctx context.Context, c comm.Comm, events chan<- event) {
	for e := (event{link: l, received: true}); e.err == nil && !e.beat.Last; {
		e.beat, _, e.err = comm.RecvValue[beat](ctx, c, l.peer, tags.Watchdog)
		report(ctx, events, e)
	}
}

func report(ctx context.Context, events chan<- event, e event) {
	select {
	case events <- e:
	case <-ctx.Done():
	}
}
