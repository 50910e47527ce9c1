package watch

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"time"

	"rtm.example/rtm/comm"
)

// tickInterval returns the time between two reports on a link.
func tickInterval(timeout time.Duration) time.Duration {
	return min(max(timeout/10, time.Millisecond), 5*time.Second)
}

// gracePeriod returns how long after the timeout a rank waits before it fails by itself, so that a
// rank nearer the root of the tree can end the job first. It is zero on rank 0.
func gracePeriod(rank int, timeout time.Duration) time.Duration {
	// Open MPI can take four seconds to kill its ranks on other hosts.
	const abortTime = 6 * time.Second
	return time.Duration(bits.Len(uint(rank))) * (abortTime + 2*tickInterval(timeout))
}

// A stallTimer measures how long a counter of progress has stayed the same.
type stallTimer struct {
	progress int64
	stalled  time.Duration
}

// advance lets some time pass, and returns the length of the stall so far. The timer starts again
// if the counter has changed, or if no progress is expected.
func (s *stallTimer) advance(elapsed time.Duration, progress int64, expected bool) time.Duration {
	s.stalled += elapsed
	if !expected || progress != s.progress {
		*s = stallTimer{progress: progress}
	}
	return s.stalled
}

// onTick lets one tick pass, and looks for a stall, a silent neighbour and a deadlock. It records a
// fault for rank 0 to report, and returns an error only if this rank must report one by itself.
func (w *watchdog) onTick() error {
	current := w.currentReport()
	w.detectStall(current)
	if err := w.detectSilence(); err != nil {
		return err
	}
	if w.parent == nil {
		w.detectDeadlock(current)
	}
	return nil
}

// detectStall records a fault if this rank has neither made progress nor waited for the timeout.
func (w *watchdog) detectStall(current report) {
	s := current.Status
	expected := w.heartbeat != nil && !s.Waiting && !w.stopped
	if w.rankStall.advance(tickInterval(w.timeout), s.Progress, expected) >= w.timeout {
		w.fault = cmp.Or(w.fault, w.stallMessage(s))
	}
}

// detectSilence records a fault if a child has sent nothing for the timeout. If it is the parent
// that is silent, no fault can reach rank 0, so detectSilence returns it as an error.
func (w *watchdog) detectSilence() error {
	for _, l := range w.links {
		if l.openDirections == 0 {
			continue
		}
		l.silence += tickInterval(w.timeout)
		overdue := l.silence - w.timeout
		switch {
		case l != w.parent && overdue > 0:
			w.fault = cmp.Or(w.fault, w.silenceMessage(l.received.Status))
		case l == w.parent && overdue > gracePeriod(w.rank, w.timeout):
			return errors.New(w.silenceMessage(l.received.Status))
		}
	}
	return nil
}

// detectDeadlock records a fault if no rank has made progress for the timeout, and one is waiting.
// It runs on rank 0, whose report covers the whole job.
func (w *watchdog) detectDeadlock(current report) {
	// Reports climb one level of the tree in each tick. Waiting for that long lets the fault of one
	// stalled rank arrive first, which is the more useful message.
	tick := tickInterval(w.timeout)
	delay := time.Duration(bits.Len(uint(w.size))+3) * tick
	stalled := w.jobStall.advance(tick, current.Progress, w.heartbeat != nil)
	if stalled-w.timeout > delay && current.Waiter.Waiting {
		w.fault = cmp.Or(current.Fault, w.fault, w.deadlockMessage(current.Waiter))
	}
}

// describeRank names a rank and, if it is known, its host.
func (w *watchdog) describeRank(rank int) string {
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

func (w *watchdog) stallMessage(s status) string {
	return fmt.Sprintf("%s made no progress for %v (compute.timeout), %v. "+
		"Check that host's disks and devices, or raise compute.timeout",
		w.describeRank(s.Rank), w.timeout, s)
}

func (w *watchdog) silenceMessage(s status) string {
	return fmt.Sprintf("%s has been silent for %v (compute.timeout), last heard %v. "+
		"Check that its process is running and that %s can reach it",
		w.describeRank(s.Rank), w.timeout, s, w.describeRank(w.rank))
}

func (w *watchdog) deadlockMessage(s status) string {
	return fmt.Sprintf("no rank made progress for %v (compute.timeout): %s is waiting for %s, %v. "+
		"Check the network between the hosts, or raise compute.timeout",
		w.timeout, w.describeRank(s.Rank), w.describeRank(s.Peer), s)
}
