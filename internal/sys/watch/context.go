package watch

import (
	"context"
	"time"
)

type pulseKey struct{}

// With returns a context that carries p to long reads deep in other packages.
func With(ctx context.Context, p *Heartbeat) context.Context {
	return context.WithValue(ctx, pulseKey{}, p)
}

// From returns the Pulse that ctx carries, or nil, which does nothing.
func From(ctx context.Context) *Heartbeat {
	p, _ := ctx.Value(pulseKey{}).(*Heartbeat)
	return p
}

// EnterUnmonitored enters a phase that cannot report its progress, and counts it as progressing until done is called.
func (p *Heartbeat) EnterUnmonitored(phase string) (done func()) {
	p.Enter(phase)
	ticker, stop := time.NewTicker(20*time.Millisecond), make(chan struct{})
	go func() {
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				p.Advance(0, 1)
			case <-stop:
				return
			}
		}
	}()
	return func() { close(stop) }
}
