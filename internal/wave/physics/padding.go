package physics

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// Pad returns a shot's domain, and the interior that the CPML encloses, given the cells that need
// the true model. Going outward from those cells, the padding consists of
//
//  1. the cells over which anisotropy is tapered to zero,
//  2. a margin in which the medium is the same as in the CPML,
//  3. the CPML, and
//  4. a margin that holds the outermost fluxes of staggered differences.
//
// The constant-density equation needs only the CPML.
func (c Scheme) Pad(modelCells grid.Box) (domain, interior grid.Box) {
	interior = modelCells.Grow(c.anisotropyTaperCells()).Grow(c.marginCells())

	// Each column, with its CPML, is rounded out to whole vectors of the kernels.
	layer := c.cpmlCells()[grid.Z]
	interior.Min[grid.Z] = (interior.Min[grid.Z]-layer)&^(kernel.Block-1) + layer
	interior.Max[grid.Z] = (interior.Max[grid.Z]+layer+kernel.Block-1)&^(kernel.Block-1) - layer

	domain = interior.Grow(c.cpmlCells()).Grow(c.marginCells())
	if c.FreeSurface {
		interior.Min[grid.Z], domain.Min[grid.Z] = 0, 0
	}
	return domain, interior
}

// cpmlCells returns the thickness of the CPML on each axis.
func (c Scheme) cpmlCells() grid.Index { return c.thickness(0.25, 12, 24) }

// anisotropyTaperCells returns the thickness over which anisotropy is removed. That is done because
// a perfectly matched layer can be unstable in an anisotropic medium.
func (c Scheme) anisotropyTaperCells() grid.Index {
	if !c.Anisotropic {
		return grid.Index{}
	}
	return c.thickness(1, 16, 32)
}

// marginCells returns about a stencil's radius if the differences are staggered. The CPML's terms
// reach that far into the interior, and assume that the density does not change across the layer.
func (c Scheme) marginCells() grid.Index {
	if !c.staggered() {
		return grid.Index{}
	}
	radius := float64(c.Order / 2)
	return c.thickness(0, radius+1, radius+1)
}

// thickness returns wavelengths · Fastest / Frequency as a number of cells on each axis, clamped
// between two limits. It rounds to a multiple of four, which keeps rows aligned in memory.
func (c Scheme) thickness(wavelengths, fewestCells, mostCells float64) (n grid.Index) {
	for _, a := range grid.Axes(c.Grid.Dims) {
		cells := min(max(wavelengths*c.Fastest/c.Frequency/c.Grid.Spacing[a], fewestCells), mostCells)
		n[a] = 4 * int(math.Round(cells/4))
	}
	return n
}
