package queue

import (
	"context"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/sys/tags"
)

// Relay serves the groups whose relay is the given group, until they have all left.
// If the group is not a relay, it returns at once.
func (q Queue) Relay(ctx context.Context, group int) error {
	if group%q.groupsPerRelay() != 0 {
		return nil
	}
	r := relay{Queue: q}
	clients := min(q.groupsPerRelay(), len(q.Groups)-group)
	for clients > 0 {
		req, from, err := comm.RecvValue[request](ctx, q.World, comm.Any, tags.ShotRequest)
		if err != nil {
			return err
		}
		if err := r.handle(ctx, req, from); err != nil {
			return err
		}
		if req.Leave {
			clients--
		}
	}
	return r.sendUp(ctx, request{Leave: true})
}

// A relay stands between rank 0 and some of the groups.
type relay struct {
	Queue
	// stock holds the shots that came from rank 0 and that no group has taken yet.
	stock []int
	// exhausted says that rank 0 has no more shots.
	exhausted bool
	// reports holds the reports that have not been sent to rank 0 yet.
	reports []Report
}

func (r *relay) handle(ctx context.Context, req request, from int) error {
	// Reports mostly travel with the request for the next batch, and go alone only when they pile
	// up. With batches of one shot they never wait.
	r.reports = append(r.reports, req.Reports...)
	if len(r.reports) >= 2*r.batchSize()-1 {
		if err := r.sendUp(ctx, request{}); err != nil {
			return err
		}
	}
	if !req.Want {
		return nil
	}
	if len(r.stock) == 0 && !r.exhausted {
		if err := r.restock(ctx); err != nil {
			return err
		}
	}
	next := r.stock[:min(1, len(r.stock))]
	r.stock = r.stock[len(next):]
	return comm.SendValue(ctx, r.World, from, tags.ShotReply, next)
}

// restock gets the next batch of shots from rank 0.
func (r *relay) restock(ctx context.Context) error {
	if err := r.sendUp(ctx, request{Want: true}); err != nil {
		return err
	}
	batch, _, err := comm.RecvValue[[]int](ctx, r.World, 0, tags.BatchReply)
	if err != nil {
		return err
	}
	r.stock = batch
	r.exhausted = len(batch) < r.batchSize()
	return nil
}

// sendUp sends a request to rank 0, together with the reports gathered so far.
func (r *relay) sendUp(ctx context.Context, req request) error {
	req.Reports = r.reports
	r.reports = nil
	return comm.SendValue(ctx, r.World, 0, tags.BatchRequest, req)
}
