package queue

import (
	"context"
	"slices"

	"rtm.example/rtm/comm"
)

// A Client is a group leader's end of the queue.
type Client struct {
	Foreman int // the rank that its calls wait for
	world   comm.Comm
	held    []int // the shot that Next will return
	last    []int // shots that are too near the end to look past
}

// Client returns the client of a group.
func (q Queue) Client(group int) *Client {
	span, _ := q.span()
	c := &Client{Foreman: q.Groups[group-group%span][0], world: q.World}
	c.last = q.Shots[max(len(q.Shots)-2*len(q.Groups)+1, 0):]
	if group < len(q.Shots) {
		c.held = q.Shots[group : group+1]
	}
	return c
}

// Next returns the group's next shot, or false if there is none.
func (c *Client) Next(ctx context.Context) (shot int, ok bool, err error) {
	next := c.held
	c.held = nil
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

// After claims the shot that Next will return after the current one, so that it can be read ahead.
// It claims none near the end of the queue, where a shot that waits for this group could leave another idle.
func (c *Client) After(ctx context.Context, current int) ([]int, error) {
	if slices.Contains(c.last, current) {
		return nil, nil
	}
	shot, ok, err := c.Next(ctx)
	if ok {
		c.held = []int{shot}
	}
	return c.held, err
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
