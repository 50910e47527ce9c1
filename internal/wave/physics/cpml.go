package physics

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// LayerCost is the work that each absorbing layer of each wavefield adds to a cell in it, in the units of CellCost.
const LayerCost = 2.5

// absorb adds the layers of every side to a wavefield, for which gain is v²·dt² there.
func (s *System) absorb(u Levels, gain int) {
	for _, axis := range grid.Axes(s.Grid.Dims) {
		s.layer(u, gain, axis, s.live.Min[axis], s.Interior.Min[axis], -1)
		s.layer(u, gain, axis, s.Interior.Max[axis], s.live.Max[axis], +1)
	}
}

// layer adds a convolutional perfectly matched layer (Pasalic and McGarry 2010)
// over cells lo to hi of an axis, on the low (−1) or high (+1) side. There
// ∂²p becomes ∂²p + ∂ψ + ζ, where ψ and ζ are recursive convolutions of ∂p and of
// ∂²p + ∂ψ. The terms of different axes add, so edges and corners need no case of their own.
func (s *System) layer(u Levels, gain, axis, lo, hi, side int) {
	if lo == hi {
		return
	}
	var along grid.Index
	along[axis] = s.Stencil.Radius
	layer := s.live.Slab(axis, lo, hi)
	felt := layer.Grow(along).Intersect(s.live) // ∂ψ reaches a radius into the interior
	along[axis] *= 2

	n := felt.Size()[axis]
	table := make([]float32, 2*n)
	for i := lo; i < hi; i++ {
		depth := i - lo + 1
		if side < 0 {
			depth = hi - i
		}
		at := i - felt.Min[axis]
		table[at], table[n+at] = s.damping(float64(depth)/float64(hi-lo), float64(hi-lo)*s.Grid.Spacing[axis])
	}
	profile := s.addOn(Table, grid.Box{Min: grid.Index{0, 0, felt.Min[axis]}, Max: grid.Index{2, 1, felt.Max[axis]}}, grid.Index{})
	s.Fields[profile].Values = table
	psi, zeta := s.addOn(Memory, layer, along), s.addOn(Memory, felt, grid.Index{})
	s.CPMLPsi = append(s.CPMLPsi, Pass{Kind: kernel.CPMLPsi, Axis: axis, On: layer, Fields: []int{psi, u.Now, profile}})
	s.CPMLZeta = append(s.CPMLZeta, Pass{Kind: kernel.CPMLZeta, Axis: axis, On: felt, Fields: []int{u.Next, u.Now, gain, psi, zeta, profile}})
}

// damping returns the weights of input and memory at the fraction x of the way
// through a layer of that thickness in metres. The damping d is set by the
// reflection at normal incidence, far below need since at an angle θ only its
// cos θ-th power is reached. The shift α keeps the lowest frequencies from drifting.
func (c Scheme) damping(x, thickness float64) (a, b float32) {
	const reflection = 1e-12
	d := 3 * c.Fastest * math.Log(1/reflection) / (2 * thickness) * x * x
	alpha := c.Frequency * (1 - 0.9*x)
	decay := math.Exp(-(d + alpha) * c.Step)
	return float32(d / (d + alpha) * (decay - 1)), float32(decay)
}
