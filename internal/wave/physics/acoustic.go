package physics

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// This file states the acoustic wave equation. With the buoyancy b = 1/ρ it is
//
//	(b/v²) ∂²p/∂t² = ∇·(b∇p) + source.
//
// With a uniform density and a source that is scaled by b, that is (1/v²) ∂²p/∂t² = ∇²p + source.
//
// For s = √b, the identity ∇·(b∇p) = s·∇²(s·p) − p·s·∇²s turns the spatial term into two Laplacians. Their
// centred differences add up to a sum over pairs of cells, each weighted by sᵢ·sⱼ; see kernel.DensityStep.
// That sum is symmetric, and where the density is uniform it is just the Laplacian. So a zone of uniform
// density can take kernel.AcousticStep, and its border reflects nothing.

func (s *System) addAcousticFields(b *Block) {
	s.addWavefield(b)
	b.profiles = s.addProfiles(b)
	b.UpdateCoefficient = s.addCoefficient(b, 0)
	b.SourceCoefficient = b.UpdateCoefficient
	// The CPML holds for any velocity, so by itself that continues through it.
	b.modelCells = b.Domain
	if s.Density {
		b.SourceCoefficient = s.addCoefficient(b, 0)
		b.RootBuoyancy = s.addCoefficient(b, s.Radius())
	}
	if s.Density || s.Anisotropic {
		b.modelCells = b.Around(s.Grid, s.ModelCells)
	}
}

// acousticStep returns the step of the pressure in an isotropic zone.
func (b *Block) acousticStep(z Zone) Pass {
	pass := Pass{Kind: kernel.AcousticStep, On: z.Cells.Intersect(b.updated), Stencil: b.Stencil, Arguments: []int{
		kernel.StepNext:         b.Waves[0].Next,
		kernel.StepNow:          b.Waves[0].Now,
		kernel.StepCoefficient:  b.UpdateCoefficient,
		kernel.StepProfiles:     b.profiles,
		kernel.StepRootBuoyancy: 0,
	}}
	if z.Density {
		pass.Kind, pass.Arguments[kernel.StepRootBuoyancy] = kernel.DensityStep, b.RootBuoyancy
	} else if b.Depths.IsUniform() && b.Index == 0 && b.Ghosts().Empty() {
		pass.Flags = kernel.EqualRows
	}
	return pass
}

// setAcousticCoefficients computes those of one column.
func (s *System) setAcousticCoefficients(b *Block, c *column) {
	update := c.rows[b.UpdateCoefficient]
	for z, i := range c.entries {
		update[z] = float32(square(float64(c.medium.VP[i]) * s.Step))
	}
	if s.FreeSurface {
		clear(c.between(update, 0, 1)) // The pressure stays zero on a free surface.
	}
	ghostUpdate := c.between(update, b.Stepped.Max[grid.Z], math.MaxInt32)
	if b.Ghosts().Empty() {
		ghostUpdate = nil
	}
	for z := range ghostUpdate {
		ghostUpdate[z] = 1 // The step then leaves the force in a ghost row.
	}
	if !s.Density {
		return
	}
	for z, i := range c.entries {
		buoyancy := WaterDensity / c.medium.Density[i]
		c.rows[b.RootBuoyancy][z] = float32(math.Sqrt(float64(buoyancy)))
		c.rows[b.SourceCoefficient][z] = update[z] / buoyancy
		if z >= len(update)-len(ghostUpdate) {
			update[z] = buoyancy // The step divides the force by that.
		}
	}
}

func square(x float64) float64 { return x * x }
