package scheduler

import (
	"cmp"
	"context"
	"slices"
	"time"

	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/run/queue"
)

// A coordinator does rank 0's extra work in a pass: it serves the shot queue, and starts and
// commits the saves.
type coordinator struct {
	*runner
	progress *monitor[Progress]

	// The remaining fields belong to the saver's goroutine.

	// committed lists the shots of all saves that succeeded, and failed the shots left out.
	committed   []finishedShot
	failed      []Failure
	saves       int
	saveSeconds float64
	// saveFailed is set once a save has failed. No later save may write anything.
	saveFailed bool
	// since is when the save under way began, or else when the last one ended.
	since time.Time
}

func newCoordinator(r *runner) *coordinator {
	return &coordinator{runner: r, progress: newMonitor[Progress](), since: time.Now()}
}

// serveQueue hands out the shots and reports their progress, until every group has left the queue.
func (c *coordinator) serveQueue(ctx context.Context, q queue.Queue) error {
	done := 0
	err := q.Serve(ctx, func(reports []queue.Report) {
		c.updateProgress(func(p *Progress) {
			for _, report := range reports {
				if report.Failed {
					p.Failed = append(p.Failed, Failure{report.Shot, report.Reason})
				} else {
					done++
				}
			}
			p.Done = max(p.Done, done) // a save can overtake the queue's reports
		})
	})
	c.requests.change(func(all *requests) { all.queueDone = true })
	return err
}

func (c *coordinator) updateProgress(update func(*Progress)) {
	c.progress.change(func(p *Progress) {
		update(p)
		if c.pass.Progress != nil {
			c.pass.Progress(*p)
		}
	})
}

// awaitNextSave waits until the save with that number should start, and returns the order for it.
// A final or urgent save starts at once. Any other waits until SaveEvery has passed.
func (c *coordinator) awaitNextSave(ctx context.Context, number int) (saveOrder, error) {
	final := func(all requests) bool { return all.Halt || all.queueDone || c.saveFailed }
	urgent := func(all requests) bool { return final(all) || all.Urgent > number }
	due := func(all requests) bool { return urgent(all) || all.Due > number }

	interval, cancel := context.WithDeadline(ctx, c.since.Add(c.pass.SaveEvery))
	defer cancel()
	_, _ = c.requests.await(interval, urgent) // the end of the interval is no error
	all, err := c.requests.await(ctx, due)
	if err != nil {
		return saveOrder{}, err
	}
	c.since = time.Now()
	order := saveOrder{Final: final(all), Skip: c.saveFailed, Batch: stack.NewName()}
	if c.stacks() {
		order.Vacate = c.pass.Work.Manifest().BatchesToCompact()
	}
	return order, nil
}

// finishSave ends a save, given the merged results of all ranks.
func (c *coordinator) finishSave(result saveResult) {
	c.failed = append(c.failed, result.Shots.Failed...)
	switch {
	case result.Broken:
		c.saveFailed = true
	case !c.stacks():
		c.committed = append(c.committed, result.Shots.Finished...)
	case len(result.Shots.Finished) > 0:
		c.commit(result)
	}
	c.since = time.Now()
}

// commit writes the manifest that makes a save's shots and packs part of the stack.
func (c *coordinator) commit(result saveResult) {
	var shots []stack.Shot
	for _, shot := range result.Shots.Finished {
		shots = append(shots, shot.Identity)
	}
	done := c.activity.useDisk()
	err := c.pass.Work.Commit(shots, result.Packs)
	done()
	if err != nil {
		c.saveFailed = true
		c.fail(err)
		return
	}
	c.committed = append(c.committed, result.Shots.Finished...)
	c.saves++
	c.saveSeconds += time.Since(c.since).Seconds()
	c.updateProgress(func(p *Progress) {
		p.Saved = len(c.committed)
		p.Done = max(p.Done, p.Saved)
		p.Saves = c.saves
	})
}

// outcome sums up the pass, after the final save.
func (c *coordinator) outcome() Outcome {
	slices.SortFunc(c.failed, func(a, b Failure) int { return cmp.Compare(a.Shot, b.Shot) })
	// Floating-point addition is not associative, and shots finish in any order.
	slices.SortFunc(c.committed, func(a, b finishedShot) int { return cmp.Compare(a.Shot, b.Shot) })
	var scalars []float64
	for _, shot := range c.committed {
		scalars = addScalars(scalars, shot.Scalars)
	}
	return Outcome{
		Done:        len(c.committed),
		Scalars:     scalars,
		Failed:      c.failed,
		Stopped:     len(c.committed)+len(c.failed) < len(c.pass.Shots),
		Saves:       c.saves,
		SaveSeconds: c.saveSeconds,
	}
}

// addScalars returns a + b in new memory. The shorter list is padded with zeros.
func addScalars(a, b []float64) []float64 {
	if len(a) < len(b) {
		a, b = b, a
	}
	sum := slices.Clone(a)
	for i, term := range b {
		sum[i] += term
	}
	return sum
}
