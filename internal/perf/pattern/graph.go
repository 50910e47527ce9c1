package pattern

import "slices"

// A graph gives, for each rank of a pattern, the others that it sends to or receives from.
type graph map[int][]int

func newGraph(edges map[[2]int32]bool) graph {
	g := graph{}
	for e := range edges {
		if a, b := int(e[0]), int(e[1]); a != b {
			g[a], g[b] = append(g[a], b), append(g[b], a)
		}
	}
	return g
}

// kind names the shape of a connected graph.
func (g graph) kind() string {
	ends, most := 0, 0
	for _, peers := range g {
		ends, most = ends+len(peers), max(most, len(peers))
	}
	switch n, acyclic := len(g), ends == 2*(len(g)-1); {
	case n == 2:
		return "pair"
	case acyclic && most == 2:
		return "chain"
	case acyclic && most == n-1:
		return "star"
	case acyclic:
		return "tree"
	case most == 2:
		return "ring"
	case most <= 6 && ends < n*(n-1) && g.squared():
		return "stencil"
	}
	return "graph"
}

// squared reports whether the graph is locally a grid: each edge is a side
// of a square, and no two ranks have more than two neighbours in common.
func (g graph) squared() bool {
	for a, peers := range g {
		paths := map[int]int{} // of two steps from a
		for _, b := range peers {
			for _, c := range g[b] {
				if paths[c]++; c != a && paths[c] > 2 {
					return false
				}
			}
		}
		for _, b := range peers {
			if !slices.ContainsFunc(g[b], func(c int) bool { return c != a && paths[c] == 2 }) {
				return false
			}
		}
	}
	return true
}
