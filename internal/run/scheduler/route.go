package scheduler

import (
	"cmp"
	"context"
	"slices"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/image/stack"
)

// Tiles are summed up a tree whose nodes are runs of ranks: those of a host, of a
// switch, and all, with more levels wherever a node would have over fanIn children.
// Each tile has a pseudo-random angle, and a node of n ranks sums it on the rank in
// slot ⌊n·angle/turn⌋. So the root rotates by tile, and since a rank's tiles form an arc,
// it trades with only about fanIn peers at each level.
const (
	fanIn = 8
	turn  = 1 << 32
)

// A hop takes a rank's tiles from a node of the tree to its parent.
type hop struct {
	Width int   // ranks in the parent
	First int   // the slot of To[0] among them
	To    []int // each gets one message a round, even if it is empty
	From  []int
}

// scramble is the SplitMix64 output function.
func scramble(tile int) uint64 {
	x := uint64(tile+1) * 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func angle(tile int) int { return int(scramble(tile) / turn) }

func slot(angle, n int) int { return angle * n / turn }

// roundOf spreads tiles over the rounds of a save, independently of their angles.
func roundOf(tile, rounds int) int { return int(scramble(tile)%turn) % rounds }

// planRoutes returns the ranks in the order of the root's slots, and each rank's hops.
func planRoutes(hosts, switches []string) (order []int, routes [][]hop) {
	routes = make([][]hop, len(hosts))
	nodes := make([][]int, len(hosts))
	for r := range nodes {
		nodes[r] = []int{r}
	}
	sameSwitch := func(a, b []int) int { return cmp.Compare(switches[a[0]], switches[b[0]]) }
	sameHost := func(a, b []int) int { return cmp.Or(sameSwitch(a, b), cmp.Compare(hosts[a[0]], hosts[b[0]])) }
	slices.SortStableFunc(nodes, sameHost)
	for _, compare := range []func(a, b []int) int{sameHost, sameSwitch} {
		var parents [][]int
		for len(nodes) > 0 {
			n := 1
			for n < len(nodes) && compare(nodes[0], nodes[n]) == 0 {
				n++
			}
			parents, nodes = append(parents, unite(nodes[:n], routes)), nodes[n:]
		}
		nodes = parents
	}
	return unite(nodes, routes), routes
}

// unite puts nodes under one parent, which it returns, and adds the hops that reach it.
func unite(nodes [][]int, routes [][]hop) []int {
	if len(nodes) == 1 {
		return nodes[0]
	}
	if len(nodes) > fanIn {
		fewer := make([][]int, (len(nodes)+fanIn-1)/fanIn)
		for i := range fewer {
			fewer[i] = unite(nodes[i*len(nodes)/len(fewer):(i+1)*len(nodes)/len(fewer)], routes)
		}
		return unite(fewer, routes)
	}
	parent := slices.Concat(nodes...)
	for _, r := range parent {
		routes[r] = append(routes[r], hop{Width: len(parent)})
	}
	last := func(r int) *hop { return &routes[r][len(routes[r])-1] }
	for _, node := range nodes {
		arc := func(i int) int { return (i*turn + len(node) - 1) / len(node) } // the first angle of slot i
		for i, r := range node {
			h := last(r)
			h.First = slot(arc(i), h.Width)
			h.To = parent[h.First : slot(arc(i+1)-1, h.Width)+1]
			for _, to := range h.To {
				last(to).From = append(last(to).From, r)
			}
		}
	}
	return parent
}

// cross sends t on, and returns the sum of the tiles that this rank holds for the parent.
func (h hop) cross(ctx context.Context, c comm.Comm, t *stack.Tiles, moved func(bytes int)) (_ *stack.Tiles, err error) {
	rank, _ := c.Place()
	var sends []comm.Request
	defer func() {
		for _, send := range sends {
			_, failure := send.Wait(ctx)
			err = cmp.Or(err, failure)
		}
	}()
	for i, share := range t.Split(len(h.To), func(tile int) int { return slot(angle(tile), h.Width) - h.First }) {
		if h.To[i] == rank {
			t = share
		} else {
			sends = append(sends, c.Send(h.To[i], tagTiles, share.Encode()))
		}
	}
	for _, from := range h.From {
		if from == rank {
			continue
		}
		message, err := c.Recv(from, tagTiles, nil).Wait(ctx)
		if err == nil {
			err = t.AddEncoded(message.Data)
		}
		if err != nil {
			sends = nil // their receivers may be gone
			return nil, err
		}
		moved(len(message.Data))
	}
	return t, nil
}
