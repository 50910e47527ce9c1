// Package scattering computes the inverse-scattering imaging condition from a shot's
// cross-correlation image. That condition cancels the low-wavenumber noise that waves make where
// they travel in the same direction.
//
// The source wavefield S and the receiver wavefield R both obey (b/v²) ∂²p/∂t² = ∇·(bA∇p), where
// b = 1/ρ is the buoyancy. So, away from the sources and receivers, and with C = ∫ S R dt,
//
//	∫ (∂S/∂t · ∂R/∂t / v² − ∇S·A∇R) dt = −∇·(bA∇C) / 2b
//
// The left side is the imaging condition, and this package computes the right side. It costs one
// stencil for each shot, and nothing in a time step.
//
// In an isotropic medium A is the identity. In an anisotropic one A = (1+2ε)I − 2ε n nᵀ, which gives
// the P wave its speeds along the symmetry axis n and across it. That is exact where δ = ε.
// Elsewhere, waves that travel the same way still cancel exactly, and reflections are weighted a
// little differently.
package scattering

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/dsp/separable"
	"rtm.example/rtm/internal/wave/physics"
)

// radius is the half-width of a first derivative, in cells. The derivatives are of eighth order.
const radius = 4

// Reach returns how many cells of C, on each side of a cell, its value in the image depends on.
func Reach(dims int) grid.Index { return onEachAxis(dims, 2*radius) }

// onEachAxis returns n for each axis of a grid, and so 0 for y in 2D.
func onEachAxis(dims, n int) grid.Index { return grid.Index{n, n * (dims - 2), n} }

// Image returns the inverse-scattering image on the box of the cross-correlation c. It is valid
// except within [Reach] of the faces of that box.
//
// The function read fills in the earth properties, and is called for slabs of ascending x. An
// isotropic medium of constant density has the quicker [Isotropic].
func Image(g grid.Grid, c grid.Block, read func(*physics.Properties) error) (grid.Block, error) {
	o := newOperator(g, c)
	interior := c.Box.Grow(onEachAxis(g.Dims, -radius))
	var density grid.Block
	for slab := range separable.Slabs(interior) {
		o.medium.Box = slab.Grow(onEachAxis(g.Dims, 1))
		if err := read(&o.medium); err != nil {
			return grid.Block{}, err
		}
		if o.medium.Density != nil {
			if density.Data == nil {
				density = grid.NewBlock(c.Box)
			}
			density.Copy(grid.Block{Box: o.medium.Box, Data: o.medium.Density})
		}
		for top := range slab.Rows() {
			o.addIsotropicTerm(top)
			if o.medium.Epsilon != nil {
				o.addAxialTerm(top)
			}
		}
	}
	for i, rho := range density.Data { // This is the division by b.
		o.out.Data[i] *= rho
	}
	return o.out, nil
}

// An operator accumulates −½ ∇·(bA∇C) in out, one row of the flux bA∇C at a time.
type operator struct {
	dims int
	// centred and staggered are the first derivatives along each axis.
	centred, staggered [3]derivative
	// c and out cover the same box.
	c, out grid.Block
	// medium holds the properties of the current slab, and of one cell around it.
	medium physics.Properties
	// flux and alongAxis are scratch rows.
	flux, alongAxis []float32
}

func newOperator(g grid.Grid, c grid.Block) *operator {
	n := c.Box.Size()
	o := &operator{
		dims:      g.Dims,
		c:         c,
		out:       grid.NewBlock(c.Box),
		flux:      make([]float32, n[grid.Z]-2*radius),
		alongAxis: make([]float32, n[grid.Z]-2*radius),
	}
	stencil := kernel.NewStencil(g.Dims, 2*radius, g.Spacing)
	for a, stride := range [3]int{n[grid.Y] * n[grid.Z], n[grid.Z], 1} {
		o.centred[a] = derivative{weights: stencil.First[a], stride: stride}
		o.staggered[a] = derivative{weights: stencil.Staggered[a], stride: stride, stagger: 1}
	}
	return o
}

// addIsotropicTerm adds the part whose flux is b(1+2ε)∇C, for the row that begins at the cell top.
// Each component of that flux lies half a cell beyond the row.
func (o *operator) addIsotropicTerm(top grid.Index) {
	start, flux := o.c.Offset(top), o.flux
	medium := grid.Block{Box: o.medium.Box}
	for _, a := range grid.Axes(o.dims) {
		o.staggered[a].apply(flux, o.c, start)
		next := top
		next[a]++
		here, there := medium.Offset(top), medium.Offset(next)
		for z := range flux {
			flux[z] *= (o.stiffness(here+z) + o.stiffness(there+z)) / 2
		}
		o.staggered[a].addHalfTranspose(o.out, flux, start)
	}
}

// addAxialTerm adds the part whose flux is −2εb n (n·∇C), for the row that begins at the cell top.
func (o *operator) addAxialTerm(top grid.Index) {
	start, flux, alongAxis := o.c.Offset(top), o.flux, o.alongAxis
	cell := grid.Block{Box: o.medium.Box}.Offset(top)
	clear(alongAxis)
	for _, a := range grid.Axes(o.dims) {
		o.centred[a].apply(flux, o.c, start)
		for z, d := range flux {
			alongAxis[z] += o.medium.Axis[a][cell+z] * d
		}
	}
	for _, a := range grid.Axes(o.dims) {
		for z, d := range alongAxis {
			i := cell + z
			flux[z] = -2 * o.medium.Epsilon[i] * o.buoyancy(i) * o.medium.Axis[a][i] * d
		}
		o.centred[a].addHalfTranspose(o.out, flux, start)
	}
}

// buoyancy returns b = 1/ρ in cell i of the medium.
func (o *operator) buoyancy(i int) float32 {
	if o.medium.Density == nil {
		return 1
	}
	return 1 / o.medium.Density[i]
}

// stiffness returns b(1+2ε) in cell i of the medium.
func (o *operator) stiffness(i int) float32 {
	if o.medium.Epsilon == nil {
		return o.buoyancy(i)
	}
	return o.buoyancy(i) * (1 + 2*o.medium.Epsilon[i])
}
