package boxes

import (
	"cmp"
	"context"
	"sync"

	"rtm.example/rtm/comm"
)

// A post carries the messages of many tasks under one tag. Each message names its node, and a rank sends
// another at most one for each node.
//
// A receive from a peer is posted only while a task lacks a message that the peer is bound to send. So none
// is ever withdrawn, and none takes a message of the peer's next call, which comes after all those of this one.
type post struct {
	comm comm.Comm
	tag  int

	mu    sync.Mutex
	turns map[int]chan struct{} // full while a task receives from that peer
	slots map[address]chan message
	sent  []comm.Request
}

type address struct {
	from int
	node node
}

func newPost(c comm.Comm, tag int) *post {
	return &post{comm: c, tag: tag, turns: map[int]chan struct{}{}, slots: map[address]chan message{}}
}

// send does not wait, since the peer may not have heard of the node yet.
func (p *post) send(to int, n node, m message) {
	head := message{n.problem}.with(n.box)
	r := p.comm.Send(to, p.tag, m.appendTo(head.appendTo(make([]byte, 0, 2*(len(head)+len(m))))))
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sent = append(p.sent, r)
}

// receive returns a peer's message about a node. The tasks that wait for one peer take turns to fetch for all.
func (p *post) receive(ctx context.Context, from int, n node) (message, error) {
	slot, turn := entry(p, p.slots, address{from, n}), entry(p, p.turns, from)
	select {
	case m := <-slot:
		return m, nil
	case turn <- struct{}{}:
		defer func() { <-turn }()
	}
	for len(slot) == 0 {
		got, err := p.comm.Recv(from, p.tag, nil).Wait(ctx)
		if err != nil {
			return nil, err
		}
		m := parse(got.Data)
		box, body := m[1:].box()
		entry(p, p.slots, address{from, node{m[0], box}}) <- body
	}
	return <-slot, nil
}

// entry returns the channel under a key, which the first to ask makes.
func entry[K comparable, V any](p *post, in map[K]chan V, key K) chan V {
	p.mu.Lock()
	defer p.mu.Unlock()
	if in[key] == nil {
		in[key] = make(chan V, 1)
	}
	return in[key]
}

// flush waits for every send, once the tasks have ended.
func (p *post) flush(ctx context.Context) (first error) {
	for _, r := range p.sent {
		_, err := r.Wait(ctx)
		first = cmp.Or(first, err)
	}
	return first
}
