package watch

import (
	"context"
	"time"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/sys/tags"
)

// A report is the message that a rank sends to its parent and its children at each tick. The
// sender's subtree is the sender and all the ranks below it. Only the parent reads those fields.
type report struct {
	// Status describes the sender itself.
	Status status

	// Progress is the sum of the subtree's counters of progress.
	Progress int64
	// Waiter is the status of a rank in the subtree that is waiting, if there is one.
	Waiter status
	// Fault is the message of the first fault that the subtree found, or "".
	Fault string
	// Finished reports that every rank in the subtree has called stop.
	Finished bool

	// Last reports that the sender will send nothing more on this link.
	Last bool
}

// A link is an edge of the tree, as seen from one end.
type link struct {
	peer int
	// outbox holds the newest report that is not yet sent.
	outbox chan report
	// lastQueued reports that the last report has been put in the outbox.
	lastQueued bool
	// received is the peer's newest report, and silence is the time since it arrived.
	received report
	silence  time.Duration
	// openDirections counts the directions in which the last report has yet to pass.
	openDirections int
}

func newLink(peer int) *link {
	return &link{
		peer:           peer,
		outbox:         make(chan report, 1),
		received:       report{Status: status{Rank: peer, Phase: firstPhase}},
		openDirections: 2,
	}
}

// enqueue puts a report in the outbox. It replaces any report that is still there, so a peer that
// receives nothing costs no memory.
func (l *link) enqueue(r report) {
	if l.lastQueued {
		return
	}
	l.lastQueued = r.Last
	select {
	case <-l.outbox:
	default:
	}
	l.outbox <- r
}

// An event tells the watchdog that a link has received a report, has sent its last, or has failed.
type event struct {
	link     *link
	report   report
	incoming bool
	err      error
}

// sendLoop sends the reports in the outbox, up to the last.
func (l *link) sendLoop(ctx context.Context, c comm.Comm, events chan<- event) {
	for {
		select {
		case r := <-l.outbox:
			err := comm.SendValue(ctx, c, l.peer, tags.Watchdog, r)
			if err != nil || r.Last {
				deliver(ctx, events, event{link: l, report: r, err: err})
				return
			}
		case <-ctx.Done():
			return
		}
	}
}

// receiveLoop passes on the peer's reports, up to the last.
func (l *link) receiveLoop(ctx context.Context, c comm.Comm, events chan<- event) {
	for {
		r, _, err := comm.RecvValue[report](ctx, c, l.peer, tags.Watchdog)
		deliver(ctx, events, event{link: l, report: r, incoming: true, err: err})
		if err != nil || r.Last {
			return
		}
	}
}

func deliver(ctx context.Context, events chan<- event, e event) {
	select {
	case events <- e:
	case <-ctx.Done():
	}
}
