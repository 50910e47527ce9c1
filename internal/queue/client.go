package queue

import (
	"context"

	"rtm.example/rtm/comm"
)

// A Client is a group leader's end of the queue.
type Client struct {
	Foreman int // the rank that its calls wait for
	world   comm.Comm
	first   []int
}

// Client returns the client of a group.
func (q Queue) Client(group int) *Client {
	span, _ := q.span()
	c := &Client{Foreman: q.Groups[group-group%span][0], world: q.World}
	if group < len(q.Shots) {
		c.first = q.Shots[group : group+1]
	}
	return c
}

// Next returns the group's next shot, or false if there is none.
func (c *Client) Next(ctx context.Context) (shot int, ok bool, err error) {
	next := c.first
	c.first = nil
	if next == nil {
		if err = c.send(ctx, note{Want: true}); err == nil {
			next, _, err = comm.RecvValue[[]int](ctx, c.world, c.Foreman, tagShot)
		}
	}
	if len(next) == 0 {
		return 0, false, err
	}
	return next[0], true, nil
}

// Report sends word of a shot towards rank 0.
func (c *Client) Report(ctx context.Context, r Report) error {
	return c.send(ctx, note{Reports: []Report{r}})
}

// Leave must be the client's last call, whether or not shots remain.
func (c *Client) Leave(ctx context.Context) error { return c.send(ctx, note{Leave: true}) }

func (c *Client) send(ctx context.Context, n note) error {
	return comm.SendValue(ctx, c.world, c.Foreman, tagRequest, n)
}
