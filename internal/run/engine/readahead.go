package engine

import "rtm.example/rtm/internal/data/survey"

// A readahead reads the traces of the next shot while the current one is migrated. It holds at most
// one gather. Shots are named by their index in the survey.
type readahead struct {
	read func(shot int) (*survey.Gather, error)
	// next is the shot to read once the current shot's traces have been taken, or nil.
	next *int
	// pending is the read that is under way or has not been taken yet, or nil.
	pending *backgroundRead
}

// A backgroundRead is the reading of one shot. Its gather and err are set once done is closed.
type backgroundRead struct {
	shot   int
	done   chan struct{}
	gather *survey.Gather
	err    error
}

// setNext names the shot that will follow the one that is about to be taken.
func (a *readahead) setNext(shot int) { a.next = &shot }

// take returns a shot's traces, and starts to read those of the next shot.
func (a *readahead) take(shot int) (*survey.Gather, error) {
	gather, err := a.awaitOrRead(shot)
	if a.next != nil {
		a.pending = a.startRead(*a.next)
		a.next = nil
	}
	return gather, err
}

// awaitOrRead waits for the pending read, if there is one, and returns its result if it was of the
// wanted shot. Otherwise it reads that shot now.
func (a *readahead) awaitOrRead(shot int) (*survey.Gather, error) {
	if pending := a.pending; pending != nil {
		a.pending = nil
		<-pending.done
		if pending.shot == shot {
			return pending.gather, pending.err
		}
	}
	return a.read(shot)
}

func (a *readahead) startRead(shot int) *backgroundRead {
	r := &backgroundRead{shot: shot, done: make(chan struct{})}
	go func() {
		defer close(r.done)
		r.gather, r.err = a.read(shot)
	}()
	return r
}
