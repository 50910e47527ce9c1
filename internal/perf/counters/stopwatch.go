// Package counters measures where a rank's time and energy go, for the run report.
// The counters are always on, so they allocate nothing in a time step.
package counters

import (
	"time"

	"rtm.example/rtm/rtm/result"
)

// A Clock tells when a device does the work that has been queued for it. A GPU runs behind the
// host, so the host's own clock would charge the time to the wrong phase.
type Clock interface {
	// NewStamp returns a stamp that can be marked any number of times.
	NewStamp() Stamp
}

// A Stamp is an instant on a [Clock]. Its methods must not allocate.
type Stamp interface {
	// Mark sets the stamp to the instant at which the work queued so far will be done.
	// It does not wait for that.
	Mark()
	// Since waits for the stamp's instant, and returns the time from a stamp marked before it.
	Since(earlier Stamp) time.Duration
}

// backlog is how many changes of phase may wait to be read. It is more than there are in the
// steps by which the host may lead the device, so reading the oldest never blocks.
const backlog = 1024

// A Stopwatch divides a rank's time among the phases, on the device's clock: a phase ends when
// the device has done the work that was queued in it. Only the goroutine that queues the work
// may use the stopwatch.
type Stopwatch struct {
	// Trace, if not nil, is told of each phase as the host leaves it. A wait for borders counts
	// there as the phase around it, since a trace records the waits itself.
	Trace func(name string, began, ended time.Time)

	// changes is a ring buffer that holds change number n in slot n mod backlog.
	changes [backlog]phaseChange
	// latest is the number of the last change. The time up to change number read is in spent.
	read, latest int
	spent        [result.Phases]time.Duration

	// traced is the phase that Trace will be told of next, and tracedSince is when it began.
	traced      result.Phase
	tracedSince time.Time
}

type phaseChange struct {
	at Stamp
	to result.Phase
}

// NewStopwatch starts a stopwatch in the idle phase.
func NewStopwatch(clock Clock) *Stopwatch {
	s := &Stopwatch{traced: result.Idle, tracedSince: time.Now()}
	for i := range s.changes {
		s.changes[i] = phaseChange{clock.NewStamp(), result.Idle}
	}
	s.changes[0].at.Mark()
	return s
}

// Enter begins a phase, and returns the one that it ends.
func (s *Stopwatch) Enter(p result.Phase) (was result.Phase) {
	was = s.current()
	if p != was {
		s.mark(p)
	}
	if p != result.Wait && p != s.traced {
		s.trace(p)
	}
	return was
}

// Lap waits for the device, and returns the time spent in each phase since the last lap.
func (s *Stopwatch) Lap() [result.Phases]time.Duration {
	s.mark(s.current())
	s.trace(s.traced)
	for s.read < s.latest {
		s.readOldest()
	}
	spent := s.spent
	clear(s.spent[:])
	return spent
}

func (s *Stopwatch) current() result.Phase { return s.changes[s.latest%backlog].to }

// mark records a change to phase p, after the work queued so far.
func (s *Stopwatch) mark(p result.Phase) {
	s.latest++
	if s.latest-s.read == backlog {
		s.readOldest()
	}
	change := &s.changes[s.latest%backlog]
	change.to = p
	change.at.Mark()
}

// readOldest adds the time between the two oldest changes to its phase, which frees one slot.
func (s *Stopwatch) readOldest() {
	from, to := s.changes[s.read%backlog], s.changes[(s.read+1)%backlog]
	s.spent[from.to] += to.at.Since(from.at)
	s.read++
}

// trace reports the phase that the host is leaving, and notes that it enters p.
func (s *Stopwatch) trace(p result.Phase) {
	if s.Trace != nil {
		now := time.Now()
		s.Trace(s.traced.String(), s.tracedSince, now)
		s.tracedSince = now
	}
	s.traced = p
}
