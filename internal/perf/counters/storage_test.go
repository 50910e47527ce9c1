package counters

import (
	"testing"
	"time"
)

// setClocks are clocks that a test moves by hand. readings counts the calls of queued.
type setClocks struct {
	elapsed, ran, inQueue time.Duration
	readings              int
}

func (c *setClocks) now() time.Time         { return time.Unix(1e9, 0).Add(c.elapsed) }
func (c *setClocks) running() time.Duration { return c.ran }
func (c *setClocks) queued() time.Duration  { c.readings++; return c.inQueue }

func (c *setClocks) advance(elapsed, ran, inQueue time.Duration) {
	c.elapsed, c.ran, c.inQueue = c.elapsed+elapsed, c.ran+ran, c.inQueue+inQueue
}

func TestOnlyBlockedTimeIsAWaitForStorage(t *testing.T) {
	for name, c := range map[string]struct {
		ran, inQueue time.Duration
		want         float32
	}{
		"a slow disk":                 {1, 0, 9},
		"computing":                   {10, 0, 0},
		"computing on four threads":   {40, 0, 0},
		"computing on a shared core":  {3, 7, 0},
		"a slow disk and a busy host": {1, 2, 7},
	} {
		clocks := new(setClocks)
		timer := StorageTimer{clocks: clocks}
		var seconds float32
		for range 2 {
			clocks.advance(time.Hour, time.Minute, time.Minute) // This is propagation, which is not timed.
			done := timer.Time(&seconds)
			clocks.advance(10*time.Second, c.ran*time.Second, c.inQueue*time.Second)
			done()
		}
		if seconds != 2*c.want {
			t.Errorf("%s: two stretches of 10 s waited %g s, want %g", name, seconds, 2*c.want)
		}
	}
}

func TestManyShortReadsOpenFewFiles(t *testing.T) {
	clocks := new(setClocks)
	timer := StorageTimer{clocks: clocks}
	for range 1000 {
		done := timer.Time(new(float32))
		clocks.advance(10*time.Microsecond, 9*time.Microsecond, 0)
		done()
	}
	if clocks.readings != 1 {
		t.Errorf("the threads' files were read %d times", clocks.readings)
	}
}
