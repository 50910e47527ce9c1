package traveltime

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"rtm.example/rtm/grid"
)

// Arrivals holds the first-arrival times of one source at the nodes of a medium, by the
// shortest-path method (Moser 1991, Geophysics 56). The paths keep to a few directions, so the times
// are a few per cent late.
type Arrivals struct {
	medium *Medium
	source grid.Point
	// times holds the time in seconds at each node.
	times []float32
}

// An edge joins a node to one that is a few steps away.
type edge struct {
	step grid.Index
	// offset is the distance between its nodes in the medium's arrays.
	offset int
	// direction is the unit vector along the edge, and length is in metres.
	direction r3.Vec
	length    float64
}

// edges returns the edges that leave every node, and the most steps that they take along each axis. It has
// only the shortest one in each direction.
func (m *Medium) edges() (all []edge, reach grid.Index) {
	reach = grid.Index{2, 2, 2}
	if m.grid.Dims == 2 {
		reach = grid.Index{3, 0, 3}
	}
	nodes := grid.Block{Box: grid.Box{Max: m.properties.Box.Size()}}
	for step := range (grid.Box{Max: grid.Index{1, 1, 1}}).Grow(reach).All() {
		multipleOf := func(n int) bool {
			return step[grid.X]%n == 0 && step[grid.Y]%n == 0 && step[grid.Z]%n == 0
		}
		if !multipleOf(2) && !multipleOf(3) {
			d, length := direction(grid.Point{}, m.grid.Position(step))
			all = append(all, edge{step, nodes.Offset(step), d, length})
		}
	}
	return all, reach
}

// nodesAround returns the nodes within two cells of a point.
func (m *Medium) nodesAround(p grid.Point) grid.Box {
	b := m.properties.Box
	for _, a := range grid.Axes(m.grid.Dims) {
		cell := int(math.Floor(p[a] / m.grid.Spacing[a]))
		b = b.Slab(a, cell-1, cell+3)
	}
	return b.Intersect(m.properties.Box)
}

// FirstArrivals computes the first arrivals of a source, by Dijkstra's algorithm. The nodes around
// the source start with the times of straight rays.
func (m *Medium) FirstArrivals(source grid.Point) *Arrivals {
	times := slices.Repeat([]float32{math.MaxFloat32}, m.properties.Box.Cells())
	front := NewFront(times)
	for i := range m.nodesAround(source).All() {
		front.Lower(m.nearestNode(i), float32(m.Straight(source, m.grid.Position(i))))
	}
	size := m.properties.Box.Size()
	nx, ny, nz := size[grid.X], size[grid.Y], size[grid.Z]
	edges, reach := m.edges()
	for node := range front.Earliest() {
		x, y, z := node/nz/ny, node/nz%ny, node%nz
		nearFace := min(x, nx-1-x) < reach[grid.X] || min(y, ny-1-y) < reach[grid.Y] || min(z, nz-1-z) < reach[grid.Z]
		for k := range edges {
			e := &edges[k]
			if nearFace && (beyond(x+e.step[grid.X], nx) || beyond(y+e.step[grid.Y], ny) || beyond(z+e.step[grid.Z], nz)) {
				continue
			}
			// Most edges cannot be quicker in any direction, which is far cheaper to find out than their time.
			next := node + e.offset
			if times[node]+float32(e.length*(m.leastSlowness[node]+m.leastSlowness[next])/2) >= times[next] {
				continue
			}
			crossing := e.length * (m.slowness(node, e.direction) + m.slowness(next, e.direction)) / 2
			if t := times[node] + float32(crossing); t < times[next] {
				front.Lower(next, t)
			}
		}
	}
	return &Arrivals{m, source, times}
}

// beyond reports whether the index i lies outside an axis of n nodes.
func beyond(i, n int) bool { return i < 0 || i >= n }

// At returns two times at a receiver, in seconds: the first arrival, and that along the straight ray.
// The first is never later than the second, and in a uniform medium both are exact.
func (a *Arrivals) At(receiver grid.Point) (first, straight float64) {
	m := a.medium
	straight = m.Straight(a.source, receiver)
	first = straight
	around, here := m.nodesAround(receiver), m.locate(vector(receiver))
	for i := range around.Rows() {
		for node := m.nearestNode(i); i[grid.Z] < around.Max[grid.Z]; node, i[grid.Z] = node+1, i[grid.Z]+1 {
			if t := float64(a.times[node]); t < first {
				d, length := direction(m.grid.Position(i), receiver)
				first = min(first, t+length*(m.slowness(node, d)+m.slownessIn(here, d))/2)
			}
		}
	}
	return first, straight
}
