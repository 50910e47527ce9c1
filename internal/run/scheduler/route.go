package scheduler

import (
	"cmp"
	"context"
	"slices"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/sys/tags"
)

// A save sums tiles up a tree that follows the network, so that a tile leaves each host and each
// switch only once. A node of the tree is a list of ranks: those of a host, those of a switch, or
// all of them. Extra levels are put in wherever a node would have more than fanIn children.
//
// Each tile has a pseudo-random key in [0, keys), and a node of n ranks sums that tile on its rank
// number ⌊n·key/keys⌋, which is called the tile's slot. So the work of the root is spread over all
// ranks. The tiles of one slot have a contiguous range of keys, so a rank exchanges tiles with only
// about fanIn peers at each level.
const (
	fanIn = 8
	keys  = 1 << 32
)

// A routePlan holds every rank's way up the tree.
type routePlan struct {
	// root lists all ranks, in the order of the root's slots.
	root []int
	// hops holds each rank's hops, from the lowest level up.
	hops [][]hop
}

// A hop takes a rank's tiles from a node of the tree to its parent.
type hop struct {
	// Width is the number of ranks in the parent.
	Width int
	// To lists the ranks that get this rank's tiles. They have consecutive slots in the parent,
	// starting at First. Each gets one message in each round, even if it holds no tile.
	To    []int
	First int
	// From lists the ranks that send tiles to this rank.
	From []int
}

// hashTile is the output function of the SplitMix64 generator.
func hashTile(tile int) uint64 {
	x := uint64(tile+1) * 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// keyOf returns a tile's key, which is the high half of its hash.
func keyOf(tile int) int { return int(hashTile(tile) / keys) }

// roundOf returns the round of a save in which a tile moves. It uses the low half of the hash, so
// that every round is spread over all slots.
func roundOf(tile, rounds int) int { return int(hashTile(tile)%keys) % rounds }

// slot returns which of a node's n ranks sums the tiles with that key.
func slot(key, n int) int { return key * n / keys }

// firstKey returns the lowest key that has slot i in a node of n ranks.
func firstKey(i, n int) int { return (i*keys + n - 1) / n }

// owner returns the rank on which a tile's sum is completed and written.
func (p *routePlan) owner(tile int) int { return p.root[slot(keyOf(tile), len(p.root))] }

// planRoutes builds the tree, given the host and the switch of each rank.
func planRoutes(hosts, switches []string) *routePlan {
	p := &routePlan{hops: make([][]hop, len(hosts))}
	nodes := make([][]int, len(hosts))
	for rank := range nodes {
		nodes[rank] = []int{rank}
	}
	bySwitch := func(a, b []int) int { return cmp.Compare(switches[a[0]], switches[b[0]]) }
	byHost := func(a, b []int) int { return cmp.Or(bySwitch(a, b), cmp.Compare(hosts[a[0]], hosts[b[0]])) }
	slices.SortStableFunc(nodes, byHost)
	nodes = p.joinEqual(nodes, byHost)
	nodes = p.joinEqual(nodes, bySwitch)
	p.root = p.join(nodes)
	return p
}

// joinEqual joins each run of nodes that compare equal, and returns the parents.
func (p *routePlan) joinEqual(nodes [][]int, compare func(a, b []int) int) (parents [][]int) {
	for len(nodes) > 0 {
		n := 1
		for n < len(nodes) && compare(nodes[0], nodes[n]) == 0 {
			n++
		}
		parents = append(parents, p.join(nodes[:n]))
		nodes = nodes[n:]
	}
	return parents
}

// join puts nodes under one parent, which it returns, and adds the hops that reach the parent.
func (p *routePlan) join(nodes [][]int) []int {
	if len(nodes) == 1 {
		return nodes[0]
	}
	if len(nodes) > fanIn {
		fewer := make([][]int, (len(nodes)+fanIn-1)/fanIn)
		for i := range fewer {
			fewer[i] = p.join(nodes[i*len(nodes)/len(fewer) : (i+1)*len(nodes)/len(fewer)])
		}
		return p.join(fewer)
	}
	parent := slices.Concat(nodes...)
	for _, rank := range parent {
		p.hops[rank] = append(p.hops[rank], hop{Width: len(parent)})
	}
	newHop := func(rank int) *hop { return &p.hops[rank][len(p.hops[rank])-1] }
	for _, node := range nodes {
		for i, rank := range node {
			h := newHop(rank)
			h.First = slot(firstKey(i, len(node)), h.Width)
			last := slot(firstKey(i+1, len(node))-1, h.Width)
			h.To = parent[h.First : last+1]
			for _, to := range h.To {
				newHop(to).From = append(newHop(to).From, rank)
			}
		}
	}
	return parent
}

// exchange sends this rank's tiles to their slots in the parent, and returns the sum of the tiles
// whose slot is this rank. It calls received with the size of each message that arrives.
func (h hop) exchange(
	ctx context.Context, c comm.Comm, tiles *stack.Tiles, received func(bytes int),
) (*stack.Tiles, error) {
	rank, _ := c.Place()
	shares := tiles.Split(len(h.To), func(tile int) int { return slot(keyOf(tile), h.Width) - h.First })
	sum := tiles // which Split has emptied
	var sends []comm.Request
	for i, share := range shares {
		if h.To[i] == rank {
			sum = share
		} else {
			sends = append(sends, c.Send(h.To[i], tags.Tiles, share.Encode()))
		}
	}
	// After an error the sends are not waited for, since their receivers may be gone.
	for _, from := range h.From {
		if from == rank {
			continue
		}
		message, err := c.Recv(from, tags.Tiles, nil).Wait(ctx)
		if err != nil {
			return nil, err
		}
		if err := sum.AddEncoded(message.Data); err != nil {
			return nil, err
		}
		received(len(message.Data))
	}
	var firstErr error
	for _, send := range sends {
		_, err := send.Wait(ctx)
		firstErr = cmp.Or(firstErr, err)
	}
	return sum, firstErr
}
