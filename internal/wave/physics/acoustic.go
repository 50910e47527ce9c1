package physics

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// addAcoustic states the constant-density acoustic wave equation,
//
//	(1/v²) ∂²p/∂t² = ∇²p + source.
func (s *System) addAcoustic() {
	p := s.addWavefield()
	s.addPass(UpdateStage, kernel.AcousticStep, []int{
		kernel.StepNext:        p.Next,
		kernel.StepNow:         p.Now,
		kernel.StepCoefficient: s.UpdateCoefficient,
	})
	s.addCPML(p, s.UpdateCoefficient)
	s.SourceCoefficient = s.UpdateCoefficient
	s.CellCost = 1
	// This CPML holds for any velocity, so the true model continues through it.
	s.modelCells = s.Domain

	coefficient, dt := s.UpdateCoefficient, s.Step
	s.coefficientRows = func(_ grid.Index, properties *Properties, entries []int, rows [][]float32) {
		for z, i := range entries {
			rows[coefficient][z] = float32(square(float64(properties.VP[i]) * dt))
		}
	}
}

// addVariableDensity states the acoustic wave equation with the buoyancy b = 1/ρ,
//
//	(b/v²) ∂²p/∂t² = ∇·(b∇p) + source.
//
// With a uniform density and a source that is scaled by b, it has the solutions of the
// constant-density equation.
func (s *System) addVariableDensity() {
	p := s.addWavefield()
	divergenceCoefficient := s.addField(Coefficient, grid.Index{}) // (v·dt)²/b
	buoyancy, flux := s.addAveraged(), s.addFlux()
	s.addPass(FluxStage, kernel.Flux, []int{
		kernel.FluxX:        flux[grid.X],
		kernel.FluxY:        flux[grid.Y],
		kernel.FluxZ:        flux[grid.Z],
		kernel.FluxNow:      p.Now,
		kernel.FluxBuoyancy: buoyancy,
	})
	s.addPass(UpdateStage, kernel.DensityStep, []int{
		kernel.StepNext:        p.Next,
		kernel.StepNow:         p.Now,
		kernel.StepCoefficient: divergenceCoefficient,
		kernel.StepFluxX:       flux[grid.X],
		kernel.StepFluxY:       flux[grid.Y],
		kernel.StepFluxZ:       flux[grid.Z],
	})
	s.setFusedPass([]int{
		kernel.FusedNextP:       p.Next,
		kernel.FusedNowP:        p.Now,
		kernel.FusedCoefficient: divergenceCoefficient,
		kernel.FusedBuoyancy:    buoyancy,
	})
	s.addCPML(p, s.UpdateCoefficient)
	s.SourceCoefficient = divergenceCoefficient
	s.CellCost = 3

	coefficient, dt := s.UpdateCoefficient, s.Step
	s.coefficientRows = func(_ grid.Index, properties *Properties, entries []int, rows [][]float32) {
		for z, i := range entries {
			vdt2 := square(float64(properties.VP[i]) * dt)
			b := properties.buoyancy(i)
			rows[coefficient][z] = float32(vdt2)
			rows[divergenceCoefficient][z] = float32(vdt2 / b)
			rows[buoyancy][z] = float32(b)
		}
	}
}

// addAveraged adds a coefficient of the fluxes. A flux lies between two cells and takes their mean,
// so the coefficient has a halo of one cell.
func (s *System) addAveraged() int {
	var halo grid.Index
	for _, a := range grid.Axes(s.Grid.Dims) {
		halo[a] = 1
	}
	return s.addField(Coefficient, halo)
}

// addFlux adds the fields in which the flux stage leaves one wavefield's flux along each axis.
func (s *System) addFlux() [3]int {
	flux := s.addVector(Scratch)
	for _, a := range grid.Axes(s.Grid.Dims) {
		// The flux of cell −1 lies as far above a free surface as that of cell 0 lies below it.
		s.share(FluxStage, Mirror{Field: flux[a], Sign: 1, Shift: -1})
	}
	return flux
}

func square(x float64) float64 { return x * x }
