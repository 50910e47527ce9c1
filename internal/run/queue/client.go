package queue

import (
	"context"
	"slices"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/sys/tags"
)

// A Client is a group leader's end of the queue.
type Client struct {
	world     comm.Comm
	relayRank int
	// claimed holds the shot that Next will return, if the client already has one.
	claimed []int
	// tail holds the shots so near the end of the queue that After claims nothing beyond them.
	tail []int
}

// Client returns the client of a group.
func (q Queue) Client(group int) *Client {
	relayGroup := group - group%q.groupsPerRelay()
	c := &Client{
		world:     q.World,
		relayRank: q.Groups[relayGroup][0],
		tail:      q.Shots[max(len(q.Shots)-2*len(q.Groups)+1, 0):],
	}
	if group < len(q.Shots) {
		c.claimed = q.Shots[group : group+1]
	}
	return c
}

// RelayRank returns the world rank that the client's calls wait for.
func (c *Client) RelayRank() int { return c.relayRank }

// Next returns the group's next shot, or false if there is none.
func (c *Client) Next(ctx context.Context) (shot int, ok bool, err error) {
	if c.claimed != nil {
		shot = c.claimed[0]
		c.claimed = nil
		return shot, true, nil
	}
	if err := c.send(ctx, request{Want: true}); err != nil {
		return 0, false, err
	}
	next, _, err := comm.RecvValue[[]int](ctx, c.world, c.relayRank, tags.ShotReply)
	if err != nil || len(next) == 0 {
		return 0, false, err
	}
	return next[0], true, nil
}

// After claims the shot that Next will return after the current one, so that it can be read ahead,
// and returns it as a list of one. It claims none near the end of the queue, where a shot that
// waits for this group could leave another group idle.
func (c *Client) After(ctx context.Context, current int) ([]int, error) {
	if slices.Contains(c.tail, current) {
		return nil, nil
	}
	shot, ok, err := c.Next(ctx)
	if ok {
		c.claimed = []int{shot}
	}
	return c.claimed, err
}

// Report sends the outcome of a shot towards rank 0.
func (c *Client) Report(ctx context.Context, r Report) error {
	return c.send(ctx, request{Reports: []Report{r}})
}

// Leave must be the client's last call, whether or not shots remain.
func (c *Client) Leave(ctx context.Context) error { return c.send(ctx, request{Leave: true}) }

func (c *Client) send(ctx context.Context, req request) error {
	return comm.SendValue(ctx, c.world, c.relayRank, tags.ShotRequest, req)
}
