package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/run/queue"
)

// The ways a shot can end on a rank. A group's is the highest of its ranks'.
const (
	succeeded = iota
	failed
	abandoned // the job is halting; the shot is left for the next run
)

// A verdict is a rank's, and then the group's, word on a shot.
type verdict struct {
	End    int
	Reason string // of a failure
	Save   int    // that will hold the shot
}

// work runs shots with the rest of the group until the leader has no more.
func (m *member) work(ctx context.Context, q *queue.Client) error {
	for {
		shot, ok, err := m.next(ctx, q)
		if err != nil || !ok {
			return err
		}
		if err := m.shoot(ctx, q, shot); err != nil {
			return err
		}
	}
}

func (m *member) next(ctx context.Context, q *queue.Client) (shot int, ok bool, err error) {
	var after []int
	if m.leads {
		m.pulse.waitFor(q.Foreman)
		if !m.halted() {
			shot, ok, err = q.Next(ctx)
		}
		if ok && m.Ahead != nil {
			after, err = q.After(ctx, shot)
		}
		if err == nil && !ok {
			err = q.Leave(ctx)
		}
		if err != nil {
			return 0, false, err
		}
	}
	type assignment struct {
		Shot  int
		OK    bool
		After []int
	}
	m.waitForGroup()
	a, err := comm.Broadcast(ctx, m.group, tagShot, assignment{shot, ok, after})
	for _, shot := range a.After {
		m.Ahead(shot)
	}
	return a.Shot, a.OK, err
}

// shoot runs one shot, and keeps its parts if the whole group succeeded.
func (m *member) shoot(ctx context.Context, q *queue.Client, shot int) error {
	shotCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	m.pulse.resume()
	result, mine := m.attempt(shotCtx, cancel, shot)
	m.waitForGroup()
	v, err := comm.Reduce(ctx, m.group, tagShot, mine, func(a, b verdict) verdict {
		return verdict{End: max(a.End, b.End), Reason: cmp.Or(a.Reason, b.Reason)}
	})
	if err != nil {
		return err
	}
	if m.leads {
		v = m.decide(v, shot, result.Shot)
	}
	if v, err = comm.Broadcast(ctx, m.group, tagShot, v); err != nil || v.End == abandoned {
		return err
	}
	if m.leads {
		m.pulse.waitFor(q.Foreman)
		if err := q.Report(ctx, queue.Report{Shot: shot, Failed: v.End == failed, Reason: v.Reason}); err != nil {
			return err
		}
	}
	if v.End == succeeded && m.Dir != "" {
		m.keep(result, v.Save)
		m.makeRoom(v.Save)
	}
	return nil
}

// attempt calls Do, and has a halt cancel it. Once Do has returned, a halt
// leaves its context alone, since Parts may still need it.
func (m *member) attempt(ctx context.Context, cancel context.CancelFunc, shot int) (Result, verdict) {
	if m.halted() {
		cancel() // Do must still be called: the group's other ranks may be waiting in theirs
	}
	detach := context.AfterFunc(m.running, cancel)
	result, err := m.Do(ctx, shot)
	switch {
	case !detach() || ctx.Err() != nil:
		return Result{}, verdict{End: abandoned}
	case err == nil:
		return result, verdict{End: succeeded}
	case errors.Is(err, ErrPeer):
		return Result{}, verdict{End: failed}
	case errors.As(err, new(ShotError)) || errors.As(err, new(*ShotError)):
		return Result{}, verdict{End: failed, Reason: err.Error()}
	}
	m.fail(err)
	return Result{}, verdict{End: abandoned}
}

// decide enters the group's verdict in the leader's ledger, unless it comes too late.
func (m *member) decide(v verdict, shot int, identity stack.Shot) verdict {
	m.ledger.change(func(l *ledger) {
		switch {
		case l.closed:
			v.End = abandoned
		case v.End == succeeded:
			v.Save = l.accept(identity)
		case v.End == failed:
			l.entries.Failed = append(l.entries.Failed, Failure{shot, v.Reason})
		}
	})
	return v
}

// keep adds this rank's parts of an accepted shot to the heap of its save.
func (m *member) keep(result Result, save int) {
	m.pulse.resume()
	m.pulse.enter("stacking")
	var h *heap
	m.ledger.change(func(l *ledger) { h = l.heap(save, m.Manifest.Layout()) })
	before := h.tiles.Bytes()
	var err, misfit error
	if result.Parts != nil {
		err = result.Parts(func(p stack.Part) {
			misfit = cmp.Or(misfit, h.tiles.Add(p))
			m.pulse.advance(4 * len(p.Block.Data))
		})
	}
	if err = cmp.Or(err, misfit); err != nil {
		h.spoiled = true
		m.fail(fmt.Errorf("stacking a shot: %w", err))
	}
	m.ledger.change(func(l *ledger) {
		l.added++
		l.pending += h.tiles.Bytes() - before
	})
	if m.leads {
		m.raise(call{Due: save + 1})
	}
}

// makeRoom waits until the unsaved tiles are within the limit, or the job halts.
func (m *member) makeRoom(save int) {
	fits := func(l ledger) bool { return l.pending <= m.Pending }
	if fits(m.ledger.get()) {
		return
	}
	m.raise(call{Urgent: save + 1})
	if m.Saving != nil {
		defer m.Saving()()
	}
	m.pulse.enter("saving")
	m.pulse.waitFor(0)
	_, _ = m.ledger.await(m.running, fits) // the next shot notices a halt
}

// waitForGroup marks a wait for the leader, or the leader's for the others.
func (m *member) waitForGroup() {
	ranks := m.Groups[m.Group]
	if m.leads {
		m.pulse.waitFor(ranks[len(ranks)-1])
	} else {
		m.pulse.waitFor(ranks[0])
	}
}
