// Package scattering turns a shot's cross-correlation into its inverse-scattering image.
//
// S and R both obey (b/v²) ∂²p/∂t² = ∇·(bA∇p), with b = 1/ρ. So away from the stations, with C = ∫ S R dt,
//
//	∫ (∂S/∂t · ∂R/∂t / v² − ∇S·A∇R) dt = −∇·(bA∇C) / 2b
//
// and the condition costs one stencil for each shot, and nothing in a time step. In anisotropic rock
// A = (1+2ε)I − 2ε n nᵀ, which has the P wave's speeds along the axis n and across it. That is exact where δ = ε.
// Elsewhere waves that travel the same way still cancel exactly, and reflections are weighted a little differently.
package scattering

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/dsp/separable"
	"rtm.example/rtm/internal/wave/physics"
)

const radius = 4

// Reach returns how far around a cell its value reads C.
func Reach(dims int) grid.Index { return grid.Index{2 * radius, 2 * radius * (dims - 2), 2 * radius} }

// An operator adds up the divergence of the fluxes of c, whose layout out shares.
type operator struct {
	stencil *kernel.Stencil
	c, out  grid.Block
	stride  grid.Index
	rock    physics.Properties
}

// Image returns the inverse-scattering image on the box of c. It is right except within Reach of that box's faces.
// read fills in the rock, in slabs of ascending x. It is nil for isotropic rock of one density.
func Image(g grid.Grid, c grid.Block, read func(*physics.Properties) error) (grid.Block, error) {
	n := c.Box.Size()
	o := operator{stencil: kernel.NewStencil(g.Dims, 2*radius, g.Spacing), c: c, out: grid.NewBlock(c.Box), stride: grid.Index{n[grid.Y] * n[grid.Z], n[grid.Z], 1}}
	fluxes := c.Box.Grow(grid.Index{-radius, -radius * (g.Dims - 2), -radius})
	flux, slope := make([]float32, n[grid.Z]-2*radius), make([]float32, n[grid.Z]-2*radius)
	var density grid.Block
	for slab := range separable.Slabs(fluxes) {
		if o.rock.Box = slab.Grow(grid.Index{1, g.Dims - 2, 1}); read != nil {
			if err := read(&o.rock); err != nil {
				return grid.Block{}, err
			}
		}
		if o.rock.Density != nil {
			if density.Data == nil {
				density = grid.NewBlock(c.Box)
			}
			density.Copy(grid.Block{Box: o.rock.Box, Data: o.rock.Density})
		}
		for top := range slab.Rows() {
			o.isotropic(top, flux)
			if o.rock.Epsilon != nil {
				o.axial(top, flux, slope)
			}
		}
	}
	for i, rho := range density.Data {
		o.out.Data[i] *= rho
	}
	return o.out, nil
}

// isotropic adds the term of b(1+2ε)∇C, for the fluxes half a cell beyond a row.
func (o *operator) isotropic(top grid.Index, flux []float32) {
	at, rock := o.c.Offset(top), grid.Block{Box: o.rock.Box}
	for _, a := range grid.Axes(o.stencil.Dims) {
		o.difference(flux, at, a, o.stencil.Staggered[a], 1)
		if o.rock.Density != nil || o.rock.Epsilon != nil {
			next := top
			next[a]++
			here, there := rock.Offset(top), rock.Offset(next)
			for z := range flux {
				flux[z] *= (o.stiffness(here+z) + o.stiffness(there+z)) / 2
			}
		}
		o.transpose(flux, at, a, o.stencil.Staggered[a], 1)
	}
}

// axial adds the term of −2εb n (n·∇C), for the fluxes in a row.
func (o *operator) axial(top grid.Index, flux, slope []float32) {
	at, cell := o.c.Offset(top), grid.Block{Box: o.rock.Box}.Offset(top)
	clear(slope)
	for _, a := range grid.Axes(o.stencil.Dims) {
		o.difference(flux, at, a, o.stencil.First[a], 0)
		for z, d := range flux {
			slope[z] += o.rock.Axis[a][cell+z] * d
		}
	}
	for _, a := range grid.Axes(o.stencil.Dims) {
		for z, d := range slope {
			flux[z] = -2 * o.rock.Epsilon[cell+z] * o.buoyancy(cell+z) * o.rock.Axis[a][cell+z] * d
		}
		o.transpose(flux, at, a, o.stencil.First[a], 0)
	}
}

func (o *operator) buoyancy(i int) float32 {
	if o.rock.Density == nil {
		return 1
	}
	return 1 / o.rock.Density[i]
}

func (o *operator) stiffness(i int) float32 {
	if o.rock.Epsilon == nil {
		return o.buoyancy(i)
	}
	return o.buoyancy(i) * (1 + 2*o.rock.Epsilon[i])
}
