package pattern

import "slices"

// A graph gives, for each rank of a pattern, the other ranks that it sends to or receives from.
type graph map[int][]int

func newGraph(edges map[[2]int32]bool) graph {
	g := graph{}
	for e := range edges {
		if a, b := int(e[0]), int(e[1]); a != b {
			g[a] = append(g[a], b)
			g[b] = append(g[b], a)
		}
	}
	return g
}

// pairs returns each edge once, with its lower rank first. The edges are in no particular order.
func (g graph) pairs() (pairs [][2]int) {
	for rank, peers := range g {
		for _, peer := range peers {
			if rank < peer {
				pairs = append(pairs, [2]int{rank, peer})
			}
		}
	}
	return pairs
}

// kind names the shape of a connected graph, for result.Pattern.Kind.
func (g graph) kind() string {
	degreeSum, maxDegree := 0, 0
	for _, peers := range g {
		degreeSum += len(peers)
		maxDegree = max(maxDegree, len(peers))
	}
	n, edges := len(g), degreeSum/2
	acyclic := edges == n-1
	complete := edges == n*(n-1)/2
	switch {
	case n == 2:
		return "pair"
	case acyclic && maxDegree == 2:
		return "chain"
	case acyclic && maxDegree == n-1:
		return "star"
	case acyclic:
		return "tree"
	case maxDegree == 2:
		return "ring"
	case maxDegree <= 6 && !complete && g.isLattice():
		return "stencil"
	}
	return "graph"
}

// isLattice reports whether the graph is locally a rectangular grid: each edge is a side of a
// square, and no two ranks have more than two neighbours in common.
func (g graph) isLattice() bool {
	for a, peers := range g {
		// paths counts the paths of two edges from a to each rank.
		paths := map[int]int{}
		for _, b := range peers {
			for _, c := range g[b] {
				paths[c]++
				if c != a && paths[c] > 2 {
					return false
				}
			}
		}
		oppositeCorner := func(c int) bool { return c != a && paths[c] == 2 }
		for _, b := range peers {
			if !slices.ContainsFunc(g[b], oppositeCorner) {
				return false
			}
		}
	}
	return true
}
