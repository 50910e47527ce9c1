package scheduler

import "sync"

// A pulse merges what the worker and the saver tell the watchdog. A rank whose saver is
// at the disk waits for no peer, whatever its worker does: a blocked write must be blamed on it.
type pulse struct {
	mu      sync.Mutex
	out     Pulse
	peer    int // that the worker waits for, or nobody
	atDisk  bool
	telling bool // out has been told of a wait
}

const nobody = -1

func newPulse(out Pulse) *pulse { return &pulse{out: out, peer: nobody} }

func (p *pulse) locked(f func()) {
	if p.out != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		f()
	}
}

func (p *pulse) enter(phase string) { p.locked(func() { p.out.Enter(phase) }) }

func (p *pulse) advance(bytes int) { p.locked(func() { p.out.Advance(0, bytes) }) }

// advanceSave counts the saver's progress, but only while the worker waits.
// Otherwise the saves of other groups' shots would hide a worker that has stalled.
func (p *pulse) advanceSave(bytes int) {
	p.locked(func() {
		if p.peer != nobody {
			p.out.Advance(0, bytes)
		}
	})
}

func (p *pulse) waitFor(peer int) { p.locked(func() { p.peer = peer; p.tell() }) }

func (p *pulse) resume() { p.waitFor(nobody) }

// useDisk marks the saver as busy until done is called.
func (p *pulse) useDisk() (done func()) {
	p.locked(func() { p.atDisk = true; p.tell() })
	return func() { p.locked(func() { p.atDisk = false; p.tell() }) }
}

func (p *pulse) tell() {
	if p.telling {
		p.out.Resumed()
	}
	p.telling = p.peer != nobody && !p.atDisk
	switch {
	case p.telling:
		p.out.Waiting(p.peer)
	case p.peer != nobody:
		p.out.Enter("saving")
	}
}
