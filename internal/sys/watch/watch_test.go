package watch

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/sys/tags"
)

// These tests run on the clock of synctest, where minutes take no time.
const timeout = 2 * time.Minute

// A job is a set of in-process ranks that abort on failure, as real ones do.
type job struct {
	size int
	work func(ctx context.Context, rank int, p *Heartbeat) // ctx ends with the job
	lost func(from, to int) bool                           // messages that never arrive, after the first minute
}

type lossy struct {
	comm.Comm
	job   job
	start time.Time
}

func (l lossy) Send(to, tag int, b []byte) comm.Request {
	if from, _ := l.Place(); l.job.lost != nil && time.Since(l.start) > time.Minute && l.job.lost(from, to) {
		tag = comm.MaxTag
	}
	return l.Comm.Send(to, tag, b)
}

func (j job) run(t *testing.T) (failures []string) {
	synctest.Test(t, func(t *testing.T) {
		ranks, hosts := comm.Local(j.size), make([]string, j.size)
		for i := range hosts {
			hosts[i] = fmt.Sprint("node", i)
		}
		ctx, end := context.WithTimeout(t.Context(), 20*timeout)
		defer end()
		var mu sync.Mutex
		var all sync.WaitGroup
		start := time.Now()
		for rank, c := range ranks {
			all.Go(func() {
				p := new(Heartbeat)
				defer Start(lossy{c, j, start}, hosts, timeout, p, func(err error) {
					if took := time.Since(start); took < timeout || took > 2*timeout {
						t.Errorf("failed after %v", took)
					}
					mu.Lock()
					failures = append(failures, err.Error())
					mu.Unlock()
					time.Sleep(2 * time.Second) // as long as a launcher may take
					c.Abort(err)
					end()
				})()
				j.work(ctx, rank, p)
			})
		}
		all.Wait()
		if len(failures) == 0 {
			expectNothingPending(t, ranks)
		}
	})
	return failures
}

func expectNothingPending(t *testing.T, ranks []comm.Comm) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for rank, c := range ranks {
		if m, err := c.Recv(comm.Any, tags.Watchdog, nil).Wait(ended); err == nil {
			t.Errorf("rank %d left a message for rank %d", m.From, rank)
		}
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

func compute(ctx context.Context, p *Heartbeat, steps int, each time.Duration) {
	p.Enter("forward")
	for i := 0; i < steps && ctx.Err() == nil; i++ {
		sleep(ctx, each)
		p.Advance(1, 100)
	}
}

func expectOne(t *testing.T, failures []string, words ...string) {
	t.Helper()
	if len(failures) != 1 || slices.ContainsFunc(append(words, "compute.timeout"), func(w string) bool { return !strings.Contains(failures[0], w) }) {
		t.Errorf("want one failure with %q, got %q", words, failures)
	}
}

func TestHealthyJobNeverFails(t *testing.T) {
	for _, size := range []int{1, 2, 9} {
		failures := job{size: size, work: func(ctx context.Context, rank int, p *Heartbeat) {
			switch {
			case rank == size-1:
				compute(ctx, p, 6, timeout*95/100)
			case rank%2 == 1: // the others finish at once
				p.Waiting(comm.Any)
				sleep(ctx, 5*timeout)
				p.Resumed()
				sleep(ctx, timeout/2)
			}
		}}.run(t)
		if len(failures) > 0 {
			t.Errorf("%d ranks: %q", size, failures)
		}
	}
}

func TestBlockedReadIsNamed(t *testing.T) {
	for _, c := range []struct{ size, blocked int }{{1, 0}, {9, 0}, {9, 2}, {9, 8}} {
		failures := job{size: c.size, work: func(ctx context.Context, rank int, p *Heartbeat) {
			compute(ctx, p, 3, time.Second)
			if rank == c.blocked {
				p.Enter("reading shot 7")
			} else {
				p.Waiting(c.blocked)
			}
			<-ctx.Done()
		}}.run(t)
		expectOne(t, failures, fmt.Sprintf("rank %d on host node%[1]d made no progress", c.blocked), "reading shot 7", "3 steps and 300 bytes")
	}
}

func TestManyBlockedRanksGiveOneMessage(t *testing.T) {
	failures := job{size: 9, work: func(ctx context.Context, _ int, _ *Heartbeat) { <-ctx.Done() }}.run(t)
	expectOne(t, failures, "made no progress", "start-up")
}

func TestCutLinkGivesOneMessage(t *testing.T) {
	for _, size := range []int{2, 9} {
		failures := job{
			size: size,
			work: func(ctx context.Context, _ int, p *Heartbeat) { compute(ctx, p, 100, time.Minute) },
			lost: func(from, to int) bool { return from%2 != to%2 },
		}.run(t)
		expectOne(t, failures, "has been silent", "forward")
	}
}

func TestSilentRankIsNamed(t *testing.T) {
	for silent := range 7 {
		failures := job{
			size: 7,
			work: func(ctx context.Context, _ int, p *Heartbeat) { compute(ctx, p, 100, time.Minute) },
			lost: func(from, _ int) bool { return from == silent },
		}.run(t)
		expectOne(t, failures, fmt.Sprintf("rank %d on host node%[1]d has been silent", silent), "forward")
	}
}

func TestRanksWaitingForEachOtherAreNamed(t *testing.T) {
	failures := job{size: 6, work: func(ctx context.Context, rank int, p *Heartbeat) {
		p.Enter("backward")
		p.Waiting([]int{comm.Any, comm.Any, comm.Any, comm.Any, 5, 4}[rank])
		<-ctx.Done()
	}}.run(t)
	expectOne(t, failures, "rank 4 on host node4 is waiting for rank 5 on host node5", "backward")
}

func TestNilHeartbeatIsOnlyWatchedForSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var p *Heartbeat
		defer Start(comm.Local(1)[0], nil, timeout, p, func(err error) { t.Error(err) })()
		p.Waiting(0)
		p.Resumed()
		compute(t.Context(), p, 1, 3*timeout)
	})
}

func TestGuard(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		failures := make(chan string, 2)
		for phase, takes := range map[string]time.Duration{"quick": timeout * 9 / 10, "starting MPI": timeout * 11 / 10} {
			done := Guard(timeout, phase, func(err error) { failures <- err.Error() })
			time.Sleep(takes)
			done()
		}
		time.Sleep(2 * timeout)
		var got []string
		for len(failures) > 0 {
			got = append(got, <-failures)
		}
		expectOne(t, got, "rank 0 on host", "starting MPI")
	})
}
