package physics

import (
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// This file states the stability bound, or CFL limit. Every equation here has the form M·ü = −K·u,
// with the diagonal mass M = b/v² and a symmetric stiffness K. Leapfrog is stable while
//
//	dt < 2/√λ
//
// where λ is the largest eigenvalue of M⁻¹K. The CPML does not lower that limit.
//
// With constant density, λ is at most v² times the largest eigenvalue of minus the Laplacian. With
// density or anisotropy, uᵀKu is a sum over the cells j of
//
//	b_j·[ Σ (D⁺uᵀ A_j D⁺u + D⁻uᵀ A_j D⁻u)/2 + (Nu)ᵀ (B − A_j) Nu ]
//
// where Σ runs over the axes, A and B are the 2×2 stiffnesses across and along the symmetry axis, and N
// is the centred derivative along it. By [kernel.StaggeredBound], that is at most b_j·μ_j·Σ E for any
// tilt, with the factor μ of anisotropyFactor. Collecting the terms of each cell i gives
//
//	λ ≤ max over i of (v_i²/b_i) · Σ Σₖ Weights[|k|]·b_(i+k)·μ_(i+k)
//
// The two sides are equal in a uniform medium with μ = 1 + 2ε.
//
// Two things lie outside this proof, and the tests cover them against the largest eigenvalue. The TTI
// kernels average A's coefficients between two cells, and not A itself. And a shot's medium has a
// smoothed η, which changes neither eigenvalue of A or B.

// StableStep returns the stability bound, in seconds, of a uniform medium with the speed c.Fastest.
// Sharp contrasts can lower the bound, which [Scheme.StableStepIn] allows for.
func (c Scheme) StableStep() float64 { return 2 / (c.Fastest * math.Sqrt(c.laplacianEigenvalue())) }

// laplacianEigenvalue returns the largest eigenvalue of minus the scheme's Laplacian, in 1/m².
func (c Scheme) laplacianEigenvalue() float64 {
	if c.staggered() {
		return c.stencil().LargestStaggeredEigenvalue()
	}
	return c.stencil().LargestEigenvalue()
}

// Extremes are limits that a medium keeps in every cell.
type Extremes struct {
	// VP is the highest velocity in m/s, and DensityRatio the highest density over the lowest.
	VP, DensityRatio float64
	// Epsilon is the greatest ε, and Delta the least δ.
	Epsilon, Delta float64
}

// StableStepWithin returns a time step, in seconds, below which every medium within the extremes is stable.
func (c Scheme) StableStepWithin(e Extremes) float64 {
	mu := roughAnisotropyFactor(c.stencil().StaggeredBound(grid.Z), e.Epsilon, e.Delta)
	return c.stepFor(square(e.VP) * e.DensityRatio * mu * c.laplacianEigenvalue())
}

// StableStepIn returns the stability bound, in seconds, that the cells of a box set. The medium must
// cover the box and half the order in cells around it. The least bound over the whole grid holds for
// every shot, wherever its aperture ends.
func (c Scheme) StableStepIn(medium *Properties, box grid.Box) float64 {
	if !c.staggered() {
		var fastest float32
		vp := grid.Block{Box: medium.Box, Data: medium.VP}
		for top := range box.Rows() {
			fastest = max(fastest, slices.Max(vp.Row(top, box.Size()[grid.Z])))
		}
		return c.stepFor(square(float64(fastest)) * c.laplacianEigenvalue())
	}

	s := c.newStiffnessSums(medium)
	greatestSum := float64(slices.Max(s.buoyancy)) * float64(slices.Max(s.mu)) * c.laplacianEigenvalue()
	var lambda float64
	for top := range box.Rows() {
		first := grid.Block{Box: medium.Box}.Offset(top)
		// Velocity mostly grows with depth, so going upward lets most cells be passed over.
		for z := box.Size()[grid.Z] - 1; z >= 0; z-- {
			inverseMass := square(float64(medium.VP[first+z])) / float64(s.buoyancy[first+z])
			if inverseMass*greatestSum > lambda {
				lambda = max(lambda, inverseMass*s.around(first+z, top[grid.Z]+z))
			}
		}
	}
	return c.stepFor(lambda)
}

// stepFor returns the stability bound for the eigenvalue λ of the model, in 1/s².
func (c Scheme) stepFor(lambda float64) float64 {
	allowance := 1e-5 // The kernels round their coefficients to float32.
	if c.Anisotropic {
		allowance = 4e-3 // The buoyancy varies across the padding in which anisotropy is tapered off.
	}
	return 2 / math.Sqrt((1+allowance)*lambda)
}

// stiffnessSums computes Σ Σₖ Weights[|k|]·b_(i+k)·μ_(i+k) for the cells of a medium.
type stiffnessSums struct {
	Scheme
	bounds       [3]kernel.StaggeredBound
	stride       grid.Index
	buoyancy, mu []float32
}

func (c Scheme) newStiffnessSums(medium *Properties) *stiffnessSums {
	n := medium.Box.Size()
	s := &stiffnessSums{
		Scheme:   c,
		stride:   grid.Index{n[grid.Y] * n[grid.Z], n[grid.Z], 1},
		buoyancy: make([]float32, len(medium.VP)),
		mu:       slices.Repeat([]float32{1}, len(medium.VP)),
	}
	for _, a := range grid.Axes(c.Grid.Dims) {
		s.bounds[a] = c.stencil().StaggeredBound(a)
	}
	for i := range s.buoyancy {
		s.buoyancy[i] = float32(medium.buoyancy(i))
	}
	for i, epsilon := range medium.Epsilon {
		s.mu[i] = float32(anisotropyFactor(s.bounds[grid.Z], float64(epsilon), float64(medium.Delta[i])))
	}
	return s
}

// around returns the sum for entry i of the medium, whose depth index is z.
//
// An aperture may end at any cell, whose properties then continue through the padding. So each
// neighbour counts with the greatest b and the greatest μ on the way to it.
func (s *stiffnessSums) around(i, z int) (sum float64) {
	for _, a := range grid.Axes(s.Grid.Dims) {
		weights := &s.bounds[a].Weights
		sum += weights[0] * float64(s.buoyancy[i]*s.mu[i])
		for _, side := range [...]int{-1, +1} {
			b, mu := s.buoyancy[i], s.mu[i]
			for k := 1; k <= s.Order/2; k++ {
				j := i + side*k*s.stride[a]
				if s.FreeSurface && a == grid.Z && z+side*k < 0 {
					j = i - z - (z + side*k) // The medium above a free surface mirrors the one below.
				}
				b, mu = max(b, s.buoyancy[j]), max(mu, s.mu[j])
				sum += weights[k] * float64(b*mu)
			}
		}
	}
	return sum
}

// anisotropyFactor returns the factor μ by which anisotropy raises a cell's stiffness.
//
// The part of a wavefield that is even about the cell meets only A, whose greater eigenvalue is 1 + 2ε.
// The odd part also meets B − A, which has one positive eigenvalue wherever ε > δ. With C that part of
// B − A, it meets at most OddStaggered·A + OddCentred·C. That matters only in strongly anelliptic rock.
// The padding turns isotropic, so μ is at least 1.
func anisotropyFactor(bound kernel.StaggeredBound, epsilon, delta float64) float64 {
	const f = ShearFactorF
	even := max(1, 1+2*epsilon)
	if roughAnisotropyFactor(bound, epsilon, delta) <= even {
		return even
	}
	// A matrix is stored as its two diagonal entries and then the other.
	g := f + 2*epsilon
	eta2 := min(max(2*(epsilon-delta)/g, 0), 1)
	across := [3]float64{1 - f + g*(1-eta2), 1 - f + g*eta2, -g * math.Sqrt(eta2*(1-eta2))}
	along, identity := [3]float64{1, 1 - f, 0}, [3]float64{1, 1, 0}
	negative, positive := stiffnessDifference(epsilon, delta)
	var odd [3]float64
	for k := range odd {
		positivePart := (along[k] - across[k] - negative*identity[k]) * positive / (positive - negative)
		odd[k] = bound.OddStaggered*across[k] + bound.OddCentred*positivePart
	}
	return max(even, (odd[0]+odd[1])/2+math.Hypot((odd[0]-odd[1])/2, odd[2]))
}

// roughAnisotropyFactor is at least anisotropyFactor, for this or any lower ε and any higher δ.
func roughAnisotropyFactor(bound kernel.StaggeredBound, epsilon, delta float64) float64 {
	even := max(1, 1+2*epsilon)
	_, positive := stiffnessDifference(epsilon, delta)
	return max(even, bound.OddStaggered*even+bound.OddCentred*positive)
}

// stiffnessDifference returns the eigenvalues of B − A, whose trace is −2ε and whose determinant is
// −2f(ε − δ).
func stiffnessDifference(epsilon, delta float64) (negative, positive float64) {
	root := math.Sqrt(epsilon*epsilon + 2*ShearFactorF*max(epsilon-delta, 0))
	return -epsilon - root, -epsilon + root
}
