package active

import (
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/wave/traveltime"
)

// A graph joins each node of a lattice to those within a few steps. Its shortest paths bound travel times from below:
// each half of an edge is crossed at the fastest speed around its end, and edges are shortened by
// the most that keeping to their directions can add to a straight line.
type graph struct {
	slowness grid.Block // with a rim of infinities as wide as an edge is long
	edges    []edge
}

type edge struct {
	offset int
	half   float32 // m
}

// newGraph takes the slowness at each node, and the metres between nodes.
func newGraph(slowness grid.Block, dims int, spacing grid.Point) graph {
	var reach grid.Index
	for _, a := range grid.Axes(dims) {
		reach[a] = 2
	}
	box := slowness.Box.Grow(reach)
	g := graph{slowness: grid.Block{Box: box, Data: slices.Repeat([]float32{float32(math.Inf(1))}, box.Cells())}}
	g.slowness.Copy(slowness)
	var directions []grid.Point
	for i := range (grid.Box{Max: grid.Index{1, 1, 1}}).Grow(reach).All() {
		if (i[0]|i[1]|i[2])&1 == 0 {
			continue // twice a shorter edge
		}
		d, length := unit(grid.Point{float64(i[0]) * spacing[0], float64(i[1]) * spacing[1], float64(i[2]) * spacing[2]})
		directions = append(directions, d)
		g.edges = append(g.edges, edge{g.slowness.Offset(i) - g.slowness.Offset(grid.Index{}), float32(length / 2)})
	}
	shorter := float32(widestGap(directions, dims))
	for i := range g.edges {
		g.edges[i].half *= shorter
	}
	return g
}

func unit(p grid.Point) (direction grid.Point, length float64) {
	length = math.Sqrt(p[0]*p[0] + p[1]*p[1] + p[2]*p[2])
	return grid.Point{p[0] / length, p[1] / length, p[2] / length}, length
}

// widestGap returns the cosine of the largest angle between any direction and the nearest of these,
// which are symmetric about each axis. A path along them is at most its inverse times as long as a straight one.
func widestGap(directions []grid.Point, dims int) float64 {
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

// times returns the seconds from the nearest of the boxes of nodes to every node, by Dijkstra's algorithm.
func (g graph) times(from []grid.Box) grid.Block {
	slowness := g.slowness.Data
	t := grid.Block{Box: g.slowness.Box, Data: slices.Repeat([]float32{math.MaxFloat32}, len(slowness))}
	f := traveltime.NewFront(t.Data)
	for _, b := range from {
		for i := range b.All() {
			f.Lower(t.Offset(i), 0)
		}
	}
	for i := range f.Earliest() {
		now, here := t.Data[i], slowness[i]
		for _, e := range g.edges {
			j := i + e.offset
			if then := now + float32(e.half*(here+slowness[j])); then < t.Data[j] { // the conversion forbids fusing, so that all processors agree
				f.Lower(j, then)
			}
		}
	}
	return t
}
