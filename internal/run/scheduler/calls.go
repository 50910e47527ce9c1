package scheduler

import (
	"context"

	"rtm.example/rtm/comm"
)

// A call is what some ranks ask of rank 0. Its fields only rise, so calls merge
// on their way up a tree, and a rank sends at most two for each save.
type call struct {
	Due    int  // so many saves are needed to hold every finished shot
	Urgent int  // and so many to let a rank that is short of memory go on
	Halt   bool // a rank was stopped, or has failed
	Last   bool // the sender will send no more; never merged
}

// calls is what a rank knows of its own and its subtree's calls.
type calls struct {
	call
	heard bool // every child has sent its last call
	saved bool // the final save is over here
	idle  bool // on rank 0: every group has left the queue
}

func (m *member) raise(c call) {
	m.calls.change(func(all *calls) {
		all.call = call{Due: max(all.Due, c.Due), Urgent: max(all.Urgent, c.Urgent), Halt: all.Halt || c.Halt}
	})
}

// callHalt ends this rank's shot, and asks rank 0 to end all others.
func (m *member) callHalt() {
	m.raise(call{Halt: true})
	m.halt()
}

// hearCalls merges the calls of ranks fanIn·rank + 1 to fanIn·rank + fanIn into this rank's.
func (m *member) hearCalls(ctx context.Context) error {
	_, size := m.World.Place()
	for children := min(fanIn, size-1-fanIn*m.rank); children > 0; {
		c, _, err := comm.RecvValue[call](ctx, m.World, comm.Any, tagCall)
		if err != nil {
			return err
		}
		m.raise(c)
		if c.Last {
			children--
		}
	}
	m.calls.change(func(all *calls) { all.heard = true })
	return nil
}

// passCalls sends each change to the parent.
func (m *member) passCalls(ctx context.Context) error {
	for sent := (call{}); m.rank > 0 && !sent.Last; {
		all, err := m.calls.await(ctx, func(all calls) bool { return all.call != sent || all.heard && all.saved })
		if err != nil {
			return err
		}
		sent, sent.Last = all.call, all.heard && all.saved
		if err := comm.SendValue(ctx, m.World, (m.rank-1)/fanIn, tagCall, sent); err != nil {
			return err
		}
	}
	return nil
}
