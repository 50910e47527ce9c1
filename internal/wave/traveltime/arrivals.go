package traveltime

import (
	"math"
	"slices"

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
	// direction is the unit vector along the edge, and length is in metres.
	direction grid.Point
	length    float64
}

// edges returns the edges that leave every node. It has only the shortest one in each direction.
func (m *Medium) edges() (all []edge) {
	reach := grid.Index{2, 2, 2}
	if m.grid.Dims == 2 {
		reach = grid.Index{3, 0, 3}
	}
	for step := range (grid.Box{Max: grid.Index{1, 1, 1}}).Grow(reach).All() {
		multipleOf := func(n int) bool {
			return step[grid.X]%n == 0 && step[grid.Y]%n == 0 && step[grid.Z]%n == 0
		}
		if !multipleOf(2) && !multipleOf(3) {
			d, length := direction(grid.Point{}, m.grid.Position(step))
			all = append(all, edge{step, d, length})
		}
	}
	return all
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
	box := m.properties.Box
	size := box.Size()
	edges := m.edges()
	times := slices.Repeat([]float32{math.MaxFloat32}, box.Cells())
	front := NewFront(times)
	for i := range m.nodesAround(source).All() {
		front.Lower(m.nearestNode(i), float32(m.Straight(source, m.grid.Position(i))))
	}
	for node := range front.Earliest() {
		at := grid.Index{node / size[grid.Z] / size[grid.Y], node / size[grid.Z] % size[grid.Y], node % size[grid.Z]}
		for _, e := range edges {
			x, y, z := at[grid.X]+e.step[grid.X], at[grid.Y]+e.step[grid.Y], at[grid.Z]+e.step[grid.Z]
			if min(x, y, z) < 0 || x >= size[grid.X] || y >= size[grid.Y] || z >= size[grid.Z] {
				continue
			}
			next := (x*size[grid.Y]+y)*size[grid.Z] + z
			if times[next] <= times[node] {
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

// At returns two times at a receiver, in seconds: the first arrival, and that along the straight ray.
// The first is never later than the second, and in a uniform medium both are exact.
func (a *Arrivals) At(receiver grid.Point) (first, straight float64) {
	m := a.medium
	straight = m.Straight(a.source, receiver)
	first = straight
	for i := range m.nodesAround(receiver).All() {
		node := m.nearestNode(i)
		if t := float64(a.times[node]); t < first {
			d, length := direction(m.grid.Position(i), receiver)
			first = min(first, t+length*(m.slowness(node, d)+m.slownessAt(receiver, d))/2)
		}
	}
	return first, straight
}
