package counters

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A StorageTimer tells waiting for storage from computing, in code that does both, such as reading
// and resampling a model. The wait is the elapsed time, less the time for which the process's
// threads ran or were queued for a core. Threads that run at once are counted as if they took
// turns, so it is a lower bound. The zero value is ready for use by one goroutine.
type StorageTimer struct {
	// clocks is the system's, unless a test has set it.
	clocks processClocks
	// queued is the latest reading of that clock, and queuedAt is when it was taken.
	queued   time.Duration
	queuedAt time.Time
}

// A reading of the time spent queued opens a file for each thread. So one is kept for this long,
// and none is taken for a wait that is shorter than minStorageWait, which is not counted.
const (
	maxReadingAge  = 20 * time.Millisecond
	minStorageWait = time.Millisecond
)

// Time begins a stretch of code that may compute, but waits for nothing other than files. When done
// is called, the seconds for which it waited are added to *seconds.
func (t *StorageTimer) Time(seconds *float32) (done func()) {
	if t.clocks == nil {
		t.clocks = linuxClocks{}
	}
	if t.clocks.now().Sub(t.queuedAt) > maxReadingAge {
		t.queuedSinceLastReading()
	}
	began, ran := t.clocks.now(), t.clocks.running()
	return func() {
		notRunning := t.clocks.now().Sub(began) - (t.clocks.running() - ran)
		if notRunning >= minStorageWait {
			*seconds += float32(max(notRunning-t.queuedSinceLastReading(), 0).Seconds())
		}
	}
}

func (t *StorageTimer) queuedSinceLastReading() time.Duration {
	earlier := t.queued
	t.queued, t.queuedAt = t.clocks.queued(), t.clocks.now()
	return max(t.queued-earlier, 0) // The sum falls when a thread ends.
}

// Busy returns the time for which the process's threads have run or been queued for a core.
func Busy() time.Duration { return linuxClocks{}.running() + linuxClocks{}.queued() }

// processClocks gives the time of day, and two times that are summed over the process's threads.
type processClocks interface {
	now() time.Time
	// running is the time on a core, and queued is the time spent ready to run but without one.
	running() time.Duration
	queued() time.Duration
}

type linuxClocks struct{}

func (linuxClocks) now() time.Time { return time.Now() }

func (linuxClocks) running() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &t) // This clock always exists.
	return time.Duration(t.Nano())
}

// queued sums the second field of each thread's schedstat. It is 0 if the kernel keeps none.
func (linuxClocks) queued() (sum time.Duration) {
	const dir = "/proc/self/task"
	threads, _ := os.ReadDir(dir)
	for _, thread := range threads {
		text, _ := os.ReadFile(filepath.Join(dir, thread.Name(), "schedstat"))
		if fields := strings.Fields(string(text)); len(fields) > 1 {
			nanoseconds, _ := strconv.ParseInt(fields[1], 10, 64)
			sum += time.Duration(nanoseconds)
		}
	}
	return sum
}
