package spread

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"rtm.example/rtm/grid"
)

// A Network is the neighbours in a spread, for interpolating between them. Wells that are steeper than
// 60° are not part of it.
type Network struct {
	Nodes []Node
	// Bounds is the smallest box around the nodes in plan view.
	Bounds r2.Box
	// Triangles lists the anticlockwise corners of the triangles that cover the surface, and Links the
	// ends of the pieces of the lines. Neither crosses a hole.
	Triangles [][3]int
	Links     [][2]int
	// LineWidth is the factor from the length of a link to its area.
	LineWidth float64
}

// A Node is the stations at one place in plan view, of which there is usually one.
type Node struct {
	Stations []int
	// At is their mean position, and Patch the patch of them all.
	At grid.Point
	Patch
	// PlanArea is the area in plan view.
	PlanArea float64
}

// Network returns the neighbours in the spread.
func (s *Spread) Network() Network {
	n := Network{Nodes: make([]Node, len(s.sites)), Triangles: s.triangles, LineWidth: s.lineWidth()}
	for i, t := range s.sites {
		patch := s.Patches[t.stations[0]]
		patch.Area *= float64(len(t.stations))
		n.Nodes[i] = Node{t.stations, grid.Point{t.at.X, t.at.Y, t.depth}, patch, t.area}
	}
	if len(s.sites) > 0 {
		n.Bounds = boundsOf(s.positions())
	}
	for _, l := range s.links {
		n.Links = append(n.Links, [2]int{l.a, l.b})
	}
	return n
}

// A Triangle is the positions of three neighbours in plan view.
type Triangle [3]r2.Vec

// sides returns the vectors from corner k to the other two.
func (t Triangle) sides(k int) (u, v r2.Vec) {
	return r2.Sub(t[(k+1)%3], t[k]), r2.Sub(t[(k+2)%3], t[k])
}

// Area returns the triangle's area.
func (t Triangle) Area() float64 { return math.Abs(r2.Cross(t.sides(0))) / 2 }

// Size returns the length of the middle side. In a regular spread it is the larger interval.
func (t Triangle) Size() float64 {
	lengths := [...]float64{distance(t[0], t[1]), distance(t[1], t[2]), distance(t[2], t[0])}
	slices.Sort(lengths[:])
	return lengths[1]
}

// Shares returns the part of the area that each corner stands for.
//
// The area goes to the sides in proportion to the cotangents of the opposite angles, and from each side
// equally to its ends. On square and hexagonal lattices the shares add up to the Voronoi cell. Where
// lines are far apart they add up to the interval along the line times that between the lines. Voronoi
// cells are long and thin there, and a metre of scatter in the positions would change their areas by half.
func (t Triangle) Shares() (shares [3]float64) {
	var weights [3]float64 // The cotangents, times twice the area.
	for k := range weights {
		weights[k] = max(r2.Dot(t.sides(k)), 0)
	}
	scale := t.Area() / (weights[0] + weights[1] + weights[2]) / 2
	for k := range shares {
		shares[k] = scale * (weights[(k+1)%3] + weights[(k+2)%3])
	}
	return shares
}
