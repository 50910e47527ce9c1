package doctor

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"rtm.example/rtm/internal/run/topology"
)

const (
	clearGap  = 1.5 // the ratio between two classes of route; measurements closer than this are alike
	noFluke   = 8   // routes above a gap that noise would not put there
	crowding  = 10  // how far other streams may hold a sound host below its uplink's best
	slowRatio = 2   // of the usual bandwidth to a slow host's
)

// sets numbers the hosts so that those that seem to share a leaf switch have the same number.
//
// It looks, from the best route down, for a clear gap in bandwidth and then in latency, and
// joins the hosts of the routes above it. The gap is believed if over nine in ten routes within
// the sets are above it; and, for a final answer, if many routes are or most hosts have company.
// With no such gap all hosts are one set.
func (f *findings) sets(final bool) []int {
	for _, merit := range []func(sample) float64{
		func(s sample) float64 { return s.Bandwidth },
		func(s sample) float64 { return 1 / s.Latency },
	} {
		ranked := slices.SortedFunc(slices.Values(f.samples), func(a, b sample) int { return cmp.Compare(merit(b), merit(a)) })
		for near := 1; near < len(ranked); near++ {
			if merit(ranked[near-1]) < clearGap*merit(ranked[near]) {
				continue
			}
			set, against := f.join(ranked[:near]), 0
			for _, s := range ranked[near:] {
				if set[s.pair[0]] == set[s.pair[1]] {
					against++
				}
			}
			if 9*against < near && (!final || near >= noFluke || 2*accompanied(set) > f.hosts-len(f.silent)) {
				return set
			}
		}
	}
	if len(f.samples) == 0 && !final {
		return f.join(nil)
	}
	return make([]int, f.hosts)
}

// join numbers the sets of hosts that the samples connect.
func (f *findings) join(samples []sample) []int {
	g := simple.NewUndirectedGraph()
	for h := range f.hosts {
		g.AddNode(simple.Node(h))
	}
	for _, s := range samples {
		g.SetEdge(simple.Edge{F: simple.Node(s.pair[0]), T: simple.Node(s.pair[1])})
	}
	set := make([]int, f.hosts)
	for number, component := range topo.ConnectedComponents(g) {
		for _, h := range component {
			set[h.ID()] = number
		}
	}
	return set
}

// accompanied counts the hosts that are not alone in their sets.
func accompanied(set []int) (n int) {
	size := make([]int, len(set))
	for _, s := range set {
		size[s]++
	}
	for _, s := range set {
		n += min(size[s]-1, 1)
	}
	return n
}

func better(a, b topology.Speed) topology.Speed {
	return topology.Speed{Bandwidth: max(a.Bandwidth, b.Bandwidth), Latency: min(cmp.Or(a.Latency, b.Latency), b.Latency)}
}

// leaves returns the inferred leaf switches, in the order of their first hosts, and whether
// every two of them were compared. If not, one switch may appear as several.
func (f *findings) leaves(names []string) (leaves []topology.Leaf, complete bool) {
	set := f.sets(true)
	ports, uplinks, outlets := make([]topology.Speed, f.hosts), make([]topology.Speed, f.hosts), make([]float64, f.hosts)
	flows := map[[3]int]float64{} // by set, round and direction
	for _, s := range f.samples {
		for end, h := range s.pair {
			ports[h] = better(ports[h], s.Speed)
			if flow := [3]int{set[h], s.round, end}; set[s.pair[0]] != set[s.pair[1]] {
				flows[flow] += s.Bandwidth
				uplinks[set[h]], outlets[set[h]] = better(uplinks[set[h]], s.Speed), max(outlets[set[h]], flows[flow])
			}
		}
	}
	position := map[int]int{}
	for _, h := range f.answering() {
		if _, seen := position[set[h]]; !seen {
			position[set[h]] = len(leaves)
			leaves = append(leaves, topology.Leaf{Uplink: uplinks[set[h]], Outlet: outlets[set[h]]})
		}
		leaf := &leaves[position[set[h]]]
		leaf.Hosts = append(leaf.Hosts, topology.Port{Name: names[h], Speed: ports[h]})
	}
	uncompared, _ := f.match(f.answering(), set)
	return leaves, len(uncompared) == 0
}

// slowHosts returns the hosts whose best bandwidth is far below the usual, the median of all hosts' best.
// If the leaves are incomplete a sound host may never have met a neighbour, so it is held only to a crowded uplink's rate.
func slowHosts(leaves []topology.Leaf, complete bool) (slow []topology.Port, usual float64) {
	var ports []topology.Port
	var best []float64
	for _, leaf := range leaves {
		for _, h := range leaf.Hosts {
			ports = append(ports, h)
			switch {
			case !complete:
				best = append(best, leaf.Uplink.Bandwidth)
			case h.Bandwidth > 0:
				best = append(best, h.Bandwidth)
			}
		}
	}
	if len(best) == 0 {
		return nil, 0
	}
	slices.Sort(best)
	usual = best[(len(best)-1)/2]
	least := usual / slowRatio
	if !complete {
		least = usual / crowding
	}
	return slices.DeleteFunc(ports, func(p topology.Port) bool { return p.Bandwidth == 0 || p.Bandwidth >= least }), usual
}
