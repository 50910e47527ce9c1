package cpu

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// spins is how often an idle worker looks for work before it sleeps: long enough
// to span the gap between two steps, since waking takes as long as a small step.
const spins = 1 << 17

// A team is persistent workers that share numbered tasks with their caller.
// Each starts on the same range in every round, so its cells stay in its own
// cache and NUMA node, and then helps with the other ranges.
type team struct {
	do      func(member, task int)
	members []member
	size    int          // members that have a range in this round
	open    atomic.Int64 // the round in progress; 0 between rounds, -1 once closed
	inside  atomic.Int32 // workers that may be looking at this round
	rounds  int64
	stopped sync.WaitGroup
}

type member struct {
	next atomic.Int64
	end  int64
	wake chan struct{}
	_    [104]byte // keeps the counters on separate cache lines
}

func newTeam(size int, do func(member, task int)) *team {
	t := &team{do: do, members: make([]member, size)}
	for i := 1; i < size; i++ {
		t.members[i].wake = make(chan struct{}, 1)
		t.stopped.Go(func() { t.serve(i) })
	}
	return t
}

// run does tasks 0 to n-1 on the first size members. It never waits for a worker
// that has not begun, so a busy machine slows it no more than it must.
func (t *team) run(n, size int) {
	t.size = size
	for i := range size {
		t.members[i].next.Store(int64(n * i / size))
		t.members[i].end = int64(n * (i + 1) / size)
	}
	if size > 1 {
		t.rounds++
		t.announce(t.rounds, size)
	}
	t.work(0)
	t.open.Store(0)
	for i := 1; t.inside.Load() > 0; i++ {
		if i%spins == 0 {
			runtime.Gosched()
		}
	}
}

func (t *team) announce(round int64, size int) {
	t.open.Store(round)
	for i := 1; i < size; i++ {
		select {
		case t.members[i].wake <- struct{}{}:
		default:
		}
	}
}

func (t *team) work(me int) {
	for i := range t.size {
		m := &t.members[(me+i)%t.size]
		for task := m.next.Add(1) - 1; task < m.end; task = m.next.Add(1) - 1 {
			t.do(me, int(task))
		}
	}
}

func (t *team) serve(me int) {
	for done, idle := int64(0), 0; ; idle++ {
		switch round := t.open.Load(); {
		case round < 0:
			return
		case round > done:
			t.inside.Add(1)
			if t.open.Load() == round && me < t.size {
				t.work(me)
			}
			t.inside.Add(-1)
			done, idle = round, 0
		case idle > spins:
			<-t.members[me].wake
			idle = 0
		}
	}
}

func (t *team) close() {
	t.announce(-1, len(t.members))
	t.stopped.Wait()
}
