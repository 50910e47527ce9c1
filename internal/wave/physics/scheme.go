package physics

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// A Scheme is the equation and discretisation that all the shots of a run share.
// It is second order in time.
type Scheme struct {
	Grid      grid.Grid
	Order     int
	Step      float64 // s
	Fastest   float64 // m/s, anywhere in the model
	Frequency float64 // the wavelet's peak, Hz

	Density, Anisotropic bool // whether the rock has them
	FreeSurface          bool // at z = 0
}

func (c Scheme) staggered() bool { return c.Density || c.Anisotropic }

// StableStep returns the time step at which the scheme turns unstable.
func (c Scheme) StableStep() float64 {
	s := kernel.NewStencil(c.Grid.Dims, c.Order, c.Grid.Spacing)
	if c.staggered() {
		return s.StaggeredStableStep(c.Fastest)
	}
	return s.StableStep(c.Fastest)
}

// thickness returns that fraction of the longest dominant wavelength, in cells, within
// limits. It is whole groups of four, which keeps rows aligned.
func (c Scheme) thickness(wavelengths, thinnest, thickest float64) (n grid.Index) {
	for _, a := range grid.Axes(c.Grid.Dims) {
		cells := min(max(wavelengths*c.Fastest/c.Frequency/c.Grid.Spacing[a], thinnest), thickest)
		n[a] = 4 * int(math.Round(cells/4))
	}
	return n
}

// Surround returns a shot's domain and its interior, given the cells in which
// the rock must be true. Around those lie, going outward, the cells over which
// anisotropy fades, then some that match the layers' uniform rock, then the absorbing
// layers, and last a rim where staggered differences keep their outermost fluxes.
func (c Scheme) Surround(rock grid.Box) (domain, interior grid.Box) {
	interior = rock.Grow(c.fade()).Grow(c.margin())
	layer := c.layers()[grid.Z] // rows and their layers then fill whole vectors
	interior.Min[grid.Z] = (interior.Min[grid.Z]-layer)&^(kernel.Block-1) + layer
	interior.Max[grid.Z] = (interior.Max[grid.Z]+layer+kernel.Block-1)&^(kernel.Block-1) - layer
	domain = interior.Grow(c.layers()).Grow(c.margin())
	if c.FreeSurface {
		interior.Min[grid.Z], domain.Min[grid.Z] = 0, 0
	}
	return domain, interior
}

func (c Scheme) layers() grid.Index { return c.thickness(0.25, 12, 24) }

// fade is the thickness over which anisotropy is removed, since a perfectly matched layer can be unstable in it.
func (c Scheme) fade() grid.Index {
	if !c.Anisotropic {
		return grid.Index{}
	}
	return c.thickness(1, 16, 32)
}

// margin is a stencil's radius where differences are staggered. A layer's terms reach that far
// into the interior, and assume that the density does not change along their axis.
func (c Scheme) margin() grid.Index {
	if !c.staggered() {
		return grid.Index{}
	}
	r := float64(c.Order / 2)
	return c.thickness(0, r+1, r+1)
}

// System returns the equations for a shot whose rock must be true in those cells.
func (c Scheme) System(rock grid.Box) System {
	domain, interior := c.Surround(rock)
	return c.system(domain, interior, rock)
}

// Bare returns the equations on the whole grid, with nothing around it.
func (c Scheme) Bare() System { return c.system(c.Grid.Box(), c.Grid.Box(), c.Grid.Box()) }

func (c Scheme) system(domain, interior, rock grid.Box) System {
	s := System{
		Scheme: c, Stencil: kernel.NewStencil(c.Grid.Dims, c.Order, c.Grid.Spacing),
		Domain: domain, Interior: interior, Stages: make([]Stage, 2), rocky: rock,
		live: interior.Grow(c.layers()).Intersect(domain),
	}
	s.UpdateCoefficient = s.add(Coefficient, grid.Index{})
	switch {
	case c.Anisotropic:
		s.tilted()
	case c.Density:
		s.dense()
	default:
		s.acoustic()
	}
	return s
}
