package active

import (
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/wave/traveltime"
)

// A graph joins each node of a lattice to those within two steps, for the shortest-path method of
// travel times (Moser 1991).
//
// Its times are lower bounds, for two reasons. Each half of an edge is crossed at the highest
// velocity around the node at that end. And every edge is shortened, to make up for the length that
// a path gains by keeping to the edges' few directions.
type graph struct {
	// slowness is in s/m at each node. A border of infinities, as wide as an edge is long, keeps the
	// paths inside without a test.
	slowness grid.Block
	// edges are those that leave every node.
	edges []edge
}

type edge struct {
	// offset is the difference between the places of the edge's ends in the array of nodes.
	offset int
	// halfLength is in metres.
	halfLength float32
}

// newGraph returns the graph for the slowness at each node, and a spacing of the nodes in metres.
func newGraph(slowness grid.Block, dims int, spacing grid.Point) graph {
	var reach grid.Index
	for _, a := range grid.Axes(dims) {
		reach[a] = 2
	}
	box := slowness.Box.Grow(reach)
	g := graph{slowness: filled(box, float32(math.Inf(1)))}
	g.slowness.Copy(slowness)

	var directions []grid.Point
	for i := range single(grid.Index{}).Grow(reach).All() {
		if (i[0]|i[1]|i[2])&1 == 0 {
			continue // This step is twice a shorter one.
		}
		step := grid.Point{float64(i[0]) * spacing[0], float64(i[1]) * spacing[1], float64(i[2]) * spacing[2]}
		d, length := unit(step)
		directions = append(directions, d)
		g.edges = append(g.edges, edge{
			offset:     g.slowness.Offset(i) - g.slowness.Offset(grid.Index{}),
			halfLength: float32(length / 2),
		})
	}
	shortening := float32(widestGapCosine(directions, dims))
	for i := range g.edges {
		g.edges[i].halfLength *= shortening
	}
	return g
}

// filled returns a block with one value in every cell.
func filled(b grid.Box, v float32) grid.Block {
	return grid.Block{Box: b, Data: slices.Repeat([]float32{v}, b.Cells())}
}

// unit returns the unit vector along p, and p's length.
func unit(p grid.Point) (direction grid.Point, length float64) {
	length = math.Sqrt(p[0]*p[0] + p[1]*p[1] + p[2]*p[2])
	return grid.Point{p[0] / length, p[1] / length, p[2] / length}, length
}

// widestGapCosine returns cos θ, where θ is the largest angle between any direction and the nearest
// of those given. A path that keeps to them is at most 1/cos θ times as long as the straight line.
// The directions are symmetric about each axis, so it samples only one octant.
func widestGapCosine(directions []grid.Point, dims int) float64 {
	const n = 60
	least := 1.0
	for x := range n + 1 {
		for y := range (n-x)*(dims-2) + 1 {
			u, _ := unit(grid.Point{float64(x), float64(y), float64(n - x - y)})
			nearest := 0.0
			for _, d := range directions {
				nearest = max(nearest, u[0]*d[0]+u[1]*d[1]+u[2]*d[2])
			}
			least = min(least, nearest)
		}
	}
	return least
}

// travelTimes returns the time in seconds to every node from the nearest of some boxes of nodes,
// by Dijkstra's algorithm.
func (g graph) travelTimes(from []grid.Box) grid.Block {
	slowness := g.slowness.Data
	t := filled(g.slowness.Box, math.MaxFloat32)
	front := traveltime.NewFront(t.Data)
	for _, b := range from {
		for i := range b.All() {
			front.Lower(t.Offset(i), 0)
		}
	}
	for i := range front.Earliest() {
		departure, here := t.Data[i], slowness[i]
		for _, e := range g.edges {
			j := i + e.offset
			// The conversion forbids a fused multiply-add, so that all kinds of processor agree.
			arrival := departure + float32(e.halfLength*(here+slowness[j]))
			if arrival < t.Data[j] {
				front.Lower(j, arrival)
			}
		}
	}
	return t
}
