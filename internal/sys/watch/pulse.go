package watch

import "sync/atomic"

// A Heartbeat is how a rank's main line of work shows that it is alive. Its methods
// are cheap enough for every time step, may be called from any goroutine, and
// do nothing on a nil Pulse. The zero Pulse is ready for use.
type Heartbeat struct {
	phase               atomic.Pointer[string]
	steps, bytes, signs atomic.Int64
	waits, peer         atomic.Int64
}

// Enter records the start of a phase, such as "reading shot 12". That counts as progress.
func (p *Heartbeat) Enter(phase string) {
	if p == nil {
		return
	}
	if old := p.phase.Load(); old == nil || *old != phase {
		p.phase.Store(new(phase))
	}
	p.signs.Add(1)
}

// Advance records progress: time steps taken, and bytes read, written or exchanged.
func (p *Heartbeat) Advance(steps, bytes int) {
	if p == nil {
		return
	}
	p.steps.Add(int64(steps))
	p.bytes.Add(int64(bytes))
	p.signs.Add(1)
}

// Waiting excuses the rank from progress until the matching Resumed, because it
// waits for peer, which may be comm.Any. Calls may nest. A goroutine that only
// listens in the background must not call it: that would hide a real stall.
func (p *Heartbeat) Waiting(peer int) {
	if p == nil {
		return
	}
	p.peer.Store(int64(peer))
	p.waits.Add(1)
}

// Resumed ends a wait. That counts as progress.
func (p *Heartbeat) Resumed() {
	if p == nil {
		return
	}
	p.signs.Add(1)
	p.waits.Add(-1)
}

// A status is a reading of one rank's Pulse.
type status struct {
	Rank         int
	Phase        string
	Steps, Bytes int64
	Signs        int64 // grows with any progress
	Waiting      bool
	Peer         int
}

const firstPhase = "start-up"

func (p *Heartbeat) read(rank int) status {
	s := status{
		Rank: rank, Phase: firstPhase, Waiting: p.waits.Load() > 0, Peer: int(p.peer.Load()),
		Steps: p.steps.Load(), Bytes: p.bytes.Load(), Signs: p.signs.Load(),
	}
	if phase := p.phase.Load(); phase != nil {
		s.Phase = *phase
	}
	return s
}
