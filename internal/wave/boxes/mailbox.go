package boxes

import (
	"cmp"
	"context"
	"sync"

	"rtm.example/rtm/comm"
)

// A mailbox carries the messages of many concurrent tasks under one tag. Each message names its node,
// and one rank sends another at most one message for each node.
//
// A receive from a peer is posted only while a task lacks a message that the peer is bound to send.
// So no receive is ever cancelled. Nor can one take a message of the peer's next call of
// ClusterDistributed, because that comes after all the messages of this call.
type mailbox struct {
	comm comm.Comm
	tag  int

	// mu guards the fields below.
	mu sync.Mutex
	// receiving has a semaphore for each peer, which is full while some task receives from that peer.
	receiving map[int]chan struct{}
	// inbox holds each message that has arrived, until its task takes it.
	inbox map[address]chan message
	// sends holds the requests that flush must wait for.
	sends []comm.Request
}

// An address identifies a message by its sender and its node.
type address struct {
	from int
	node node
}

func newMailbox(c comm.Comm, tag int) *mailbox {
	return &mailbox{comm: c, tag: tag, receiving: map[int]chan struct{}{}, inbox: map[address]chan message{}}
}

// send starts to send a message about a node. It does not wait, because the peer may not have
// reached that node yet.
func (b *mailbox) send(to int, n node, m message) {
	header := message{n.problem}.withBox(n.box)
	data := make([]byte, 0, 2*(len(header)+len(m)))
	data = header.appendTo(data)
	data = m.appendTo(data)
	request := b.comm.Send(to, b.tag, data)

	b.mu.Lock()
	defer b.mu.Unlock()
	b.sends = append(b.sends, request)
}

// receive returns a peer's message about a node. The tasks that wait for one peer take turns to
// receive from it, and each delivers whatever arrives until its own message has come.
func (b *mailbox) receive(ctx context.Context, from int, n node) (message, error) {
	wanted := channelFor(&b.mu, b.inbox, address{from, n})
	turn := channelFor(&b.mu, b.receiving, from)
	select {
	case m := <-wanted:
		return m, nil
	case turn <- struct{}{}:
		defer func() { <-turn }()
	}
	for len(wanted) == 0 {
		got, err := b.comm.Recv(from, b.tag, nil).Wait(ctx)
		if err != nil {
			return nil, err
		}
		m := parseMessage(got.Data)
		problem := m[0]
		box, body := m[1:].cutBox()
		channelFor(&b.mu, b.inbox, address{from, node{problem, box}}) <- body
	}
	return <-wanted, nil
}

// channelFor returns the channel under a key of a map that mu guards. If there is none yet, it makes
// one with room for one value.
func channelFor[K comparable, V any](mu *sync.Mutex, channels map[K]chan V, key K) chan V {
	mu.Lock()
	defer mu.Unlock()
	if channels[key] == nil {
		channels[key] = make(chan V, 1)
	}
	return channels[key]
}

// flush waits for every send, and returns the first error. The tasks must have ended.
func (b *mailbox) flush(ctx context.Context) error {
	var first error
	for _, request := range b.sends {
		_, err := request.Wait(ctx)
		first = cmp.Or(first, err)
	}
	return first
}
