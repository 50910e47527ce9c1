// Package traveltime estimates when the waves of one source arrive, from rays through a coarse copy of the model.
package traveltime

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/wave/physics"
)

// These bound the nodes of a Medium, and so the time and memory that a shot spends on it.
const mostNodes2D, mostNodes3D = 1 << 13, 1 << 16

// Bytes bounds the memory of a Medium, of the reading of it and of its [Arrivals].
const Bytes = 64 * mostNodes3D

// A Model gives the earth's properties on a box of any grid that shares its frame.
type Model interface {
	Properties(g grid.Grid, rock *physics.Properties) error
}

// A Medium is the part of a model through which waves pass between some stations, on a grid of nodes.
type Medium struct {
	grid grid.Grid
	rock physics.Properties
}

// Read returns the medium around some stations, given in the local coordinates of the model's grid. It reaches below them by
// half their horizontal extent, which is about as deep as a diving wave goes. Its nodes are a quarter of a wavelength
// apart, or more around a large spread.
func Read(model Model, whole grid.Grid, stations []grid.Point, wavelength float64) (*Medium, error) {
	low, high := stations[0], stations[0]
	for _, p := range stations {
		for a, x := range p {
			low[a], high[a] = min(low[a], x), max(high[a], x)
		}
	}
	diving := high[grid.Z] + math.Hypot(high[grid.X]-low[grid.X], high[grid.Y]-low[grid.Y])/2
	high[grid.Z] = max(high[grid.Z], min(diving, whole.Extent()[grid.Z]))

	m, mostNodes := &Medium{}, mostNodes3D
	if whole.Dims == 2 {
		mostNodes = mostNodes2D
	}
	for h := wavelength / 4; ; h *= 1.2 {
		spacing := grid.Point{h, h, max(h/2, wavelength/8)} // the earth changes fastest with depth
		m.rock.Box = grid.Box{Max: grid.Index{1, 1, 1}}
		for _, a := range grid.Axes(whole.Dims) {
			spacing[a] = min(spacing[a], whole.Extent()[a]/2)
			m.rock.Box = m.rock.Box.Slab(a, int(math.Floor(low[a]/spacing[a]))-1, int(math.Ceil(high[a]/spacing[a]))+2)
		}
		if m.grid = whole.Respaced(spacing); m.rock.Box.Cells() <= mostNodes || h > 1e9 {
			return m, model.Properties(m.grid, &m.rock)
		}
	}
}

// slowness returns 1/V at a node, for a ray with the unit direction d. At the angle θ from the symmetry axis
//
//	1/V² = (cos²θ + sin²θ/(1 + 2ε) + 2(ε − δ) sin²θ cos²θ/(1 + 2ε)) / vp²
//
// which is exact along the axis, across it and where ε = δ, and right to first order elsewhere.
func (m *Medium) slowness(node int, d grid.Point) float64 {
	r := &m.rock
	if r.Epsilon == nil {
		return 1 / float64(r.VP[node])
	}
	var cos float64
	for a, n := range r.Axis {
		cos += float64(n[node]) * d[a]
	}
	epsilon, delta, c := float64(r.Epsilon[node]), float64(r.Delta[node]), cos*cos
	return math.Sqrt(c+(1-c)*(1+2*(epsilon-delta)*c)/(1+2*epsilon)) / float64(r.VP[node])
}

// node returns the place in the medium's arrays of a node, or of the nearest one if it lies outside.
func (m *Medium) node(i grid.Index) int {
	b := m.rock.Box
	for a := range i {
		i[a] = min(max(i[a], b.Min[a]), b.Max[a]-1)
	}
	return grid.Block{Box: b}.Offset(i)
}

// slownessAt interpolates the slowness in depth, in the column nearest to a point.
func (m *Medium) slownessAt(p, d grid.Point) float64 {
	h := m.grid.Spacing
	above, below := math.Modf(p[grid.Z] / h[grid.Z])
	i := grid.Index{int(math.Round(p[grid.X] / h[grid.X])), int(math.Round(p[grid.Y] / h[grid.Y])), int(above)}
	upper := m.slowness(m.node(i), d)
	i[grid.Z]++
	return upper + max(below, 0)*(m.slowness(m.node(i), d)-upper)
}

// Straight returns the time along the straight line from p to q: that of the direct wave, where the medium is uniform.
func (m *Medium) Straight(p, q grid.Point) (time float64) {
	d, length := direction(p, q)
	pieces := 1.0
	for _, a := range grid.Axes(m.grid.Dims) {
		pieces = max(pieces, math.Ceil(math.Abs(q[a]-p[a])/m.grid.Spacing[a]))
	}
	for k := 0.5; k < pieces; k++ {
		var at grid.Point
		for a := range at {
			at[a] = p[a] + (q[a]-p[a])*k/pieces
		}
		time += length / pieces * m.slownessAt(at, d)
	}
	return time
}

// direction returns the unit vector from p to q, which is zero if they coincide, and their distance.
func direction(p, q grid.Point) (d grid.Point, length float64) {
	for a := range d {
		d[a] = q[a] - p[a]
		length += d[a] * d[a]
	}
	length = math.Sqrt(length)
	for a := range d {
		d[a] /= max(length, math.SmallestNonzeroFloat64)
	}
	return d, length
}
