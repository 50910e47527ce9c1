package comm

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Local returns size ranks that live in this process.
//
// It buffers nothing: a send is done only once a receive has matched it. That
// is the worst an MPI library may do, so code that cannot deadlock here cannot
// deadlock there. Abort fails every pending and later request with its error.
func Local(size int) []Comm {
	w := &localWorld{boxes: make([]mailbox, size)}
	w.pool.New = func() any { return &localRequest{world: w, done: make(chan struct{}, 1)} }
	ranks := make([]Comm, size)
	for i := range ranks {
		ranks[i] = &localRank{world: w, rank: i}
	}
	return ranks
}

type localWorld struct {
	// boxes holds a mailbox for each rank.
	boxes   []mailbox
	aborted atomic.Pointer[error]
	// pool recycles requests, so that a time step allocates nothing.
	pool sync.Pool
}

// A mailbox holds the unmatched sends to one rank and its unmatched receives, oldest first.
type mailbox struct {
	mu      sync.Mutex
	waiting []*localRequest
}

type localRank struct {
	world *localWorld
	rank  int
}

func (l *localRank) Place() (rank, size int) { return l.rank, len(l.world.boxes) }

func (l *localRank) Send(to, tag int, b []byte) Request {
	return l.world.post(envelope{send: true, from: l.rank, to: to, tag: tag}, b)
}

func (l *localRank) Recv(from, tag int, b []byte) Request {
	return l.world.post(envelope{from: from, to: l.rank, tag: tag}, b)
}

func (l *localRank) Abort(err error) {
	if err == nil {
		err = context.Canceled
	}
	if !l.world.aborted.CompareAndSwap(nil, &err) {
		return
	}
	for i := range l.world.boxes {
		box := &l.world.boxes[i]
		box.mu.Lock()
		for _, r := range box.waiting {
			r.finish(err)
		}
		box.waiting = nil
		box.mu.Unlock()
	}
}

// An envelope holds what decides whether a send and a receive match.
type envelope struct {
	send          bool
	from, to, tag int
}

func (e envelope) matches(f envelope) bool {
	sameSender := e.from == f.from || e.from == Any || f.from == Any
	return e.send != f.send && e.tag == f.tag && sameSender
}

func (e envelope) valid(size int) bool {
	source := e.from >= 0 && e.from < size || e.from == Any
	return source && e.to >= 0 && e.to < size && e.tag >= 0 && e.tag <= MaxTag
}

type localRequest struct {
	envelope
	world *localWorld
	data  []byte
	began time.Time

	// finish sets took and err, and then signals done.
	took time.Duration
	err  error
	done chan struct{}
}

// post starts a request, and completes it at once if its other end is already waiting.
func (w *localWorld) post(e envelope, b []byte) Request {
	r := w.pool.Get().(*localRequest)
	r.envelope = e
	r.data = b
	r.began = time.Now()
	if !e.valid(len(w.boxes)) {
		r.finish(fmt.Errorf("no message can go from rank %d to rank %d with tag %d: "+
			"there are %d ranks, and tags run from 0 to %d",
			e.from, e.to, e.tag, len(w.boxes), MaxTag))
		return r
	}
	other, err := w.matchOrQueue(r)
	switch {
	case err != nil:
		r.finish(err)
	case other == nil: // r waits in the mailbox
	case e.send:
		deliver(r, other)
	default:
		deliver(other, r)
	}
	return r
}

// matchOrQueue takes the oldest request that matches r, or else leaves r to wait for one.
func (w *localWorld) matchOrQueue(r *localRequest) (*localRequest, error) {
	box := &w.boxes[r.to]
	box.mu.Lock()
	defer box.mu.Unlock()
	if err := w.aborted.Load(); err != nil {
		return nil, *err
	}
	for i, other := range box.waiting {
		if r.matches(other.envelope) {
			box.waiting = slices.Delete(box.waiting, i, i+1)
			return other, nil
		}
	}
	box.waiting = append(box.waiting, r)
	return nil, nil
}

// deliver copies a message to its receive, and completes both requests.
func deliver(send, recv *localRequest) {
	var err error
	n := len(send.data)
	if recv.data == nil {
		recv.data = make([]byte, n)
	}
	if n > len(recv.data) {
		err = fmt.Errorf("the message from rank %d with tag %d has %d bytes, and its buffer only %d",
			send.from, send.tag, n, len(recv.data))
	}
	copied := copy(recv.data, send.data)
	recv.data = recv.data[:copied]
	recv.from = send.from
	send.finish(nil)
	recv.finish(err)
}

func (r *localRequest) finish(err error) {
	r.err = err
	r.took = time.Since(r.began)
	r.done <- struct{}{}
}

func (r *localRequest) Wait(ctx context.Context) (Message, error) {
	select {
	case <-r.done:
	case <-ctx.Done():
		if r.abandon() {
			return Message{}, context.Cause(ctx)
		}
		<-r.done
	}
	m := Message{Took: r.took}
	err := r.err
	if !r.send && err == nil {
		m.From, m.Data = r.from, r.data
	}
	r.data = nil
	r.world.pool.Put(r)
	return m, err
}

// abandon reports whether r was still unmatched. If so, a receive is withdrawn,
// and a send stays behind with its own copy of the data.
func (r *localRequest) abandon() bool {
	if r.to < 0 || r.to >= len(r.world.boxes) {
		return false
	}
	box := &r.world.boxes[r.to]
	box.mu.Lock()
	defer box.mu.Unlock()
	i := slices.Index(box.waiting, r)
	switch {
	case i < 0:
		return false
	case r.send:
		r.data = bytes.Clone(r.data)
	default:
		box.waiting = slices.Delete(box.waiting, i, i+1)
	}
	return true
}
