package kernel

import (
	"math"

	"rtm.example/rtm/grid"
)

// A Stencil holds the centred differences of one order on one grid.
// Weight k-1 belongs to the pair of cells k from the centre.
type Stencil struct {
	Dims, Radius int
	Second       [3][MaxRadius]float32 // 1/m²
	First        [3][MaxRadius]float32 // 1/m
	Staggered    [3][MaxRadius]float32 // 1/m; the first difference half a cell on, with pairs k − ½ from there
}

// NewStencil returns the Taylor weights of an even order up to 2·MaxRadius.
func NewStencil(dims, order int, spacing grid.Point) *Stencil {
	s := &Stencil{Dims: dims, Radius: order / 2}
	for _, a := range grid.Axes(dims) {
		h := spacing[a]
		for k := 1; k <= s.Radius; k++ {
			d := taylor(s.Radius, k)
			s.First[a][k-1] = float32(d / h)
			s.Staggered[a][k-1] = float32(staggered(s.Radius, k) / h)
			s.Second[a][k-1] = float32(2 * d / (float64(k) * h * h))
		}
	}
	return s
}

// taylor returns weight k of the first difference of radius r on a unit grid,
// (−1)^(k+1) r!² / (k (r−k)! (r+k)!). The second difference's is 2/k times it.
func taylor(r, k int) float64 {
	w := -1 / float64(k)
	for j := 1; j <= k; j++ {
		w *= -float64(r-j+1) / float64(r+j)
	}
	return w
}

// staggered returns weight k of the staggered first difference of radius r on a unit grid.
func staggered(r, k int) float64 {
	odd := func(j int) float64 { return float64(2*j - 1) }
	w := 1 / odd(k)
	for j := 1; j <= r; j++ {
		if j != k {
			w *= odd(j) * odd(j) / (odd(j)*odd(j) - odd(k)*odd(k))
		}
	}
	return w
}

// StaggeredStableStep is StableStep for the Laplacian made of two staggered differences.
func (s *Stencil) StaggeredStableStep(v float64) float64 {
	var lambda float64
	for _, weights := range s.Staggered {
		var sum float64
		for _, w := range weights {
			sum += 2 * math.Abs(float64(w))
		}
		lambda += sum * sum
	}
	return 2 / (v * math.Sqrt(lambda))
}

// Reach returns how far the stencil extends along each axis.
func (s *Stencil) Reach() grid.Index {
	var n grid.Index
	for _, a := range grid.Axes(s.Dims) {
		n[a] = s.Radius
	}
	return n
}

// Centre returns the middle cell's weight in the sum of the second differences
// along the axes. It is rounded down: rounded up, a constant field would grow.
func (s *Stencil) Centre(axes ...int) float32 {
	var sum float64
	for _, a := range axes {
		for _, w := range s.Second[a] {
			sum -= 2 * float64(w)
		}
	}
	c := float32(sum)
	if float64(c) > sum {
		c = math.Nextafter32(c, -math.MaxFloat32)
	}
	return c
}

// StableStep returns the time step at which leapfrog turns unstable at speed v:
// 2 / (v·√λ), with λ the magnitude of the Laplacian of a chequerboard.
func (s *Stencil) StableStep(v float64) float64 {
	var lambda float64
	for _, weights := range s.Second {
		for k := 0; k < s.Radius; k += 2 {
			lambda += 4 * float64(weights[k])
		}
	}
	return 2 / (v * math.Sqrt(lambda))
}

// PointsPerWavelength returns the coarsest sampling at which the second
// difference of an order keeps the phase speed within 1%.
func PointsPerWavelength(order int) float64 {
	const step = 0.05
	for n := 2.0; ; n += step {
		theta, symbol := 2*math.Pi/n, 0.0
		for k := 1; k <= order/2; k++ {
			symbol += 4 * taylor(order/2, k) / float64(k) * (1 - math.Cos(float64(k)*theta))
		}
		if math.Sqrt(symbol) >= 0.99*theta {
			return n
		}
	}
}
