package traveltime

import (
	"math"
	"slices"

	"rtm.example/rtm/grid"
)

// Arrivals are the times at which the first wave of a source reaches each node of a medium. They follow the shortest
// paths between the nodes (Moser 1991, Geophysics 56). Those keep to a few directions, and so are a few per cent late.
type Arrivals struct {
	medium *Medium
	source grid.Point
	times  []float32
}

// A link joins a node to one a few steps away.
type link struct {
	step      grid.Index
	direction grid.Point
	length    float64
}

// links returns those from any node, in every direction that has no shorter one.
func (m *Medium) links() (all []link) {
	reach := grid.Index{2, 2, 2}
	if m.grid.Dims == 2 {
		reach = grid.Index{3, 0, 3}
	}
	for step := range (grid.Box{Max: grid.Index{1, 1, 1}}).Grow(reach).All() {
		multipleOf := func(n int) bool { return step[grid.X]%n == 0 && step[grid.Y]%n == 0 && step[grid.Z]%n == 0 }
		if !multipleOf(2) && !multipleOf(3) {
			d, length := direction(grid.Point{}, m.grid.Position(step))
			all = append(all, link{step, d, length})
		}
	}
	return all
}

// around returns the nodes within two cells of a point.
func (m *Medium) around(p grid.Point) grid.Box {
	b := m.rock.Box
	for _, a := range grid.Axes(m.grid.Dims) {
		cell := int(math.Floor(p[a] / m.grid.Spacing[a]))
		b = b.Slab(a, cell-1, cell+3)
	}
	return b.Intersect(m.rock.Box)
}

// FirstArrivals returns the first arrivals of a source.
func (m *Medium) FirstArrivals(source grid.Point) *Arrivals {
	box, links := m.rock.Box, m.links()
	size, layout := box.Size(), grid.Block{Box: box}
	times := slices.Repeat([]float32{math.MaxFloat32}, box.Cells())
	front := NewFront(times)
	for i := range m.around(source).All() {
		front.Lower(layout.Offset(i), float32(m.Straight(source, m.grid.Position(i))))
	}
	for node := range front.Earliest() {
		at := grid.Index{node / size[grid.Z] / size[grid.Y], node / size[grid.Z] % size[grid.Y], node % size[grid.Z]}
		for _, l := range links {
			x, y, z := at[grid.X]+l.step[grid.X], at[grid.Y]+l.step[grid.Y], at[grid.Z]+l.step[grid.Z]
			if min(x, y, z) < 0 || x >= size[grid.X] || y >= size[grid.Y] || z >= size[grid.Z] {
				continue
			}
			next := (x*size[grid.Y]+y)*size[grid.Z] + z
			if times[next] <= times[node] {
				continue
			}
			crossing := l.length * (m.slowness(node, l.direction) + m.slowness(next, l.direction)) / 2
			if t := times[node] + float32(crossing); t < times[next] {
				front.Lower(next, t)
			}
		}
	}
	return &Arrivals{m, source, times}
}

// At returns the times at which the first wave, and the one along the straight line, reach a receiver.
// The first is never the later of the two, and in a uniform medium both are exact.
func (a *Arrivals) At(receiver grid.Point) (first, straight float64) {
	m := a.medium
	straight = m.Straight(a.source, receiver)
	first = straight
	for i := range m.around(receiver).All() {
		node := m.node(i)
		if t := float64(a.times[node]); t < first {
			d, length := direction(m.grid.Position(i), receiver)
			first = min(first, t+length*(m.slowness(node, d)+m.slownessAt(receiver, d))/2)
		}
	}
	return first, straight
}
