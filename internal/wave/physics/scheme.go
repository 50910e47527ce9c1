package physics

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// A Scheme is the wave equation and its discretisation, which all the shots of a run share.
// It is of second order in time.
type Scheme struct {
	// Grid is the propagation grid, and Order is the order of the differences in space.
	Grid  grid.Grid
	Order int
	// Step is the time step in seconds.
	Step float64
	// Fastest is the highest speed anywhere in the model, in any direction, in m/s.
	Fastest float64
	// Frequency is the wavelet's peak frequency in Hz.
	Frequency float64

	// Density and Anisotropic say whether the medium has a variable density, and VTI or TTI anisotropy.
	Density, Anisotropic bool
	// FreeSurface says that the pressure is zero at z = 0, in place of an absorbing boundary.
	FreeSurface bool
}

// staggered reports whether the Laplacian is the divergence of fluxes that lie between the cells.
func (c Scheme) staggered() bool { return c.Density || c.Anisotropic }

func (c Scheme) stencil() *kernel.Stencil {
	return kernel.NewStencil(c.Grid.Dims, c.Order, c.Grid.Spacing)
}

// System returns the equations for a shot that needs the true model in those cells.
func (c Scheme) System(modelCells grid.Box) System {
	domain, interior := c.Pad(modelCells)
	return c.system(domain, interior, modelCells)
}

// Unpadded returns the equations on the whole grid, with no CPML around it. Benchmarks use it.
func (c Scheme) Unpadded() System { return c.system(c.Grid.Box(), c.Grid.Box(), c.Grid.Box()) }

func (c Scheme) system(domain, interior, modelCells grid.Box) System {
	s := System{
		Scheme:     c,
		Stencil:    c.stencil(),
		Domain:     domain,
		Interior:   interior,
		Stages:     make([]Stage, 2),
		modelCells: modelCells,
		updated:    interior.Grow(c.cpmlCells()).Intersect(domain),
	}
	s.UpdateCoefficient = s.addField(Coefficient, grid.Index{})
	switch {
	case c.Anisotropic:
		s.addTTI()
	case c.Density:
		s.addVariableDensity()
	default:
		s.addAcoustic()
	}
	return s
}
