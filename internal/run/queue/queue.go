// Package queue hands shots to groups of ranks, in order, as the groups fall idle.
//
// It has two levels. Each of about √G foremen serves the leaders of √G groups, and
// trades with rank 0 in batches, so the busiest rank's messages grow as √G for a
// given number of shots per group. With up to 16 groups a batch is one shot.
package queue

import (
	"context"
	"math"

	"rtm.example/rtm/comm"
)

const (
	tagRequest = 100 + iota // leader to foreman
	tagShot                 // and back
	tagOrder                // foreman to rank 0
	tagBatch                // and back
)

// A Queue is the same on every rank. Rank 0 calls Serve, and each group's first
// rank calls Relay while it uses a Client. When all have returned, no message is pending.
type Queue struct {
	World  comm.Comm
	Groups [][]int
	Shots  []int // group g starts with Shots[g]
}

// A Report tells how a shot ended.
type Report struct {
	Shot   int
	Failed bool
	Reason string
}

// A note goes up one level.
type note struct {
	Reports []Report
	Want    bool // is answered with a list of shots, empty when none is left
	Leave   bool
}

// span returns the number of groups per foreman, and the number of foremen.
func (q Queue) span() (span, foremen int) {
	span = int(math.Ceil(math.Sqrt(float64(len(q.Groups)))))
	return span, (len(q.Groups) + span - 1) / span
}

// batch returns how many shots or reports travel together. At a quarter of a
// span, a shot in a foreman's stock soon finds an idle group.
func (q Queue) batch() int {
	span, _ := q.span()
	return (span + 3) / 4
}

// Serve deals out the shots and passes reports to progress, until every group has left.
func (q Queue) Serve(ctx context.Context, progress func([]Report)) error {
	rest := q.Shots[min(len(q.Groups), len(q.Shots)):]
	for _, foremen := q.span(); foremen > 0; {
		n, from, err := comm.RecvValue[note](ctx, q.World, comm.Any, tagOrder)
		if err != nil {
			return err
		}
		if n.Want {
			count := min(q.batch(), len(rest))
			if err := comm.SendValue(ctx, q.World, from, tagBatch, rest[:count]); err != nil {
				return err
			}
			rest = rest[count:]
		}
		if len(n.Reports) > 0 {
			progress(n.Reports)
		}
		if n.Leave {
			foremen--
		}
	}
	return nil
}

// Relay serves the groups of which this one is the foreman, if any, until they have left.
func (q Queue) Relay(ctx context.Context, group int) error {
	span, _ := q.span()
	if group%span != 0 {
		return nil
	}
	f := foreman{Queue: q}
	for present := min(span, len(q.Groups)-group); present > 0; {
		n, from, err := comm.RecvValue[note](ctx, q.World, comm.Any, tagRequest)
		if err != nil {
			return err
		}
		if err := f.handle(ctx, n, from); err != nil {
			return err
		}
		if n.Leave {
			present--
		}
	}
	return f.flush(ctx, note{Leave: true})
}

type foreman struct {
	Queue
	stock     []int
	exhausted bool
	reports   []Report
}

func (f *foreman) handle(ctx context.Context, n note, from int) (err error) {
	// Reports mostly ride with the order for the next batch. With batches of one they never wait.
	if f.reports = append(f.reports, n.Reports...); len(f.reports) >= 2*f.batch()-1 {
		err = f.flush(ctx, note{})
	}
	if err != nil || !n.Want {
		return err
	}
	if len(f.stock) == 0 && !f.exhausted {
		if err := f.flush(ctx, note{Want: true}); err != nil {
			return err
		}
		if f.stock, _, err = comm.RecvValue[[]int](ctx, f.World, 0, tagBatch); err != nil {
			return err
		}
		f.exhausted = len(f.stock) < f.batch()
	}
	next := f.stock[:min(1, len(f.stock))]
	f.stock = f.stock[len(next):]
	return comm.SendValue(ctx, f.World, from, tagShot, next)
}

// flush sends n to rank 0 with the reports gathered so far.
func (f *foreman) flush(ctx context.Context, n note) error {
	n.Reports, f.reports = f.reports, nil
	return comm.SendValue(ctx, f.World, 0, tagOrder, n)
}
