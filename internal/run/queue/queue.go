// Package queue hands shots to groups of ranks, in order, as the groups become idle.
//
// The queue has two levels, so that rank 0 does not have to answer every group. Of G groups, about
// √G act as relays. Each relay serves the leaders of √G groups, and exchanges shots and reports
// with rank 0 in batches. For a given number of shots per group, the messages of the busiest rank
// therefore grow as √G. With up to 16 groups, a batch is one shot.
package queue

import (
	"context"
	"math"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/sys/tags"
)

// A Queue describes one pass over the shots, and is the same on every rank. Rank 0 calls Serve,
// and each group's leader, which is its first rank, calls Relay while it uses a [Client].
// When all of them have returned, no message is pending.
type Queue struct {
	World comm.Comm
	// Groups lists the world ranks of each group.
	Groups [][]int
	// Shots are handed out in order. Group g starts with Shots[g], without asking.
	Shots []int
}

// A Report tells how a shot ended.
type Report struct {
	Shot   int
	Failed bool
	Reason string
}

// A request goes up one level: from a leader to its relay, or from a relay to rank 0.
type request struct {
	Reports []Report
	// Want asks for a list of shots, which is empty when none is left.
	Want bool
	// Leave says that the sender will send no more.
	Leave bool
}

// groupsPerRelay returns how many consecutive groups share a relay, which is the first of them.
func (q Queue) groupsPerRelay() int { return int(math.Ceil(math.Sqrt(float64(len(q.Groups))))) }

// batchSize returns how many shots travel together from rank 0 to a relay. It is a quarter of the
// relay's groups, so that a shot in stock soon finds an idle group.
func (q Queue) batchSize() int { return (q.groupsPerRelay() + 3) / 4 }

// Serve hands out the shots and passes reports to progress, until every group has left.
func (q Queue) Serve(ctx context.Context, progress func([]Report)) error {
	rest := q.Shots[min(len(q.Groups), len(q.Shots)):]
	relays := (len(q.Groups) + q.groupsPerRelay() - 1) / q.groupsPerRelay()
	for relays > 0 {
		req, from, err := comm.RecvValue[request](ctx, q.World, comm.Any, tags.BatchRequest)
		if err != nil {
			return err
		}
		if req.Want {
			count := min(q.batchSize(), len(rest))
			if err := comm.SendValue(ctx, q.World, from, tags.BatchReply, rest[:count]); err != nil {
				return err
			}
			rest = rest[count:]
		}
		if len(req.Reports) > 0 {
			progress(req.Reports)
		}
		if req.Leave {
			relays--
		}
	}
	return nil
}
