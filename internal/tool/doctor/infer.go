package doctor

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"
	"gonum.org/v1/gonum/stat"

	"rtm.example/rtm/internal/run/topology"
)

const (
	// minGap is the least ratio between the routes within a switch and those between switches.
	// Measurements that differ by less count as alike.
	minGap = 1.5
	// minFastRoutes is a number of routes above a gap that noise alone would not produce.
	minFastRoutes = 8
	// slowFactor is how far a host must fall below the median bandwidth to be reported as slow.
	slowFactor = 2
	// contentionFactor is how far other streams may hold a healthy host below its uplink's best rate.
	contentionFactor = 10
)

// clusters returns a cluster number for each host. Hosts that seem to share a leaf switch have the
// same number.
//
// Routes within a switch are faster than routes between switches. So clusters looks for a clear gap
// in bandwidth or, failing that, in latency, and joins the hosts of the routes above the gap.
// Without such a gap all the hosts form one cluster. A final answer needs more evidence than one
// that only guides the next round.
func (m *measurements) clusters(final bool) []int {
	if len(m.samples) == 0 && !final {
		return m.singletons()
	}
	byBandwidth := func(s sample) float64 { return s.Bandwidth }
	byLatency := func(s sample) float64 { return 1 / s.Latency }
	for _, speed := range []func(sample) float64{byBandwidth, byLatency} {
		if clusterOf, ok := m.clustersAboveGap(speed, final); ok {
			return clusterOf
		}
	}
	return make([]int, m.hosts)
}

// clustersAboveGap returns the clusters for the first credible gap in speed, from the fastest route
// down. A gap is credible if more than nine in ten of the routes within its clusters are above it.
// For a final answer, many routes must also be above it, or most hosts must share their cluster.
func (m *measurements) clustersAboveGap(speed func(sample) float64, final bool) (clusterOf []int, ok bool) {
	fastestFirst := func(a, b sample) int { return cmp.Compare(speed(b), speed(a)) }
	ranked := slices.SortedFunc(slices.Values(m.samples), fastestFirst)
	answering := m.hosts - len(m.silent)
	for i := 1; i < len(ranked); i++ {
		if speed(ranked[i-1]) < minGap*speed(ranked[i]) {
			continue
		}
		fast, slow := ranked[:i], ranked[i:]
		clusterOf = m.components(fast)
		slowWithin := 0
		for _, s := range slow {
			if clusterOf[s.pair[0]] == clusterOf[s.pair[1]] {
				slowWithin++
			}
		}
		if 9*slowWithin >= len(fast) {
			continue
		}
		if !final || len(fast) >= minFastRoutes || 2*countSharing(clusterOf) > answering {
			return clusterOf, true
		}
	}
	return nil, false
}

// components numbers the connected components of the graph whose nodes are the hosts, and whose
// edges are the given routes. It returns each host's number.
func (m *measurements) components(routes []sample) []int {
	g := simple.NewUndirectedGraph()
	for h := range m.hosts {
		g.AddNode(simple.Node(h))
	}
	for _, s := range routes {
		g.SetEdge(simple.Edge{F: simple.Node(s.pair[0]), T: simple.Node(s.pair[1])})
	}
	clusterOf := make([]int, m.hosts)
	for number, component := range topo.ConnectedComponents(g) {
		for _, h := range component {
			clusterOf[h.ID()] = number
		}
	}
	return clusterOf
}

// singletons puts each host in a cluster of its own.
func (m *measurements) singletons() []int { return m.components(nil) }

// countSharing counts the hosts that are not alone in their clusters.
func countSharing(clusterOf []int) (n int) {
	size := make([]int, len(clusterOf))
	for _, cluster := range clusterOf {
		size[cluster]++
	}
	for _, cluster := range clusterOf {
		if size[cluster] > 1 {
			n++
		}
	}
	return n
}

// bestOf returns the higher bandwidth and the lower latency. The first speed may be zero, for none.
func bestOf(a, b topology.Speed) topology.Speed {
	return topology.Speed{
		Bandwidth: max(a.Bandwidth, b.Bandwidth),
		Latency:   min(cmp.Or(a.Latency, b.Latency), b.Latency),
	}
}

// leaves returns the inferred leaf switches, in the order of their first hosts. It also reports
// whether every two of them were compared. If they were not, one switch may appear as several.
func (m *measurements) leaves(names []string) (leaves []topology.Leaf, complete bool) {
	clusterOf := m.clusters(true)
	ports := make([]topology.Speed, m.hosts)
	for _, s := range m.samples {
		for _, h := range s.pair {
			ports[h] = bestOf(ports[h], s.Speed)
		}
	}
	uplinks, outlets := m.uplinks(clusterOf)
	leafOf := map[int]int{} // It maps a cluster to its index in leaves.
	for _, h := range m.answeringHosts() {
		cluster := clusterOf[h]
		if _, seen := leafOf[cluster]; !seen {
			leafOf[cluster] = len(leaves)
			leaves = append(leaves, topology.Leaf{Uplink: uplinks[cluster], Outlet: outlets[cluster]})
		}
		leaf := &leaves[leafOf[cluster]]
		leaf.Hosts = append(leaf.Hosts, topology.Port{Name: names[h], Speed: ports[h]})
	}
	uncompared, _ := m.pairUp(m.answeringHosts(), clusterOf)
	return leaves, len(uncompared) == 0
}

// uplinks measures the routes that leave or enter each cluster. It returns the best speed of a
// single stream, and the highest total bandwidth of the streams that ran in one direction at once.
func (m *measurements) uplinks(clusterOf []int) (single []topology.Speed, total []float64) {
	type flow struct{ cluster, round, direction int }
	sums := map[flow]float64{}
	single = make([]topology.Speed, m.hosts)
	total = make([]float64, m.hosts)
	for _, s := range m.samples {
		if clusterOf[s.pair[0]] == clusterOf[s.pair[1]] {
			continue
		}
		for direction, h := range s.pair {
			cluster := clusterOf[h]
			f := flow{cluster, s.round, direction}
			sums[f] += s.Bandwidth
			single[cluster] = bestOf(single[cluster], s.Speed)
			total[cluster] = max(total[cluster], sums[f])
		}
	}
	return single, total
}

// slowHosts returns the hosts whose best bandwidth is far below the median over all hosts, and that
// median. If the leaves are incomplete, a healthy host may never have been paired with one under
// its own switch. Hosts are then compared with the rate of a congested uplink instead.
func slowHosts(leaves []topology.Leaf, complete bool) (slow []topology.Port, median float64) {
	var ports []topology.Port
	var bandwidths []float64
	for _, leaf := range leaves {
		for _, port := range leaf.Hosts {
			ports = append(ports, port)
			switch {
			case !complete:
				bandwidths = append(bandwidths, leaf.Uplink.Bandwidth)
			case port.Bandwidth > 0:
				bandwidths = append(bandwidths, port.Bandwidth)
			}
		}
	}
	if len(bandwidths) == 0 {
		return nil, 0
	}
	slices.Sort(bandwidths)
	median = stat.Quantile(0.5, stat.Empirical, bandwidths, nil)
	threshold := median / slowFactor
	if !complete {
		threshold = median / contentionFactor
	}
	for _, port := range ports {
		if port.Bandwidth > 0 && port.Bandwidth < threshold {
			slow = append(slow, port)
		}
	}
	return slow, median
}
