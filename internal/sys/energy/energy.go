// Package energy measures the energy that a GPU or a host's processors use, from their own
// counters. A counter covers every user of the hardware, so only one of the ranks that share the
// hardware should read it.
package energy

import "sync"

// A Reading is the energy that was used over some time.
type Reading struct {
	Joules float64
	// Unknown says why there is no figure, and is otherwise "". Joules is then 0.
	Unknown string
}

// A Meter measures one piece of hardware. It must be closed.
type Meter struct {
	release func()

	mu sync.Mutex
	// readIncrease returns the energy that was used since its previous call.
	readIncrease func() (joules float64, err error)
	// joules is the energy of the current lap so far.
	joules float64
	// err is the first failure, after which the meter reads no more.
	err error
}

// newMeter starts the first lap. Closing the meter calls release.
func newMeter(readIncrease func() (float64, error), release func()) *Meter {
	m := &Meter{readIncrease: readIncrease, release: release}
	m.Lap()
	return m
}

// failedMeter returns a meter whose every reading is unknown because of err.
func failedMeter(err error) *Meter { return &Meter{err: err, release: func() {}} }

// Lap returns the energy that was used since the previous call, or since the meter was started.
// The counters are updated up to 100 ms late, so a lap should last a second or more.
func (m *Meter) Lap() Reading {
	m.sample()
	m.mu.Lock()
	defer m.mu.Unlock()
	joules := m.joules
	m.joules = 0
	switch {
	case m.err != nil:
		return Reading{Unknown: m.err.Error()}
	case joules == 0:
		return Reading{Unknown: "the energy counter did not move"}
	}
	return Reading{Joules: joules}
}

// sample reads the counter, and adds its increase to the current lap.
func (m *Meter) sample() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.err != nil {
		return
	}
	joules, err := m.readIncrease()
	m.joules += joules
	m.err = err
}

// Close stops the meter.
func (m *Meter) Close() { m.release() }
