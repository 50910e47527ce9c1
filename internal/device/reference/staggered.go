package reference

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// flux sets flux = stiffness·D⁺ now along each axis, with the mean stiffness of the two cells.
func flux(s *kernel.Stencil, f *fields, i grid.Index) {
	now, stiffness := &f[kernel.FluxNow], &f[kernel.FluxStiffness]
	for _, axis := range grid.Axes(s.Dims) {
		mean := (stiffness.at(i) + stiffness.at(moved(i, axis, 1))) / 2
		f[kernel.FluxX+axis].set(i, mean*staggeredDifference(s, now, axis, i))
	}
}

// axialFlux sets the axial fluxes of the TTI wavefields p and m to pp·p′ + pm·m′ and pm·p′ + mm·m′,
// where p′ and m′ are their derivatives along the symmetry axis.
func axialFlux(s *kernel.Stencil, f *fields, i grid.Index) {
	var dp, dm float64
	for _, axis := range grid.Axes(s.Dims) {
		n := f[kernel.AxialAxisX+axis].at(i)
		dp += n * firstDifference(s, &f[kernel.AxialNowP], axis, i)
		dm += n * firstDifference(s, &f[kernel.AxialNowM], axis, i)
	}
	pp, pm, mm := f[kernel.AxialPP].at(i), f[kernel.AxialPM].at(i), f[kernel.AxialMM].at(i)
	f[kernel.AxialFluxP].set(i, pp*dp+pm*dm)
	f[kernel.AxialFluxM].set(i, pm*dp+mm*dm)
}

// divergenceStep is DensityStep, next = 2·now − next + c·Σ D⁻ flux. If tti is set it is TTIStep,
// which adds Σ D1(n·g) to the sum, for the symmetry axis n and the axial flux g.
func divergenceStep(s *kernel.Stencil, f *fields, i grid.Index, tti bool) {
	var divergence float64
	for _, axis := range grid.Axes(s.Dims) {
		// D⁻ at a cell is D⁺ at the cell before.
		divergence += staggeredDifference(s, &f[kernel.StepFluxX+axis], axis, moved(i, axis, -1))
		if !tti {
			continue
		}
		n, g := &f[kernel.StepAxisX+axis], &f[kernel.StepAxialFlux]
		for k := 1; k <= s.Radius; k++ {
			before, after := moved(i, axis, -k), moved(i, axis, k)
			divergence += float64(s.First[axis][k-1]) * (n.at(after)*g.at(after) - n.at(before)*g.at(before))
		}
	}
	leapfrog(f, i, divergence)
}
