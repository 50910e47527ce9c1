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
	// Second holds the centred second difference D2, in 1/m². [Stencil.Centre] gives its middle weight.
	Second [3][MaxRadius]float32
	// First holds the centred first difference D1, in 1/m.
	First [3][MaxRadius]float32
	// Staggered holds D⁺, the first difference half a cell forward, in 1/m. Its kth pair of cells
	// lies k − ½ cells from that point.
	Staggered [3][MaxRadius]float32
}

// NewStencil returns the Taylor weights of an even order up to 2·MaxRadius, for a spacing in metres.
func NewStencil(dims, order int, spacing grid.Point) *Stencil {
	s := &Stencil{Dims: dims, Radius: order / 2}
	for _, a := range grid.Axes(dims) {
		h := spacing[a]
		for k := 1; k <= s.Radius; k++ {
			d := centredWeight(s.Radius, k)
			s.First[a][k-1] = float32(d / h)
			s.Staggered[a][k-1] = float32(staggeredWeight(s.Radius, k) / h)
			s.Second[a][k-1] = float32(2 * d / (float64(k) * h * h))
		}
	}
	return s
}

// centredWeight returns weight k of the centred first difference of radius r on a unit grid:
//
//	(−1)^(k+1) r!² / (k (r − k)! (r + k)!)
//
// Weight k of the second difference is 2/k times as much.
func centredWeight(r, k int) float64 {
	w := -1 / float64(k)
	for j := 1; j <= k; j++ {
		w *= -float64(r-j+1) / float64(r+j)
	}
	return w
}

// staggeredWeight returns weight k of the staggered first difference of radius r on a unit grid:
//
//	1/(2k − 1) · Π (2j − 1)² / ((2j − 1)² − (2k − 1)²), over j = 1 … r with j ≠ k
func staggeredWeight(r, k int) float64 {
	odd := func(j int) float64 { return float64(2*j - 1) }
	w := 1 / odd(k)
	for j := 1; j <= r; j++ {
		if j != k {
			w *= odd(j) * odd(j) / (odd(j)*odd(j) - odd(k)*odd(k))
		}
	}
	return w
}

// Reach returns how many cells the stencil extends from its centre along each axis.
func (s *Stencil) Reach() grid.Index {
	var n grid.Index
	for _, a := range grid.Axes(s.Dims) {
		n[a] = s.Radius
	}
	return n
}

// Centre returns the middle cell's weight in the sum of the second differences along some axes.
// It is rounded down, because a constant field would grow if all the weights summed to more than zero.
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

// LargestEigenvalue returns the largest eigenvalue of minus the Laplacian Σ D2, in 1/m². It belongs to
// the wavefield whose sign alternates from cell to cell, and is 4·Σ wₖ over the axes and the odd k.
func (s *Stencil) LargestEigenvalue() (lambda float64) {
	for _, weights := range s.Second {
		for k := 0; k < s.Radius; k += 2 {
			lambda += 4 * float64(weights[k])
		}
	}
	return lambda
}

// A StaggeredBound bounds the squares of a stencil's first differences along one axis by the squares
// of the values uₖ, which lie k cells from the centre. With E = Σ Weights[|k|]·uₖ², and with D⁺u and
// D⁻u the staggered differences on the two sides of the centre,
//
//	((D⁺u)² + (D⁻u)²)/2 ≤ E
//
// The two are equal if the sign of u alternates. Both split into a term from the part of u that is
// even about the centre and one from the odd part. Only the odd part has a centred difference, and
// for that part
//
//	((D⁺u)² + (D⁻u)²)/2 ≤ OddStaggered·E        (D1 u)² ≤ OddCentred·E
//
// All three follow from the Cauchy-Schwarz inequality.
type StaggeredBound struct {
	// Weights are in 1/m².
	Weights                  [MaxRadius + 1]float64
	OddStaggered, OddCentred float64
}

// StaggeredBound returns the bound along one of the stencil's axes.
func (s *Stencil) StaggeredBound(axis int) StaggeredBound {
	var w [MaxRadius + 2]float64 // w[k] is the magnitude of the kth pair's weight.
	var total float64
	for k := 1; k <= s.Radius; k++ {
		w[k] = math.Abs(float64(s.Staggered[axis][k-1]))
		total += 2 * w[k]
	}
	var b StaggeredBound
	b.Weights[0] = total * w[1]
	for k := 1; k <= s.Radius; k++ {
		staggered, centred := w[k]-w[k+1], 2*float64(s.First[axis][k-1])
		b.Weights[k] = total * (w[k] + w[k+1]) / 2
		b.OddStaggered += staggered * staggered / (2 * b.Weights[k])
		b.OddCentred += centred * centred / (2 * b.Weights[k])
	}
	return b
}

// LargestStaggeredEigenvalue is [Stencil.LargestEigenvalue] for the Laplacian Σ D⁻D⁺ of the steps
// with density or TTI. Each axis adds (2·Σ|wₖ|)².
func (s *Stencil) LargestStaggeredEigenvalue() (lambda float64) {
	for _, weights := range s.Staggered {
		var sum float64
		for _, w := range weights {
			sum += 2 * math.Abs(float64(w))
		}
		lambda += sum * sum
	}
	return lambda
}

// PointsPerWavelength returns the fewest grid points per wavelength at which the numerical
// dispersion of an order's second difference slows a wave by at most 1%. A wave that advances
// θ radians per cell has the relative phase velocity √(2·Σ wₖ·(1 − cos kθ)) / θ.
func PointsPerWavelength(order int) float64 {
	const step = 0.05
	for n := 2.0; ; n += step {
		theta := 2 * math.Pi / n
		var symbol float64
		for k := 1; k <= order/2; k++ {
			symbol += 4 * centredWeight(order/2, k) / float64(k) * (1 - math.Cos(float64(k)*theta))
		}
		if math.Sqrt(symbol) >= 0.99*theta {
			return n
		}
	}
}
