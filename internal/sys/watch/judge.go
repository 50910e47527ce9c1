package watch

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"time"

	"rtm.example/rtm/comm"
)

// tick is the time between heartbeats.
func tick(timeout time.Duration) time.Duration {
	return min(max(timeout/10, time.Millisecond), 5*time.Second)
}

// grace is how long past the timeout a rank holds its own report back, so that
// one nearer the root can end the job first. It is zero on rank 0.
func grace(rank int, timeout time.Duration) time.Duration {
	const ending = 6 * time.Second // Open MPI can take four seconds to kill its ranks on other hosts
	return time.Duration(bits.Len(uint(rank))) * (ending + 2*tick(timeout))
}

// A stillness is how long a count has stayed the same.
type stillness struct {
	count int64
	time  time.Duration
}

func (s *stillness) observe(count int64, excused bool, elapsed time.Duration) time.Duration {
	s.time += elapsed
	if excused || count != s.count {
		*s = stillness{count: count}
	}
	return s.time
}

// judge lets one tick pass. It records any fault for rank 0 to report, and
// returns an error only if this rank must report for itself.
func (w *watcher) judge() error {
	b, dt := w.beat(), tick(w.timeout)
	unwatched := w.pulse == nil
	if w.own.observe(b.Status.Signs, b.Status.Waiting || w.stopped || unwatched, dt) >= w.timeout {
		w.fault = cmp.Or(w.fault, w.stalled(b.Status))
	}
	for _, l := range w.links {
		if l.open == 0 {
			continue
		}
		l.silent += dt
		switch late := l.silent - w.timeout; {
		case l != w.parent && late > 0:
			w.fault = cmp.Or(w.fault, w.silent(l.heard.Status))
		case l == w.parent && late > grace(w.rank, w.timeout):
			return errors.New(w.silent(l.heard.Status))
		}
	}
	// Counts climb one level per tick, and a fault that names its culprit should come first.
	lag := time.Duration(bits.Len(uint(w.size))+3) * dt
	if w.parent == nil && w.all.observe(b.Signs, unwatched, dt)-w.timeout > lag && b.Waiter.Waiting {
		w.fault = cmp.Or(b.Fault, w.fault, w.deadlocked(b.Waiter))
	}
	return nil
}

func (w *watcher) name(rank int) string {
	switch {
	case rank == comm.Any:
		return "any rank"
	case rank >= 0 && rank < len(w.hosts):
		return fmt.Sprintf("rank %d on host %s", rank, w.hosts[rank])
	}
	return fmt.Sprintf("rank %d", rank)
}

func (s status) String() string {
	return fmt.Sprintf("in phase %q after %d steps and %d bytes", s.Phase, s.Steps, s.Bytes)
}

func (w *watcher) stalled(s status) string {
	return fmt.Sprintf("%s made no progress for %v (compute.timeout), %v. Check that host's disks and devices, or raise compute.timeout",
		w.name(s.Rank), w.timeout, s)
}

func (w *watcher) silent(s status) string {
	return fmt.Sprintf("%s has been silent for %v (compute.timeout), last heard %v. Check that its process is running and that %s can reach it",
		w.name(s.Rank), w.timeout, s, w.name(w.rank))
}

func (w *watcher) deadlocked(s status) string {
	return fmt.Sprintf("no rank made progress for %v (compute.timeout): %s is waiting for %s, %v. Check the network between the hosts, or raise compute.timeout",
		w.timeout, w.name(s.Rank), w.name(s.Peer), s)
}
