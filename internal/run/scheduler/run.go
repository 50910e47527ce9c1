package scheduler

import (
	"cmp"
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/perf/trace"
	"rtm.example/rtm/internal/run/queue"
)

// A member is one rank's part in a job.
type member struct {
	Job
	seat
	rank   int
	group  comm.Comm
	leads  bool
	chief  *chief        // on rank 0 only
	writer *stack.Writer // nil with no Dir
	pulse  *pulse
	ledger *watched[ledger]
	calls  *watched[calls]

	running context.Context // ends when this rank is to run no more shots
	halt    context.CancelFunc
}

// Run runs the job. Every rank must call it. It returns once the last save is
// committed and Do has returned.
//
// An error that is a *[Fault] is the same on every rank, and comes with a true Outcome.
// Any other means that ctx ended or communication failed: the caller must abort the world.
func Run(ctx context.Context, job Job) (Outcome, error) {
	m := &member{Job: job, pulse: newPulse(job.Pulse), ledger: newWatched[ledger](), calls: newWatched[calls]()}
	if m.rank, _ = job.World.Place(); m.rank == 0 {
		m.chief = newChief(m)
	}
	m.pulse.waitFor(0)
	defer m.pulse.resume()
	if err := m.join(ctx); err != nil {
		return Outcome{}, err
	}
	if err := m.run(ctx); err != nil {
		return Outcome{}, err
	}
	return m.conclude(ctx)
}

func (m *member) run(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	g, ctx := errgroup.WithContext(ctx)
	m.running, m.halt = context.WithCancel(ctx)
	defer m.halt()
	q := queue.Queue{World: m.World, Groups: m.Groups, Shots: m.Shots}
	if m.chief != nil {
		g.Go(func() error { return m.chief.serve(trace.Aside(ctx, "chief"), q) })
	}
	if m.leads {
		g.Go(func() error { return q.Relay(trace.Aside(ctx, "foreman"), m.Group) })
	}
	g.Go(func() error { return m.hearCalls(trace.Aside(ctx, "calls in")) })
	g.Go(func() error { return m.passCalls(trace.Aside(ctx, "calls out")) })
	g.Go(func() error { return m.save(trace.Aside(ctx, "saver")) })
	g.Go(func() error {
		select {
		case <-m.Stop:
			m.callHalt()
		case <-m.running.Done():
		}
		return nil
	})
	err := m.work(ctx, q.Client(m.Group))
	if err != nil {
		cancel(err)
	}
	m.pulse.waitFor(0)
	return cmp.Or(err, g.Wait())
}

// An ending is what the ranks agree on last.
type ending struct {
	Outcome Outcome
	Fault   *Fault
}

func (m *member) conclude(ctx context.Context) (Outcome, error) {
	mine := ending{Fault: m.ledger.get().fault}
	if m.chief != nil {
		mine.Outcome = m.chief.outcome()
	}
	e, err := comm.AllReduce(ctx, m.World, tagFrame, mine, func(a, b ending) ending {
		return ending{a.Outcome, cmp.Or(a.Fault, b.Fault)}
	})
	if err == nil && e.Fault != nil {
		e.Outcome.Stopped = false
		return e.Outcome, e.Fault
	}
	return e.Outcome, err
}

// fail records an error that ends the job.
func (m *member) fail(err error) {
	f := &Fault{Rank: m.rank, Text: err.Error()}
	if _, size := m.World.Place(); size > 1 {
		f.Text = fmt.Sprintf("rank %d on %s: %v", m.rank, m.Hosts[m.rank], err)
	}
	m.ledger.change(func(l *ledger) { l.fault = cmp.Or(l.fault, f) })
	m.callHalt()
}

// halted reports whether this rank is to run no more shots.
func (m *member) halted() bool {
	select {
	case <-m.Stop:
		m.callHalt()
	default:
	}
	return m.running.Err() != nil
}
