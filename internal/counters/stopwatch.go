// Package counters measures where a rank's time goes. It is always on, so it allocates nothing in a time step.
package counters

import (
	"time"

	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/rtm/result"
)

// A Stopwatch divides a rank's time among the phases. It belongs to the goroutine that queues the stream's work.
type Stopwatch struct {
	// Trace, if not nil, is told of each phase as the host enters it.
	Trace func(result.Phase)

	phase  result.Phase
	origin time.Time
	last   time.Duration // when the phase began, from the origin
	spent  [result.Phases]time.Duration
}

// NewStopwatch starts a stopwatch, idle, for the work of a device's main stream.
func NewStopwatch(main device.Stream, async bool) *Stopwatch {
	return &Stopwatch{phase: result.Idle, origin: time.Now()}
}

// Enter begins a phase, and returns the one that it ends.
func (s *Stopwatch) Enter(p result.Phase) (was result.Phase) {
	now := time.Since(s.origin)
	s.spent[s.phase] += now - s.last
	was, s.phase, s.last = s.phase, p, now
	return was
}
