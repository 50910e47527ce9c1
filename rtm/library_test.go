package rtm_test

import (
	"bytes"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"testing"

	"rtm.example/rtm/internal/sys/host"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/rtm"
)

func TestMemoryThatTheProcessNoLongerHoldsDoesNotCountAgainstARun(t *testing.T) {
	j := rtmtest.New(t, 2, centreShot())
	debug.FreeOSMemory()
	const headroom = 150 << 20
	limit := fmt.Sprintf(`compute.memory="%dMiB"`, (host.ResidentMemory()+headroom)>>20)
	// This stands for an earlier and larger run, whose memory is now garbage.
	runtime.KeepAlive(bytes.Repeat([]byte{1}, 2*headroom))
	for range 2 {
		_, err := j.Try(1, limit)
		rtmtest.Must(t, err)
	}
}

func TestOverlappingRunsRestoreTheRuntimeInWhateverOrderTheyEnd(t *testing.T) {
	procs, limit := runtime.GOMAXPROCS(0), debug.SetMemoryLimit(-1)
	// start begins a run, and returns once it is under way. It goes on when finish is called.
	start := func(threads int) (finish func()) {
		c := rtmtest.New(t, 2, centreShot()).Config(fmt.Sprint("compute.threads=", threads))
		running, release, done := make(chan struct{}), make(chan struct{}), make(chan error, 1)
		pause := sync.OnceFunc(func() {
			close(running)
			<-release
		})
		go func() {
			_, err := rtm.Migrate(t.Context(), c, rtm.Options{Progress: func(int, int, float64) { pause() }})
			done <- err
		}()
		select {
		case <-running:
		case err := <-done:
			t.Fatalf("the run ended without progress: %v", err)
		}
		return func() {
			close(release)
			rtmtest.Must(t, <-done)
		}
	}
	finishFirst, finishSecond := start(1), start(2)
	finishFirst()
	if debug.SetMemoryLimit(-1) == limit {
		t.Error("the first run took away the memory limit of the second")
	}
	finishSecond()
	if n, bytes := runtime.GOMAXPROCS(0), debug.SetMemoryLimit(-1); n != procs || bytes != limit {
		t.Errorf("GOMAXPROCS went from %d to %d, and the memory limit from %d to %d", procs, n, limit, bytes)
	}
}
