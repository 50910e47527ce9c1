package physics

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/dsp/signal"
)

// ShearFactorF is f = 1 − vs²/vp² in the TTI equations. The P wave's travel times hardly depend on it.
const ShearFactorF = 0.85

// addTTI states the self-adjoint pseudo-acoustic system of Bube, Washbourne, Ergas and Nemeth (2016,
// SEG Expanded Abstracts) for a transversely isotropic medium whose symmetry axis is n. It couples
// the pressure p to an auxiliary wavefield m. With b = 1/ρ, η² = 2(ε−δ)/(f+2ε), c = fη√(1−η²),
// and the derivatives along the axis p′ = n·∇p and m′ = n·∇m:
//
//	(b/v²) ∂²p/∂t² = ∇·b[(1+2ε)∇p + n(−(2ε+fη²)p′ + c m′)] + b·source
//	(b/v²) ∂²m/∂t² = ∇·b[(1−f)∇m + n(c p′ + fη² m′)]
//
// Each discrete divergence is minus the transpose of its gradient, so the system is stable under any
// tilt as long as ε ≥ δ. VTI is the case of a vertical axis.
func (s *System) addTTI() {
	coefficient := func() int { return s.addField(Coefficient, grid.Index{}) }
	p, m := s.addWavefield(), s.addWavefield()
	divergenceCoefficient := coefficient() // (v·dt)²/b
	shearCoefficient := coefficient()      // (1−f)(v·dt)², for the CPML of m
	axis := s.addVector(Coefficient)
	// The flux along the axis is pp·p′ + pm·m′ for p, and pm·p′ + mm·m′ for m.
	pp, pm, mm := coefficient(), coefficient(), coefficient()

	var stiffness, axialFlux [2]int
	for i, u := range s.Waves {
		var flux [3]int
		stiffness[i], flux = s.addFlux(u)
		axialFlux[i] = s.addField(Scratch, s.Stencil.Reach())
		s.share(FluxStage, Mirror{Field: axialFlux[i], Sign: 1})
		s.addPass(UpdateStage, kernel.TTIStep, []int{
			kernel.StepNext: u.Next, kernel.StepNow: u.Now, kernel.StepCoefficient: divergenceCoefficient,
			kernel.StepFluxX: flux[grid.X], kernel.StepFluxY: flux[grid.Y], kernel.StepFluxZ: flux[grid.Z],
			kernel.StepAxisX: axis[grid.X], kernel.StepAxisY: axis[grid.Y], kernel.StepAxisZ: axis[grid.Z],
			kernel.StepAxialFlux: axialFlux[i],
		})
	}
	s.addPass(FluxStage, kernel.AxialFlux, []int{
		kernel.AxialFluxP: axialFlux[0], kernel.AxialNowP: p.Now,
		kernel.AxialFluxM: axialFlux[1], kernel.AxialNowM: m.Now,
		kernel.AxialAxisX: axis[grid.X], kernel.AxialAxisY: axis[grid.Y], kernel.AxialAxisZ: axis[grid.Z],
		kernel.AxialPP: pp, kernel.AxialPM: pm, kernel.AxialMM: mm,
	})
	s.setFusedPass([]int{
		kernel.FusedNextP: p.Next, kernel.FusedNowP: p.Now, kernel.FusedStiffnessP: stiffness[0],
		kernel.FusedNextM: m.Next, kernel.FusedNowM: m.Now, kernel.FusedStiffnessM: stiffness[1],
		kernel.FusedAxisX: axis[grid.X], kernel.FusedAxisY: axis[grid.Y], kernel.FusedAxisZ: axis[grid.Z],
		kernel.FusedPP: pp, kernel.FusedPM: pm, kernel.FusedMM: mm,
		kernel.FusedCoefficient: divergenceCoefficient,
	})
	s.SourceCoefficient = divergenceCoefficient
	s.addCPML(p, s.UpdateCoefficient)
	s.addCPML(m, shearCoefficient)
	s.CellCost = 11

	system := *s
	s.coefficientRows = func(top grid.Index, properties *Properties, entries []int, rows [][]float32) {
		for z, i := range entries {
			c := system.ttiCell(grid.Index{top[grid.X], top[grid.Y], top[grid.Z] + z}, properties, i)
			vdt2, b := c.squaredSpeed*square(system.Step), c.buoyancy
			set := func(field int, v float64) { rows[field][z] = float32(v) }
			set(system.UpdateCoefficient, vdt2)
			set(shearCoefficient, vdt2*(1-ShearFactorF))
			set(divergenceCoefficient, vdt2/b)
			set(stiffness[0], b*(1+2*c.epsilon))
			set(stiffness[1], b*(1-ShearFactorF))
			set(pp, -b*(2*c.epsilon+ShearFactorF*c.eta*c.eta))
			set(pm, b*ShearFactorF*c.eta*math.Sqrt(1-c.eta*c.eta))
			set(mm, b*ShearFactorF*c.eta*c.eta)
			for a, v := range c.axis {
				set(axis[a], v)
			}
		}
	}
}

// A ttiCell is the medium that the TTI equations see in one cell. Its eta is the η of addTTI.
type ttiCell struct {
	squaredSpeed, buoyancy, epsilon, eta float64
	axis                                 [3]float64
}

// ttiCell returns the medium in a cell that takes its properties from entry i.
//
// In the padding, the medium turns isotropic on the way to the CPML. It keeps its speed along the
// boundary, so that a grazing wave is not refracted away. It also keeps its impedance across the
// boundary, so that little is reflected.
func (s *System) ttiCell(at grid.Index, properties *Properties, i int) ttiCell {
	epsilon, delta := float64(properties.Epsilon[i]), float64(properties.Delta[i])
	c := ttiCell{
		squaredSpeed: square(float64(properties.VP[i])),
		buoyancy:     properties.buoyancy(i),
		epsilon:      epsilon,
		eta:          math.Sqrt(min(max(2*(epsilon-delta)/(ShearFactorF+2*epsilon), 0), 1)),
	}

	// kept is the fraction of the anisotropy that remains. across is the squared sine of the angle
	// between the axis and the boundary's normal, averaged over the boundaries that the cell is near.
	kept, across, weights := 1.0, 0.0, 0.0
	for a := range c.axis {
		c.axis[a] = float64(properties.Axis[a][i])
		beyond := max(s.modelCells.Min[a]-at[a], at[a]-s.modelCells.Max[a]+1)
		aboveFreeSurface := s.FreeSurface && a == grid.Z && at[a] <= 0
		if beyond <= 0 || aboveFreeSurface {
			continue
		}
		w := signal.Ramp(float64(beyond), 0, float64(s.anisotropyTaperCells()[a]))
		kept *= 1 - w
		across += w * (1 - c.axis[a]*c.axis[a])
		weights += w
	}
	if weights > 0 {
		across /= weights
		along := 1 - across/float64(s.Grid.Dims-1)
		speedup := 1 + 2*(1-kept)*along*(delta+(epsilon-delta)*along)
		// This is what a fraction of the anisotropy adds to v²/vp² along the boundary's normal.
		normalExcess := func(fraction float64) float64 {
			return 2 * fraction * across * (epsilon - fraction*(epsilon-delta)*(1-across))
		}
		c.squaredSpeed *= speedup
		c.buoyancy *= speedup * math.Sqrt((1+normalExcess(1))/(speedup+normalExcess(kept)))
		c.epsilon = kept * epsilon / speedup
		c.eta *= kept
	}
	if s.FreeSurface && at[grid.Z] == 0 {
		// The medium at the surface must equal its own mirror image, so its axis is vertical.
		c.axis = [3]float64{grid.Z: 1}
	}
	return c
}
