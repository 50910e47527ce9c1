package decomp

import (
	"cmp"
	"slices"
)

// A Link is the route between two ranks.
type Link struct {
	// Bandwidth is in bytes per second each way, with no other traffic.
	Bandwidth float64
	// Latency is in seconds.
	Latency float64
	// Kind describes the link to the user, such as "NVLink", "memory", "leaf switch" or "uplink".
	Kind string
}

// A Network is a tree of parts, such as switches, hosts and NUMA nodes, with
// ranks at its leaves. The deeper the part that two ranks share, the faster their link should be.
type Network interface {
	// Ranks returns the number of ranks.
	Ranks() int
	// Link returns the route between two ranks.
	Link(a, b int) Link
	// Path returns the parts that hold a rank, outermost first. Parts are numbered
	// from 0 with few gaps. The caller does not change the slice.
	Path(rank int) []int
	// Outlet returns the bandwidth out of a part, in bytes per second, which all the traffic that
	// leaves it must share. It may be infinite.
	Outlet(part int) float64
}

// A tree is a Network with its ranks sorted so that each part's are consecutive.
type tree struct {
	Network
	// paths holds each rank's Path.
	paths [][]int
	// order lists the ranks, sorted by their paths unless rankOrder is set.
	order     []int
	rankOrder bool
	// parts is one more than the highest number of a part, and depth is the longest path's length.
	parts, depth int
}

func newTree(net Network, rankOrder bool) *tree {
	t := &tree{
		Network:   net,
		paths:     make([][]int, net.Ranks()),
		order:     make([]int, net.Ranks()),
		rankOrder: rankOrder,
	}
	for r := range t.order {
		t.order[r] = r
		t.paths[r] = net.Path(r)
		t.depth = max(t.depth, len(t.paths[r]))
		for _, part := range t.paths[r] {
			t.parts = max(t.parts, part+1)
		}
	}
	if !rankOrder {
		slices.SortFunc(t.order, func(a, b int) int {
			return cmp.Or(slices.Compare(t.paths[a], t.paths[b]), a-b)
		})
	}
	return t
}

// shared returns the number of parts that hold both ranks.
func (t *tree) shared(a, b int) int {
	p, q := t.paths[a], t.paths[b]
	n := 0
	for n < min(len(p), len(q)) && p[n] == q[n] {
		n++
	}
	return n
}

// groups divides the ranks into groups of a size that divides their number.
// Each part, innermost first, makes as many whole groups as it can and passes the
// rest of its ranks outward. So a border leaves a part only if the size does not
// divide the part's ranks, in which case any grouping has such a border.
func (t *tree) groups(size int) [][]int {
	if t.rankOrder {
		return slices.Collect(slices.Chunk(slices.Clone(t.order), size))
	}
	grouped := make([]int, 0, len(t.order))
	// spare holds the ranks seen so far that are in no group yet. Those of the current part at each
	// depth begin at start[depth].
	var spare []int
	start := make([]int, t.depth+1)
	for i, r := range t.order {
		spare = append(spare, r)
		// The parts down to this depth go on with the next rank. The deeper ones end here.
		open := -1
		if i+1 < len(t.order) {
			open = t.shared(r, t.order[i+1])
		}
		for depth := len(t.paths[r]); depth > open; depth-- {
			from := start[depth]
			to := len(spare) - (len(spare)-from)%size
			grouped = append(grouped, spare[from:to]...)
			spare = slices.Delete(spare, from, to)
		}
		for depth := open + 1; depth <= t.depth; depth++ {
			start[depth] = len(spare)
		}
	}
	return slices.Collect(slices.Chunk(grouped, size))
}
