package scheduler

import (
	"context"
	"slices"
	"time"

	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/run/queue"
)

// A chief is rank 0's further part in a job: it serves the queue, and orders and commits the saves.
type chief struct {
	*member
	progress *watched[Progress]

	// These belong to the saver's goroutine.
	tally  Outcome
	barred bool
	since  time.Time // the last save's end, or the start of the one under way
}

func newChief(m *member) *chief {
	return &chief{member: m, progress: newWatched[Progress](), since: time.Now()}
}

func (c *chief) serve(ctx context.Context, q queue.Queue) error {
	done := 0
	err := q.Serve(ctx, func(reports []queue.Report) {
		c.announce(func(p *Progress) {
			for _, r := range reports {
				if r.Failed {
					p.Failed = append(p.Failed, Failure{r.Shot, r.Reason})
				} else {
					done++
				}
			}
			p.Done = max(p.Done, done)
		})
	})
	c.calls.change(func(all *calls) { all.idle = true })
	return err
}

func (c *chief) announce(update func(*Progress)) {
	c.progress.change(func(p *Progress) {
		if update(p); c.Progress != nil {
			c.Progress(*p)
		}
	})
}

// order waits until there is cause for the save with that number.
func (c *chief) order(ctx context.Context, number int) (order, error) {
	final := func(all calls) bool { return all.Halt || all.idle || c.barred }
	urgent := func(all calls) bool { return final(all) || all.Urgent > number }
	interval, cancel := context.WithDeadline(ctx, c.since.Add(c.SaveEvery))
	defer cancel()
	_, _ = c.calls.await(interval, urgent) // ends either way
	all, err := c.calls.await(ctx, func(all calls) bool { return urgent(all) || all.Due > number })
	c.since = time.Now()
	o := order{Final: final(all), Barred: c.barred, Batch: stack.NewName()}
	if c.Dir != "" {
		o.Vacate = c.Work.Manifest().BatchesToCompact()
	}
	return o, err
}

// commit ends a save, with the merged receipts of all ranks.
func (c *chief) commit(r receipt) {
	c.tally.Failed = append(c.tally.Failed, r.Entry.Failed...)
	switch {
	case r.Broken:
		c.barred = true
	case c.Dir == "":
		c.tally.Done += len(r.Entry.Shots)
	case len(r.Entry.Shots) > 0:
		c.store(r)
	}
	c.since = time.Now()
}

func (c *chief) store(r receipt) {
	done := c.pulse.useDisk()
	err := c.Work.Commit(r.Entry.Shots, r.Packs)
	done()
	if err != nil {
		c.barred = true
		c.fail(err)
		return
	}
	c.tally.Done += len(r.Entry.Shots)
	c.tally.Saves++
	c.tally.SaveSeconds += time.Since(c.since).Seconds()
	c.announce(func(p *Progress) {
		p.Done, p.Saved, p.Saves = max(p.Done, c.tally.Done), c.tally.Done, c.tally.Saves
	})
}

func (c *chief) outcome() Outcome {
	o := c.tally
	slices.SortFunc(o.Failed, func(a, b Failure) int { return a.Shot - b.Shot })
	o.Stopped = o.Done+len(o.Failed) < len(c.Shots)
	return o
}
