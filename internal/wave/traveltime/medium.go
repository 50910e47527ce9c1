// Package traveltime estimates the first-arrival and direct-wave times of one source, from rays
// through a coarse copy of the model. It also gives the moveout for a cross-line offset in 2D.
package traveltime

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/wave/physics"
)

// These bound the nodes of a Medium, and so the time and memory that a shot spends on it.
const mostNodes2D, mostNodes3D = 1 << 13, 1 << 16

// Bytes bounds the memory that it takes to read a Medium, hold it, and compute its [Arrivals].
const Bytes = 64 * mostNodes3D

// A Model gives the earth's properties on any grid that has the model's own origin and axes.
type Model interface {
	// Properties fills in the properties of the cells into.Box of the grid g.
	Properties(g grid.Grid, into *physics.Properties) error
}

// A Medium is the part of a model through which waves pass between some stations, sampled on a
// coarse grid of nodes.
type Medium struct {
	grid       grid.Grid
	properties physics.Properties
	// leastSlowness holds, for each node, a slowness that no direction falls below.
	leastSlowness []float64
}

// Read returns the medium around some stations, which are given in the local coordinates of the
// model's grid. The medium's nodes are a quarter of a wavelength apart, and half as far in depth.
// Around a large spread they are further apart, to limit their number.
func Read(model Model, whole grid.Grid, stations []grid.Point, wavelength float64) (*Medium, error) {
	mostNodes := mostNodes3D
	if whole.Dims == 2 {
		mostNodes = mostNodes2D
	}
	low, high := rayBounds(whole, stations)
	m := &Medium{}
	for h := wavelength / 4; ; h *= 1.2 {
		spacing := grid.Point{h, h, max(h/2, wavelength/8)} // The earth changes fastest with depth.
		nodes := grid.Box{Max: grid.Index{1, 1, 1}}
		for _, a := range grid.Axes(whole.Dims) {
			spacing[a] = min(spacing[a], whole.Extent()[a]/2)
			nodes = nodes.Slab(a, int(math.Floor(low[a]/spacing[a]))-1, int(math.Ceil(high[a]/spacing[a]))+2)
		}
		if nodes.Cells() <= mostNodes || h > 1e9 {
			m.grid = whole.Respaced(spacing)
			m.properties.Box = nodes
			if err := model.Properties(m.grid, &m.properties); err != nil {
				return nil, err
			}
			m.leastSlowness = leastSlownesses(&m.properties)
			return m, nil
		}
	}
}

// leastSlownesses returns a lower bound on [Medium.slowness] at each node, which is exact without anisotropy.
func leastSlownesses(p *physics.Properties) []float64 {
	least := make([]float64, len(p.VP))
	for node, vp := range p.VP {
		least[node] = 1 / float64(vp)
		if p.Epsilon != nil {
			epsilon, delta := float64(p.Epsilon[node]), float64(p.Delta[node])
			least[node] *= math.Sqrt(min(1, 1/(1+2*epsilon)) + min(0, epsilon-delta)/2/(1+2*epsilon))
		}
	}
	return least
}

// rayBounds returns the corners of the region in which first arrivals travel between the stations.
// It reaches below them by half their horizontal extent, which is about as deep as a diving wave goes.
func rayBounds(whole grid.Grid, stations []grid.Point) (low, high grid.Point) {
	low, high = stations[0], stations[0]
	for _, p := range stations {
		for a, x := range p {
			low[a] = min(low[a], x)
			high[a] = max(high[a], x)
		}
	}
	divingDepth := high[grid.Z] + math.Hypot(high[grid.X]-low[grid.X], high[grid.Y]-low[grid.Y])/2
	high[grid.Z] = max(high[grid.Z], min(divingDepth, whole.Extent()[grid.Z]))
	return low, high
}

// slowness returns 1/V in s/m at a node, for a ray with the unit direction d. At the angle θ from
// the symmetry axis, with Thomsen's ε and δ, the group velocity V is taken to be
//
//	1/V² = (cos²θ + sin²θ/(1 + 2ε) + 2(ε − δ) sin²θ cos²θ/(1 + 2ε)) / vp²
//
// which is exact along the axis, across it and where ε = δ, and right to first order elsewhere.
func (m *Medium) slowness(node int, d r3.Vec) float64 {
	p := &m.properties
	if p.Epsilon == nil {
		return m.leastSlowness[node]
	}
	cos := float64(p.Axis[grid.X][node])*d.X + float64(p.Axis[grid.Y][node])*d.Y + float64(p.Axis[grid.Z][node])*d.Z
	epsilon, delta := float64(p.Epsilon[node]), float64(p.Delta[node])
	cos2 := cos * cos
	return math.Sqrt(cos2+(1-cos2)*(1+2*(epsilon-delta)*cos2)/(1+2*epsilon)) / float64(p.VP[node])
}

// nearestNode returns the place in the medium's arrays of node i, or of the nearest node if i lies
// outside the medium.
func (m *Medium) nearestNode(i grid.Index) int {
	b, node := &m.properties.Box, 0
	for a := range i {
		n := b.Max[a] - b.Min[a]
		node = node*n + min(max(i[a]-b.Min[a], 0), n-1)
	}
	return node
}

// A location lies between two nodes of a column, a fraction of the way from the upper to the lower.
type location struct {
	upper, lower int
	fraction     float64
}

// locate returns the location of a point in the nearest column of nodes.
func (m *Medium) locate(p r3.Vec) location {
	h := &m.grid.Spacing
	level, fraction := math.Modf(p.Z / h[grid.Z])
	x, y, z := int(math.Round(p.X/h[grid.X])), int(math.Round(p.Y/h[grid.Y])), int(level)
	return location{m.nearestNode(grid.Index{x, y, z}), m.nearestNode(grid.Index{x, y, z + 1}), max(fraction, 0)}
}

// slownessIn returns the slowness at a location, for the direction d. It interpolates linearly in depth.
func (m *Medium) slownessIn(l location, d r3.Vec) float64 {
	upper, lower := m.slowness(l.upper, d), m.slowness(l.lower, d)
	return upper + l.fraction*(lower-upper)
}

// Straight returns the travel time in seconds along the straight ray from p to q, by the midpoint
// rule. In a uniform medium that is the time of the direct wave.
func (m *Medium) Straight(p, q grid.Point) (time float64) {
	d, length := direction(p, q)
	segments := 1.0
	for _, a := range grid.Axes(m.grid.Dims) {
		segments = max(segments, math.Ceil(math.Abs(q[a]-p[a])/m.grid.Spacing[a]))
	}
	from, ray := vector(p), r3.Sub(vector(q), vector(p))
	for k := 0.5; k < segments; k++ {
		at := r3.Add(from, r3.Vec{X: ray.X * k / segments, Y: ray.Y * k / segments, Z: ray.Z * k / segments})
		time += length / segments * m.slownessIn(m.locate(at), d)
	}
	return time
}

// direction returns the unit vector from p to q, and their distance. If they coincide, both are zero.
func direction(p, q grid.Point) (d r3.Vec, length float64) {
	d = r3.Sub(vector(q), vector(p))
	length = math.Sqrt(r3.Norm2(d))
	if length == 0 {
		return r3.Vec{}, 0
	}
	return r3.Scale(1/length, d), length
}

// vector returns a point as a struct, which the compiler keeps in registers as it does no array.
func vector(p grid.Point) r3.Vec { return r3.Vec{X: p[grid.X], Y: p[grid.Y], Z: p[grid.Z]} }
