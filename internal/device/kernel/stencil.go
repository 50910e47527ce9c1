package kernel

import (
	"math"

	"rtm.example/rtm/grid"
)

// A Stencil holds the finite-difference weights of one order on one grid. Each array is indexed by
// axis, and then its weight k − 1 belongs to the kth pair of cells from the centre.
type Stencil struct {
	// Dims is 2 or 3. In 2D the weights along y are zero.
	Dims int
	// Radius is half the order: the number of cells that a difference reaches on each side.
	Radius int
	// Second holds the centred second difference D2, in 1/m², and Centre holds its middle weight.
	Second [3][MaxRadius]float32
	Centre [3]float32
	// First holds the centred first difference D1, in 1/m.
	First [3][MaxRadius]float32
}

// NewStencil returns the stencil with an order's Taylor weights, for a spacing in metres.
func NewStencil(dims, order int, spacing grid.Point) *Stencil {
	w := TaylorWeights(order)
	return NewStencilWith([3]Weights{w, w, w}, dims, order, spacing)
}

// NewStencilWith is like NewStencil, with any weights of that order along each axis.
func NewStencilWith(weights [3]Weights, dims, order int, spacing grid.Point) *Stencil {
	s := &Stencil{Dims: dims, Radius: order / 2}
	for _, a := range grid.Axes(dims) {
		h := spacing[a]
		var sum float64
		for k := range s.Radius {
			s.First[a][k] = float32(weights[a].First[k] / h)
			s.Second[a][k] = float32(weights[a].Second[k] / (h * h))
			sum += 2 * float64(s.Second[a][k])
		}
		s.Centre[a] = CentreWeight(sum)
	}
	return s
}

// CentreWeight returns the middle weight of a second difference whose other weights have that sum. It is
// rounded down, because a constant field would grow if all the weights summed to more than zero.
func CentreWeight(sum float64) float32 {
	c := float32(-sum)
	if float64(c) > -sum {
		c = math.Nextafter32(c, -math.MaxFloat32)
	}
	return c
}

// Reach returns how many cells the stencil extends from its centre along each axis.
func (s *Stencil) Reach() grid.Index {
	var n grid.Index
	for _, a := range grid.Axes(s.Dims) {
		n[a] = s.Radius
	}
	return n
}
