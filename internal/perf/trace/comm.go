package trace

import (
	"context"
	"time"

	"rtm.example/rtm/comm"
)

type threadKey struct{}

// Background returns the context for a goroutine that runs beside a rank's main work, such as a
// server. In the trace its messages form a thread with that name, and its waits are not taken to
// hold the rank up.
func Background(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, threadKey{}, name)
}

// Comm returns a world that records its messages. Either both ends of a message must go through
// such a world, or neither.
func (r *Recorder) Comm(world comm.Comm) comm.Comm {
	if r == nil {
		return world
	}
	return recordingComm{world, r}
}

type recordingComm struct {
	comm.Comm
	r *Recorder
}

func (c recordingComm) Send(to, tag int, b []byte) comm.Request {
	at := time.Since(c.r.origin)
	inner := c.Comm.Send(to, tag, b)
	c.r.mu.Lock()
	defer c.r.mu.Unlock()
	return c.r.newRequest(inner, c.r.out.Send(at, to, tag, len(b)))
}

func (c recordingComm) Recv(from, tag int, b []byte) comm.Request {
	at := time.Since(c.r.origin)
	inner := c.Comm.Recv(from, tag, b)
	c.r.mu.Lock()
	defer c.r.mu.Unlock()
	return c.r.newRequest(inner, c.r.out.Receive(at, from, tag))
}

// Collective records a collective that has just ended. Package comm calls it on any Comm that has
// such a method.
func (c recordingComm) Collective(name string, tag int, began time.Time) {
	ended := time.Since(c.r.origin)
	c.r.mu.Lock()
	defer c.r.mu.Unlock()
	c.r.out.Collective(name, tag, began.Sub(c.r.origin), ended)
}

// A request wraps a send or a receive, to record the wait for it.
type request struct {
	r     *Recorder
	inner comm.Request
	// number is the request's place among those in the file.
	number int
}

// newRequest reuses a finished request if there is one. The caller holds the lock.
func (r *Recorder) newRequest(inner comm.Request, number int) *request {
	if len(r.free) == 0 {
		return &request{r, inner, number}
	}
	q := r.free[len(r.free)-1]
	r.free = r.free[:len(r.free)-1]
	*q = request{r, inner, number}
	return q
}

func (q *request) Wait(ctx context.Context) (comm.Message, error) {
	r := q.r
	thread, _ := ctx.Value(threadKey{}).(string)
	began := time.Since(r.origin)
	m, err := q.inner.Wait(ctx)
	ended := time.Since(r.origin)

	r.mu.Lock()
	defer r.mu.Unlock()
	r.out.Wait(q.number, Wait{
		Began:  began,
		Ended:  ended,
		Took:   m.Took,
		From:   m.From,
		Bytes:  len(m.Data),
		Failed: err != nil,
		Thread: thread,
	})
	q.inner = nil
	r.free = append(r.free, q)
	return m, err
}
