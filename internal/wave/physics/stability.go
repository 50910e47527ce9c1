package physics

import (
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/wave/mesh"
)

// This file states the stability bound, or CFL limit. Every equation here has the form M·ü = −K·u,
// with the diagonal mass M = b/v² and a symmetric stiffness K. Leapfrog is stable while
//
//	dt < 2/√λ
//
// where λ is the largest eigenvalue of M⁻¹K. The CPML does not lower that limit.
//
// Let Λ(θ) and D(θ) be the responses of −D2 and D1 to a wave of θ radians per cell. For the field s·u, with
// s = √b, the term with density is −D2 plus the potential V = (D2 s)/s. No eigenvalue of A or B exceeds
// μ = max(1, 1 + 2ε). So with the isotropic part β of either wavefield, and a sum over the axes,
//
//	λ ≤ max over the cells of v²·Σ max over θ of [ β·(Λ + V) + (μ − β)·(D + e)² ] / h²
//
// Here e = Σ |dₖ|·(sₖ/s − 1) is the most that a change in density adds to D1, whose weights are d. D vanishes
// where Λ is greatest, so anisotropy hardly shortens the step. The two sides are equal in a uniform medium, if
// that is isotropic. In an anisotropic one the step falls short by up to 7%.
//
// Taking each cell by itself is a proof only for isotropic media on a uniform grid. The tests check the rest
// against the largest eigenvalue.

// An axisBound evaluates the bound's term of one axis, for a spacing of 1.
type axisBound struct {
	weights *kernel.Weights
	radius  int
	// second and first hold Λ and D from θ = π/2 to π, where the greatest value lies.
	second, first [33]float64
}

func newAxisBound(weights *kernel.Weights, order int) *axisBound {
	b := &axisBound{weights: weights, radius: order / 2}
	for i := range b.second {
		theta := math.Pi / 2 * (1 + float64(i)/float64(len(b.second)-1))
		b.second[i], b.first[i] = weights.SecondResponse(theta), weights.FirstResponse(theta)
	}
	return b
}

// A densityTerms holds V and e, for a spacing of 1.
type densityTerms struct{ potential, excess float64 }

// add adds the cell k cells away, whose s lies between two multiples of that of the middle cell.
func (t *densityTerms) add(w *kernel.Weights, k int, least, greatest float64) {
	t.potential += max(w.Second[k-1]*(least-1), w.Second[k-1]*(greatest-1))
	t.excess += math.Abs(w.First[k-1]) * (greatest - 1)
}

// term returns the axis's term for the greatest ε nearby.
func (b *axisBound) term(epsilon float64, density densityTerms) (greatest float64) {
	if epsilon <= 0 && density.excess == 0 {
		return b.second[len(b.second)-1] + density.potential
	}
	mu := 1 + 2*max(epsilon, 0)
	for _, beta := range [...]float64{1, 1 - ShearFactorF} {
		for i, second := range b.second {
			greatest = max(greatest, beta*(second+density.potential)+(mu-beta)*square(b.first[i]+density.excess))
		}
	}
	return greatest
}

// worstTerm is term for any medium in which no two densities differ by more than that ratio.
func (b *axisBound) worstTerm(anisotropic bool, epsilon, densityRatio float64) float64 {
	var density densityTerms
	for k := 1; k <= b.radius && densityRatio > 1; k++ {
		for range 2 {
			density.add(b.weights, k, 1/math.Sqrt(densityRatio), math.Sqrt(densityRatio))
		}
	}
	if !anisotropic {
		density.excess = 0
	}
	return b.term(epsilon, density)
}

// inverseAreas returns Σ 1/h² over some spacings in metres.
func inverseAreas(spacings []float64) (sum float64) {
	for _, h := range spacings {
		sum += 1 / (h * h)
	}
	return sum
}

// gridBound returns the bound of the axes of Grid, which have Taylor weights, and their Σ 1/h².
func (c Scheme) gridBound() (*axisBound, float64) {
	weights := kernel.TaylorWeights(c.Order)
	return newAxisBound(&weights, c.Order), inverseAreas(grid.PerAxis(c.Grid.Dims, c.Grid.Spacing))
}

// StableStep returns the stability bound on Grid, in seconds, of a uniform and isotropic medium with the speed
// c.Fastest. Sharp contrasts can lower the bound, which [Scheme.StableStepIn] allows for.
func (c Scheme) StableStep() float64 {
	bound, areas := c.gridBound()
	return 2 / (c.Fastest * math.Sqrt(areas*bound.term(0, densityTerms{})))
}

// Extremes are limits that a medium keeps in every cell.
type Extremes struct {
	// VP is the highest velocity in m/s, and DensityRatio the highest density over the lowest.
	VP, DensityRatio float64
	// Epsilon is the greatest ε.
	Epsilon float64
}

// StableStepWithin returns a time step on Grid, in seconds, below which every medium within the extremes is stable.
func (c Scheme) StableStepWithin(e Extremes) float64 {
	bound, areas := c.gridBound()
	return c.stepFor(square(e.VP) * areas * bound.worstTerm(c.Anisotropic, e.Epsilon, e.DensityRatio))
}

// StableStepIn returns the stability bound, in seconds, that the cells of a box of Grid set. The medium must
// cover the box and half the order in cells around it. The least bound over the whole grid holds for
// every shot, wherever its aperture ends.
func (c Scheme) StableStepIn(medium *Properties, box grid.Box) float64 {
	bound, areas := c.gridBound()
	epsilon, densityRatio := 0.0, 1.0
	if c.Anisotropic {
		epsilon = float64(slices.Max(medium.Epsilon))
	}
	if c.Density {
		densityRatio = float64(slices.Max(medium.Density) / slices.Min(medium.Density))
	}
	worst := areas * bound.worstTerm(c.Anisotropic, epsilon, densityRatio)

	var lambda float64
	for top := range box.Rows() {
		first := grid.Block{Box: medium.Box}.Offset(top)
		// Velocity mostly grows with depth, so going upward lets most cells be passed over.
		for z := box.Size()[grid.Z] - 1; z >= 0; z-- {
			squaredSpeed := square(float64(medium.VP[first+z]))
			switch {
			case squaredSpeed*worst <= lambda:
			case densityRatio == 1:
				lambda = squaredSpeed * worst
			default:
				lambda = max(lambda, squaredSpeed*c.termsAround(bound, medium, epsilon, first+z, top[grid.Z]+z))
			}
		}
	}
	return c.stepFor(lambda)
}

// termsAround returns the sum over the axes for entry i of a medium with density, whose depth index is z.
//
// An aperture may end at any cell, whose properties then continue through the padding. So each
// neighbour counts with the worst density on the way to it.
func (c Scheme) termsAround(bound *axisBound, medium *Properties, epsilon float64, i, z int) (sum float64) {
	n := medium.Box.Size()
	stride := grid.Index{n[grid.Y] * n[grid.Z], n[grid.Z], 1}
	for _, a := range grid.Axes(c.Grid.Dims) {
		var density densityTerms
		for _, side := range [...]int{-1, +1} {
			least, greatest := 1.0, 1.0
			for k := 1; k <= bound.radius; k++ {
				j := i + side*k*stride[a]
				if c.FreeSurface && a == grid.Z && z+side*k < 0 {
					j = i - z - (z + side*k) // The medium above a free surface mirrors the one below.
				}
				ratio := math.Sqrt(float64(medium.Density[i] / medium.Density[j]))
				least, greatest = min(least, ratio), max(greatest, ratio)
				density.add(bound.weights, k, least, greatest)
			}
		}
		if !c.Anisotropic {
			density.excess = 0
		}
		sum += bound.term(epsilon, density) / square(c.Grid.Spacing[a])
	}
	return sum
}

// stepFor returns the stability bound for the eigenvalue λ of the model, in 1/s².
func (c Scheme) stepFor(lambda float64) float64 {
	allowance := 1e-5 // The kernels round their coefficients to float32.
	if c.Anisotropic {
		allowance = 1e-3 // They round the anisotropy further, and the greatest value may lie between two θ.
	}
	return 2 / math.Sqrt((1+allowance)*lambda)
}

// A MeshBound gives the stability bound of any blocks on one depth axis, for every medium within its limits.
type MeshBound struct {
	scheme Scheme
	// horizontal holds each row's term of x or y, times v². vertical holds that of z, times v²/h².
	horizontal, vertical []float64
	// belowSeam holds what horizontal becomes in the top rows of a coarse block. The block above computes their
	// anisotropy, with first differences that stay true up to the coarse block's shortest waves.
	belowSeam []float64
}

// NewMeshBound returns the bound for a mesh's depths, weights and limits. It does not look at the blocks.
func (c Scheme) NewMeshBound(m *mesh.Mesh) *MeshBound {
	b := &MeshBound{scheme: c}
	across, down := newAxisBound(&m.Weights[grid.X], c.Order), newAxisBound(&m.Weights[grid.Z], c.Order)
	for row, limits := range m.Limits {
		epsilon, densityRatio := 0.0, 1.0
		for near := row - c.Reach(); near <= row+c.Reach(); near++ {
			other := m.LimitsOf(near)
			epsilon = max(epsilon, other.Epsilon)
			if c.Density {
				densityRatio = max(densityRatio, limits.GreatestDensity/other.LeastDensity)
			}
		}
		const seamResponse = 6 // This is the greatest (θ·gain of P)².
		squaredSpeed, term := square(limits.VP), across.worstTerm(c.Anisotropic, epsilon, densityRatio)
		b.horizontal = append(b.horizontal, squaredSpeed*term)
		b.belowSeam = append(b.belowSeam, squaredSpeed*(term+2*epsilon*densityRatio*seamResponse))
		term = down.worstTerm(c.Anisotropic, epsilon, densityRatio)
		b.vertical = append(b.vertical, squaredSpeed*term/square(m.Depths.Height(row)))
	}
	return b
}

// StableStep returns the stability bound with those blocks, in seconds.
func (b *MeshBound) StableStep(blocks []mesh.Block) float64 {
	const allowance = 1.01 // This covers the change of height from row to row, and the ripple of P.
	var lambda float64
	for i, block := range blocks {
		end := len(b.vertical)
		if i+1 < len(blocks) {
			end = min(end, blocks[i+1].FirstRow)
		}
		areas := inverseAreas(block.Spacing[:b.scheme.Grid.Dims-1])
		for row := block.FirstRow; row < end; row++ {
			horizontal := b.horizontal[row]
			if i > 0 && row < block.FirstRow+b.scheme.Reach() {
				horizontal = b.belowSeam[row]
			}
			lambda = max(lambda, horizontal*areas+b.vertical[row])
		}
	}
	return b.scheme.stepFor(allowance * lambda)
}
