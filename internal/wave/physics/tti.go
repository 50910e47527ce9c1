package physics

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/dsp/signal"
)

// ShearFactorF is f = 1 − vs²/vp² in the TTI equations. The P wave's travel times hardly depend on it.
const ShearFactorF = kernel.ShearFactorF

// addTTI states a self-adjoint pseudo-acoustic system for a transversely isotropic medium whose
// symmetry axis is n. It couples the pressure p to an auxiliary wavefield m. With u = (p, m) and
// b = 1/ρ, the 2 × 2 matrix A acts on derivatives across the axis, and B on those along it:
//
//	(b/v²) ∂²u/∂t² = ∇·[A ∇u + n (B − A) n·∇u] + (source, 0)
//
//	A = b(1−f) I + b(f+2ε) w wᵀ    w = (cos φ,  sin φ)
//	B = b(1−f) I + b f e eᵀ        e = (cos φ, −sin φ)    sin² 2φ = η² = 2(ε−δ)/(f+2ε)
//
// A P wave is polarised along w across the axis, and along e on it. Only the angle 2φ between the two
// sets the speeds, which are those of Bube, Washbourne, Ergas and Nemeth (2016, SEG Expanded
// Abstracts). They take w = (1, 0). Here p lies midway between w and e instead. So in no direction
// does a P wave turn by more than φ when it leaves the water, and less of it converts to the system's
// slow shear wave. That wave also shows less in p, and hardly at all near 45°, where it focuses.
//
// Three numbers give both matrices: b, the stiffness b(f+2ε)cos²φ, and the coupling τ = tan φ.
// See kernel.TTIFlux. Each discrete divergence is minus the transpose of its gradient, so the system
// is stable under any tilt as long as ε ≥ δ. VTI is the case of a vertical axis.
func (s *System) addTTI() {
	p, m := s.addWavefield(), s.addWavefield()
	divergenceCoefficient := s.addField(Coefficient, grid.Index{}) // (v·dt)²/b
	shearCoefficient := s.addField(Coefficient, grid.Index{})      // (1−f)(v·dt)², for the CPML of m
	buoyancy, stiffness, coupling := s.addAveraged(), s.addAveraged(), s.addAveraged()
	axis := s.addVector(Coefficient)

	var flux [2][3]int
	var axialFlux [2]int
	for i, u := range s.Waves {
		flux[i] = s.addFlux()
		axialFlux[i] = s.addField(Scratch, s.Stencil.Reach())
		s.share(FluxStage, Mirror{Field: axialFlux[i], Sign: 1})
		s.addPass(UpdateStage, kernel.TTIStep, []int{
			kernel.StepNext: u.Next, kernel.StepNow: u.Now, kernel.StepCoefficient: divergenceCoefficient,
			kernel.StepFluxX: flux[i][grid.X], kernel.StepFluxY: flux[i][grid.Y], kernel.StepFluxZ: flux[i][grid.Z],
			kernel.StepAxisX: axis[grid.X], kernel.StepAxisY: axis[grid.Y], kernel.StepAxisZ: axis[grid.Z],
			kernel.StepAxialFlux: axialFlux[i],
		})
	}
	s.addPass(FluxStage, kernel.TTIFlux, []int{
		kernel.TiltedPFluxX: flux[0][grid.X], kernel.TiltedMFluxX: flux[1][grid.X],
		kernel.TiltedPFluxY: flux[0][grid.Y], kernel.TiltedMFluxY: flux[1][grid.Y],
		kernel.TiltedPFluxZ: flux[0][grid.Z], kernel.TiltedMFluxZ: flux[1][grid.Z],
		kernel.TiltedAxialP: axialFlux[0], kernel.TiltedAxialM: axialFlux[1],
		kernel.TiltedNowP: p.Now, kernel.TiltedNowM: m.Now,
		kernel.TiltedBuoyancy: buoyancy, kernel.TiltedStiffness: stiffness, kernel.TiltedCoupling: coupling,
		kernel.TiltedAxisX: axis[grid.X], kernel.TiltedAxisY: axis[grid.Y], kernel.TiltedAxisZ: axis[grid.Z],
	})
	s.setFusedPass([]int{
		kernel.FusedNextP: p.Next, kernel.FusedNowP: p.Now,
		kernel.FusedNextM: m.Next, kernel.FusedNowM: m.Now,
		kernel.FusedCoefficient: divergenceCoefficient,
		kernel.FusedBuoyancy:    buoyancy, kernel.FusedStiffness: stiffness, kernel.FusedCoupling: coupling,
		kernel.FusedAxisX: axis[grid.X], kernel.FusedAxisY: axis[grid.Y], kernel.FusedAxisZ: axis[grid.Z],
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
			set(buoyancy, b)
			tau := c.eta / (1 + math.Sqrt(1-c.eta*c.eta)) // tan φ, from sin 2φ
			set(stiffness, b*(ShearFactorF+2*c.epsilon)/(1+tau*tau))
			set(coupling, tau)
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
