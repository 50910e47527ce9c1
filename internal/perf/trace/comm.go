package trace

import (
	"context"
	"time"

	"rtm.example/rtm/comm"
)

type threadKey struct{}

// Aside returns the context for a goroutine that runs beside a rank's main work, such as a server.
// Its messages form a sequence of their own, and its waits are not taken to hold the rank up.
func Aside(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, threadKey{}, name)
}

// Comm returns a world that records its messages. Both ends of a message must go through such a world, or neither.
func (r *Recorder) Comm(world comm.Comm) comm.Comm {
	if r == nil {
		return world
	}
	return recording{world, r}
}

type recording struct {
	comm.Comm
	r *Recorder
}

func (c recording) Send(to, tag int, b []byte) comm.Request {
	at := time.Since(c.r.origin)
	inner := c.Comm.Send(to, tag, b)
	c.r.mu.Lock()
	defer c.r.mu.Unlock()
	return c.r.request(inner, c.r.out.Send(at, to, tag, len(b)))
}

func (c recording) Recv(from, tag int, b []byte) comm.Request {
	at := time.Since(c.r.origin)
	inner := c.Comm.Recv(from, tag, b)
	c.r.mu.Lock()
	defer c.r.mu.Unlock()
	return c.r.request(inner, c.r.out.Receive(at, from, tag))
}

// Collective records a collective that has just ended. Package comm calls it on any Comm that has it.
func (c recording) Collective(name string, tag int, began time.Time) {
	ended := time.Since(c.r.origin)
	c.r.mu.Lock()
	defer c.r.mu.Unlock()
	c.r.out.Collective(name, tag, began.Sub(c.r.origin), ended)
}

type request struct {
	r      *Recorder
	inner  comm.Request
	number int
}

// request needs the lock.
func (r *Recorder) request(inner comm.Request, number int) (q *request) {
	if n := len(r.free); n > 0 {
		q, r.free = r.free[n-1], r.free[:n-1]
	} else {
		q = new(request)
	}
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
	r.out.Wait(q.number, Wait{began, ended, m.Took, m.From, len(m.Data), err != nil, thread})
	q.inner, r.free = nil, append(r.free, q)
	return m, err
}
