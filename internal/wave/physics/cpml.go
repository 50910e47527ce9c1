package physics

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// This file states the absorbing boundary, a convolutional perfectly matched layer (CPML) for the
// second-order wave equation (Pasalic and McGarry 2010, SEG Expanded Abstracts). In a layer across
// the axis x, the term ∂²p/∂x² becomes ∂²p/∂x² + ∂ψ/∂x + ζ. The CPML update of the two memory
// variables in each time step is
//
//	ψ ← b·ψ + a·∂p/∂x
//	ζ ← b·ζ + a·(∂²p/∂x² + ∂ψ/∂x)
//
// The kernels kernel.CPMLPsi and kernel.CPMLZeta carry it out. The terms of different axes add, so
// edges and corners need no treatment of their own.

// CPMLCost is the work that one layer of one wavefield adds to a cell in it, in the units of System.CellCost.
const CPMLCost = 2.5

// addCPML adds a layer on every side of a wavefield, whose coefficient is (v·dt)² in the layers.
func (s *System) addCPML(u Levels, coefficient int) {
	for _, axis := range grid.Axes(s.Grid.Dims) {
		s.addCPMLSide(u, coefficient, axis, s.updated.Min[axis], s.Interior.Min[axis], -1)
		s.addCPMLSide(u, coefficient, axis, s.Interior.Max[axis], s.updated.Max[axis], +1)
	}
}

// addCPMLSide adds the layer over the cells lo to hi of an axis, on its low (−1) or high (+1) side.
func (s *System) addCPMLSide(u Levels, coefficient, axis, lo, hi, side int) {
	if lo == hi {
		return // This side is a free surface.
	}
	var radius, psiHalo grid.Index
	radius[axis] = s.Stencil.Radius
	psiHalo[axis] = 2 * s.Stencil.Radius
	layer := s.updated.Slab(axis, lo, hi)
	// The derivative of ψ reaches one stencil radius into the interior.
	affected := layer.Grow(radius).Intersect(s.updated)

	// The damping profile has a in its first row and b in its second.
	first, n := affected.Min[axis], affected.Size()[axis]
	values := make([]float32, 2*n)
	thickness := float64(hi - lo)
	for i := lo; i < hi; i++ {
		depth := i - lo + 1
		if side < 0 {
			depth = hi - i
		}
		values[i-first], values[n+i-first] = s.cpmlWeights(float64(depth)/thickness, thickness*s.Grid.Spacing[axis])
	}
	profile := s.addFieldOn(Table, grid.Box{Min: grid.Index{0, 0, first}, Max: grid.Index{2, 1, first + n}}, grid.Index{})
	s.Fields[profile].Values = values

	psi := s.addFieldOn(Memory, layer, psiHalo)
	zeta := s.addFieldOn(Memory, affected, grid.Index{})
	s.CPMLPsi = append(s.CPMLPsi, Pass{Kind: kernel.CPMLPsi, Axis: axis, On: layer, Arguments: []int{
		kernel.PsiMemory:  psi,
		kernel.PsiNow:     u.Now,
		kernel.PsiProfile: profile,
	}})
	s.CPMLZeta = append(s.CPMLZeta, Pass{Kind: kernel.CPMLZeta, Axis: axis, On: affected, Arguments: []int{
		kernel.ZetaNext:        u.Next,
		kernel.ZetaNow:         u.Now,
		kernel.ZetaCoefficient: coefficient,
		kernel.ZetaPsi:         psi,
		kernel.ZetaMemory:      zeta,
		kernel.ZetaProfile:     profile,
	}})
}

// cpmlWeights returns the weights a and b at the fraction x of the way through a layer whose
// thickness is L metres (Komatitsch and Martin 2007, Geophysics 72):
//
//	d = 3·v·ln(1/R)·x² / (2L),   b = exp(−(d + α)·dt),   a = d·(b − 1)/(d + α).
//
// R is the reflection coefficient at normal incidence. It is set far below what is needed there,
// because a wave at the angle θ is reflected by R to the power cos θ. The frequency shift α keeps
// the lowest frequencies from drifting.
func (c Scheme) cpmlWeights(x, thickness float64) (a, b float32) {
	const reflection = 1e-12
	d := 3 * c.Fastest * math.Log(1/reflection) / (2 * thickness) * x * x
	alpha := c.Frequency * (1 - 0.9*x)
	decay := math.Exp(-(d + alpha) * c.Step)
	return float32(d / (d + alpha) * (decay - 1)), float32(decay)
}
