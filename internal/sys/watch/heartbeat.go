package watch

import (
	"context"
	"sync/atomic"
	"time"
)

// A Heartbeat is how a rank's main goroutine shows the watchdog that it is making progress.
// Its methods are cheap enough for every time step, and may be called from any goroutine.
// They do nothing on a nil Heartbeat. The zero Heartbeat is ready for use.
type Heartbeat struct {
	phase        atomic.Pointer[string]
	steps, bytes atomic.Int64
	// progress counts the calls that show progress of any kind.
	progress atomic.Int64
	// waits counts the calls of Waiting that have not had their Resumed, and peer is the rank that
	// the latest of them named.
	waits, peer atomic.Int64
}

// Enter records the start of a phase, such as "reading shot 12". That counts as progress.
func (h *Heartbeat) Enter(phase string) {
	if h == nil {
		return
	}
	if old := h.phase.Load(); old == nil || *old != phase {
		h.phase.Store(new(phase))
	}
	h.progress.Add(1)
}

// EnterUnmonitored enters a phase that has no way to report its progress. The rank counts as making
// progress until done is called, so a stall in this phase goes unnoticed.
func (h *Heartbeat) EnterUnmonitored(phase string) (done func()) {
	h.Enter(phase)
	ticker := time.NewTicker(20 * time.Millisecond)
	stop := make(chan struct{})
	go func() {
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				h.Advance(0, 1)
			case <-stop:
				return
			}
		}
	}()
	return func() { close(stop) }
}

// Advance records progress: the time steps taken, and the bytes read, written or exchanged.
func (h *Heartbeat) Advance(steps, bytes int) {
	if h == nil {
		return
	}
	h.steps.Add(int64(steps))
	h.bytes.Add(int64(bytes))
	h.progress.Add(1)
}

// Waiting records that the rank is waiting for peer, which may be comm.Any. Until the matching call
// of [Heartbeat.Resumed], the rank's lack of progress is no stall. Calls may nest.
//
// A goroutine that only listens in the background must not call it, since that would hide a stall.
func (h *Heartbeat) Waiting(peer int) {
	if h == nil {
		return
	}
	h.peer.Store(int64(peer))
	h.waits.Add(1)
}

// Resumed ends a wait. That counts as progress.
func (h *Heartbeat) Resumed() {
	if h == nil {
		return
	}
	h.progress.Add(1)
	h.waits.Add(-1)
}

// A status is a reading of one rank's Heartbeat.
type status struct {
	Rank         int
	Phase        string
	Steps, Bytes int64
	// Progress grows whenever the rank makes progress of any kind.
	Progress int64
	// Waiting reports that the rank is waiting for the rank Peer.
	Waiting bool
	Peer    int
}

// firstPhase is the phase of a rank that has not yet entered one.
const firstPhase = "start-up"

// read returns the status of the rank that owns h.
func (h *Heartbeat) read(rank int) status {
	s := status{Rank: rank, Phase: firstPhase}
	if h == nil {
		return s
	}
	s.Waiting = h.waits.Load() > 0
	s.Peer = int(h.peer.Load())
	s.Steps = h.steps.Load()
	s.Bytes = h.bytes.Load()
	s.Progress = h.progress.Load()
	if phase := h.phase.Load(); phase != nil {
		s.Phase = *phase
	}
	return s
}

type heartbeatKey struct{}

// With returns a context that carries h, so that long reads in other packages can report progress.
func With(ctx context.Context, h *Heartbeat) context.Context {
	return context.WithValue(ctx, heartbeatKey{}, h)
}

// From returns the Heartbeat that ctx carries, or else nil, whose methods do nothing.
func From(ctx context.Context) *Heartbeat {
	h, _ := ctx.Value(heartbeatKey{}).(*Heartbeat)
	return h
}
