package reference

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// midway returns a coefficient half a cell beyond i along an axis: the mean of the two cells.
func midway(coefficient *array, axis int, i grid.Index) float64 {
	return (coefficient.at(i) + coefficient.at(moved(i, axis, 1))) / 2
}

// flux sets flux = b·D⁺ now along each axis.
func flux(s *kernel.Stencil, f *fields, i grid.Index) {
	for _, axis := range grid.Axes(s.Dims) {
		b := midway(&f[kernel.FluxBuoyancy], axis, i)
		f[kernel.FluxX+axis].set(i, b*staggeredDifference(s, &f[kernel.FluxNow], axis, i))
	}
}

// A ttiMatrix is a symmetric matrix that acts on the two TTI wavefields.
type ttiMatrix struct{ pp, pm, mm float64 }

// acrossAxis returns the matrix A of kernel.TTIFlux for a buoyancy b, a stiffness a and a coupling τ.
func acrossAxis(b, a, tau float64) ttiMatrix {
	shear := (1 - kernel.ShearFactorF) * b
	return ttiMatrix{pp: shear + a, pm: a * tau, mm: shear + a*tau*tau}
}

// alongAxis returns the matrix B of kernel.TTIFlux.
func alongAxis(b, tau float64) ttiMatrix {
	return acrossAxis(b, kernel.ShearFactorF*b/(1+tau*tau), -tau)
}

// ttiFlux sets the fluxes of the wavefields u = (p, m) to A·D⁺ u along each axis, and their axial
// fluxes to (B − A)·Σ n·D1 u, where n is the symmetry axis.
func ttiFlux(s *kernel.Stencil, f *fields, i grid.Index) {
	p, m := &f[kernel.TiltedNowP], &f[kernel.TiltedNowM]
	b, a, tau := &f[kernel.TiltedBuoyancy], &f[kernel.TiltedStiffness], &f[kernel.TiltedCoupling]
	var axialP, axialM float64 // These become the derivatives along n.
	for _, axis := range grid.Axes(s.Dims) {
		across := acrossAxis(midway(b, axis, i), midway(a, axis, i), midway(tau, axis, i))
		dp, dm := staggeredDifference(s, p, axis, i), staggeredDifference(s, m, axis, i)
		f[kernel.TiltedPFluxX+axis].set(i, across.pp*dp+across.pm*dm)
		f[kernel.TiltedMFluxX+axis].set(i, across.pm*dp+across.mm*dm)

		n := f[kernel.TiltedAxisX+axis].at(i)
		axialP += n * firstDifference(s, p, axis, i)
		axialM += n * firstDifference(s, m, axis, i)
	}
	across := acrossAxis(b.at(i), a.at(i), tau.at(i))
	along := alongAxis(b.at(i), tau.at(i))
	pp, pm, mm := along.pp-across.pp, along.pm-across.pm, along.mm-across.mm
	f[kernel.TiltedAxialP].set(i, pp*axialP+pm*axialM)
	f[kernel.TiltedAxialM].set(i, pm*axialP+mm*axialM)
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
