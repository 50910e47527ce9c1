// Package energy reads what a GPU and a host's processors draw, from their own counters.
// Those count every user of the hardware, so of the ranks that share it only one should read them.
package energy

import (
	"os"
	"sync"
	"time"

	"github.com/NVIDIA/go-nvml/pkg/nvml"
)

// A Reading is the energy drawn over some time.
type Reading struct {
	Joules float64
	// Unknown says why there is no figure. Joules is then 0.
	Unknown string
}

// A Meter measures one piece of hardware. It must be closed.
type Meter struct {
	release func()

	mu     sync.Mutex
	drawn  func() (joules float64, err error) // since the last call
	joules float64
	err    error
}

// GPU starts to measure the NVIDIA card with that UUID.
func GPU(uuid string) *Meter { return card(nvml.New(), uuid) }

// Processors starts to measure all of this host's sockets, and their memory.
func Processors() *Meter {
	const poll = 10 * time.Second // a counter takes minutes to wrap, and must be read before it does so twice
	return sockets(os.DirFS(powercap), poll)
}

func start(drawn func() (float64, error), release func()) *Meter {
	m := &Meter{drawn: drawn, release: release}
	m.Lap()
	return m
}

func broken(err error) *Meter { return &Meter{err: err, release: func() {}} }

// Lap returns the energy since the last lap, or else since the start.
// The counters move up to 100 ms late, so a lap should last a second or more.
func (m *Meter) Lap() (r Reading) {
	m.sample()
	m.mu.Lock()
	defer m.mu.Unlock()
	r.Joules, m.joules = m.joules, 0
	switch {
	case m.err != nil:
		return Reading{Unknown: m.err.Error()}
	case r.Joules == 0:
		return Reading{Unknown: "the energy counter did not move"}
	}
	return r
}

func (m *Meter) sample() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.err == nil {
		var joules float64
		joules, m.err = m.drawn()
		m.joules += joules
	}
}

// Close ends the measuring.
func (m *Meter) Close() { m.release() }
