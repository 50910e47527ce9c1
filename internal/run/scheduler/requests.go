package scheduler

import (
	"context"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/sys/tags"
)

// A request asks rank 0 for a save or a halt. Requests travel up a tree in which the children of
// rank r are fanIn·r + 1 to fanIn·r + fanIn. Their fields only ever rise, so requests merge on the
// way, and a rank sends at most two for each save.
type request struct {
	// Due is the number of saves that are needed to hold every finished shot.
	Due int
	// Urgent is the number of saves that are needed before a rank that is short of memory goes on.
	Urgent int
	// Halt says that a rank was stopped or has failed.
	Halt bool
	// Last says that the sender will send no more in this pass. It is never merged.
	Last bool
}

// requests holds the merged requests of a rank and of the ranks below it in the tree.
type requests struct {
	request
	// childrenDone is set once every child has sent its last request.
	childrenDone bool
	// savesDone is set once the final save is over on this rank.
	savesDone bool
	// queueDone is set on rank 0 once every group has left the queue.
	queueDone bool
}

// final reports whether this rank can have nothing more to ask.
func (all requests) final() bool { return all.childrenDone && all.savesDone }

func (r *runner) addRequest(q request) {
	r.requests.change(func(all *requests) {
		all.Due = max(all.Due, q.Due)
		all.Urgent = max(all.Urgent, q.Urgent)
		all.Halt = all.Halt || q.Halt
	})
}

// requestHalt cancels this rank's shot, and asks rank 0 to cancel all others.
func (r *runner) requestHalt() {
	r.addRequest(request{Halt: true})
	r.halt()
}

// receiveRequests merges the children's requests into this rank's, until each has sent its last.
func (r *runner) receiveRequests(ctx context.Context) error {
	_, size := r.job.World.Place()
	children := min(fanIn, size-1-fanIn*r.rank)
	for children > 0 {
		q, _, err := comm.RecvValue[request](ctx, r.job.World, comm.Any, tags.SaveRequest)
		if err != nil {
			return err
		}
		r.addRequest(q)
		if q.Last {
			children--
		}
	}
	r.requests.change(func(all *requests) { all.childrenDone = true })
	return nil
}

// forwardRequests sends this rank's merged request to its parent whenever it changes.
func (r *runner) forwardRequests(ctx context.Context) error {
	if r.rank == 0 {
		return nil
	}
	parent := (r.rank - 1) / fanIn
	var sent request
	for !sent.Last {
		all, err := r.requests.await(ctx, func(all requests) bool { return all.request != sent || all.final() })
		if err != nil {
			return err
		}
		sent = all.request
		sent.Last = all.final()
		if err := comm.SendValue(ctx, r.job.World, parent, tags.SaveRequest, sent); err != nil {
			return err
		}
	}
	return nil
}
