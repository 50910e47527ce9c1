package engine

import "sync"

// A meter estimates how much of a run is done, on rank 0. It takes the other
// groups to be as far into their shots as its own is. The zero meter shows nothing.
type meter struct {
	show          func(done, total int, fraction float64)
	shots, groups int

	mu                sync.Mutex
	done              int
	firstStep, steps  int // of this rank's shot
	partial, fraction float64
}

func (m *meter) begin(step, steps int) {
	m.update(func() { m.firstStep, m.steps, m.partial = step, steps, 0 })
}

func (m *meter) stepped(step int) {
	m.update(func() { m.partial = min(float64(step-m.firstStep)/float64(m.steps), 0.99) })
}

func (m *meter) finished(shots int) {
	m.update(func() {
		if shots > m.done {
			m.done, m.partial = shots, 0
		}
	})
}

func (m *meter) update(change func()) {
	if m.show == nil || m.shots == 0 {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
	waiting := m.shots - m.done
	running := m.partial * float64(min(m.groups, waiting))
	if m.groups > 1 && waiting > m.groups {
		running = float64(m.groups) / 2 * min(2*m.partial, 1) // the groups have drifted apart
	}
	m.fraction = max(m.fraction, (float64(m.done)+running)/float64(m.shots))
	m.show(m.done, m.shots, m.fraction)
}
