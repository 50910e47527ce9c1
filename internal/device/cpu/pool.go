package cpu

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// spinsBeforeSleep is how often an idle worker looks for work before it sleeps. That spans the gap
// between two time steps, because waking a thread takes as long as a small step.
const spinsBeforeSleep = 1 << 17

// These are the values of pool.round when no round is in progress.
const (
	betweenRounds = 0
	poolClosed    = -1
)

// A pool is a set of persistent worker threads that run numbered tasks, in rounds, with work
// stealing. Worker 0 is the caller of run. A worker starts on the same range of tasks in every
// round, so its cells stay in its own cache and NUMA node, and then it helps with the other ranges.
type pool struct {
	do      func(worker, task int)
	workers []worker
	// size is the number of workers that take part in this round.
	size int
	// round is the number of the round in progress, counted from 1.
	round atomic.Int64
	// busy counts the workers, other than the caller, that may be looking at this round's tasks.
	busy atomic.Int32
	// started is the number of rounds that have been announced.
	started int64
	stopped sync.WaitGroup
}

// A worker holds what is left of one thread's range of tasks: those from next up to end.
type worker struct {
	next atomic.Int64
	end  int64
	wake chan struct{}
	_    [104]byte // This keeps the workers' counters on separate cache lines.
}

func newPool(size int, do func(worker, task int)) *pool {
	p := &pool{do: do, workers: make([]worker, size)}
	for i := 1; i < size; i++ {
		p.workers[i].wake = make(chan struct{}, 1)
		p.stopped.Go(func() { p.workerLoop(i) })
	}
	return p
}

// run does tasks 0 to n − 1 on the first size workers. It never waits for a worker that has not
// begun, so a busy machine slows it no more than it must.
func (p *pool) run(n, size int) {
	p.size = size
	for i := range size {
		p.workers[i].next.Store(int64(n * i / size))
		p.workers[i].end = int64(n * (i + 1) / size)
	}
	if size > 1 {
		p.started++
		p.announce(p.started, size)
	}
	p.doTasks(0)
	p.round.Store(betweenRounds)
	for i := 1; p.busy.Load() > 0; i++ {
		if i%spinsBeforeSleep == 0 {
			runtime.Gosched()
		}
	}
}

// announce publishes a round, and wakes those of the first size workers that sleep.
func (p *pool) announce(round int64, size int) {
	p.round.Store(round)
	for i := 1; i < size; i++ {
		select {
		case p.workers[i].wake <- struct{}{}:
		default:
		}
	}
}

// doTasks does a worker's own tasks, and then what is left of the others'.
func (p *pool) doTasks(self int) {
	for i := range p.size {
		owner := &p.workers[(self+i)%p.size]
		for task := owner.next.Add(1) - 1; task < owner.end; task = owner.next.Add(1) - 1 {
			p.do(self, int(task))
		}
	}
}

// workerLoop joins each round, until the pool is closed.
func (p *pool) workerLoop(self int) {
	var lastRound int64
	for spins := 0; ; spins++ {
		round := p.round.Load()
		switch {
		case round == poolClosed:
			return
		case round > lastRound:
			p.busy.Add(1)
			// The round may have ended before run could see that this worker is busy.
			if p.round.Load() == round && self < p.size {
				p.doTasks(self)
			}
			p.busy.Add(-1)
			lastRound = round
			spins = 0
		case spins > spinsBeforeSleep:
			<-p.workers[self].wake
			spins = 0
		}
	}
}

func (p *pool) close() {
	p.announce(poolClosed, len(p.workers))
	p.stopped.Wait()
}
