package physics

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/kernel"
)

// LayerCost is the work that each absorbing layer adds to a cell in it, in interior updates.
const LayerCost = 2.5

// Layer returns the thickness of the absorbing layers in cells: a quarter of the
// longest dominant wavelength, within the range in which more cells still help.
func (c Scheme) Layer() grid.Index {
	const thinnest, thickest = 12, 24
	var n grid.Index
	for _, a := range grid.Axes(c.Grid.Dims) {
		cells := min(max(0.25*c.Fastest/c.Frequency/c.Grid.Spacing[a], thinnest), thickest)
		n[a] = 4 * int(math.Round(cells/4)) // whole groups of four keep rows aligned
	}
	return n
}

// absorb adds a convolutional perfectly matched layer (Pasalic and McGarry 2010)
// over cells lo to hi of an axis, on the low (−1) or high (+1) side. There
// ∂²p becomes ∂²p + ∂ψ + ζ, where ψ and ζ are recursive convolutions of ∂p and of
// ∂²p + ∂ψ. The terms of different axes add, so edges and corners need no case of their own.
func (s *System) absorb(c Scheme, axis, lo, hi, side int) {
	if lo == hi {
		return
	}
	var along grid.Index
	along[axis] = s.Stencil.Radius
	layer := s.Domain.Slab(axis, lo, hi)
	felt := layer.Grow(along).Intersect(s.Domain) // ∂ψ reaches a radius into the interior
	along[axis] *= 2

	n := felt.Size()[axis]
	table := make([]float32, 2*n)
	for i := lo; i < hi; i++ {
		depth := i - lo + 1
		if side < 0 {
			depth = hi - i
		}
		at := i - felt.Min[axis]
		table[at], table[n+at] = c.damping(float64(depth)/float64(hi-lo), float64(hi-lo)*c.Grid.Spacing[axis])
	}
	profile := s.add(Field{Role: Table, Values: table,
		On: grid.Box{Min: grid.Index{0, 0, felt.Min[axis]}, Max: grid.Index{2, 1, felt.Max[axis]}}})
	psi, zeta := s.add(Field{Role: Memory, On: layer, Halo: along}), s.add(Field{Role: Memory, On: felt})
	s.Stages[0] = append(s.Stages[0], Pass{kernel.Slope, axis, layer, []int{psi, s.Now, profile}})
	s.Stages[1] = append(s.Stages[1], Pass{kernel.Absorb, axis, felt, []int{s.Next, s.Now, s.Gain, psi, zeta, profile}})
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
