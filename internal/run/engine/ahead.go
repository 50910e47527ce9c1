package engine

import (
	"context"

	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/sys/watch"
)

// A readahead reads the traces of the next shot while the current one is migrated. It holds one gather at most.
type readahead struct {
	read    func(shot int) (*survey.Gather, error)
	next    *int // to be read once the current shot's traces are taken
	pending *reading
}

type reading struct {
	shot   int
	done   chan struct{}
	gather *survey.Gather
	err    error
}

// expect names the shot after the one that is about to be taken.
func (a *readahead) expect(shot int) { a.next = &shot }

// take returns a shot's traces, and starts on the expected one's.
func (a *readahead) take(shot int) (g *survey.Gather, err error) {
	if r := a.settle(); r != nil && r.shot == shot {
		g, err = r.gather, r.err
	} else {
		g, err = a.read(shot)
	}
	if a.next != nil {
		r := &reading{shot: *a.next, done: make(chan struct{})}
		a.next, a.pending = nil, r
		go func() {
			defer close(r.done)
			r.gather, r.err = a.read(r.shot)
		}()
	}
	return g, err
}

// settle waits for the read under way, if there is one, and hands it over.
func (a *readahead) settle() *reading {
	r := a.pending
	if a.pending = nil; r != nil {
		<-r.done
	}
	return r
}

// openTraces readies this rank to read any shot's traces.
func (w *worker) openTraces(ctx context.Context) error {
	w.heartbeat.Enter("opening the index of the traces")
	release, err := w.plan.Survey.Hold(watch.With(ctx, w.heartbeat))
	if err != nil {
		return err
	}
	w.traces.read = w.plan.Survey.Read
	w.later(release) // a read that outlives a halted job fails, and nobody waits for it
	return nil
}
