// Package counters measures where a rank's time goes. It is always on, so it allocates nothing in a time step.
package counters

import (
	"time"

	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/rtm/result"
)

// backlog is how many changes of phase may wait to be read. It is more than there
// are in the steps by which the host may lead the device, so reading one never blocks.
const backlog = 1024

// A Stopwatch divides a rank's time among the phases, on the device's clock: a phase
// ends when the device has done the work that was queued in it.
// It belongs to the goroutine that queues the stream's work.
type Stopwatch struct {
	// Trace, if not nil, is told of each phase as the host leaves it.
	// Waits for borders count there as the phase around them, since a trace records waits itself.
	Trace func(name string, began, ended time.Time)

	stream       device.Stream
	changes      [backlog]change // change n is in slot n mod backlog
	read, latest int             // the changes up to which time is in spent, and is marked
	spent        [result.Phases]time.Duration

	traced      result.Phase
	tracedSince time.Time
}

type change struct {
	at device.Stamp
	to result.Phase
}

// NewStopwatch starts a stopwatch, idle, for the work of a device's main stream.
func NewStopwatch(main device.Stream) *Stopwatch {
	s := &Stopwatch{stream: main, traced: result.Idle, tracedSince: time.Now()}
	for i := range s.changes {
		s.changes[i] = change{main.Stamp(), result.Idle}
	}
	main.Mark(s.changes[0].at)
	return s
}

// Enter begins a phase, and returns the one that it ends.
func (s *Stopwatch) Enter(p result.Phase) (was result.Phase) {
	if was = s.changes[s.latest%backlog].to; p != was {
		s.mark(p)
	}
	if p != result.Wait && p != s.traced {
		s.trace(p)
	}
	return was
}

// Lap waits for the device, and returns the time in each phase since the last lap.
func (s *Stopwatch) Lap() (spent [result.Phases]time.Duration) {
	s.mark(s.changes[s.latest%backlog].to)
	s.trace(s.traced)
	for s.read < s.latest {
		s.readOldest()
	}
	spent, s.spent = s.spent, spent
	return spent
}

func (s *Stopwatch) mark(p result.Phase) {
	if s.latest++; s.latest-s.read == backlog {
		s.readOldest()
	}
	c := &s.changes[s.latest%backlog]
	c.to = p
	s.stream.Mark(c.at)
}

func (s *Stopwatch) readOldest() {
	from, to := s.changes[s.read%backlog], s.changes[(s.read+1)%backlog]
	s.spent[from.to] += to.at.Since(from.at)
	s.read++
}

func (s *Stopwatch) trace(p result.Phase) {
	if s.Trace != nil {
		now := time.Now()
		s.Trace(s.traced.String(), s.tracedSince, now)
		s.tracedSince = now
	}
	s.traced = p
}
