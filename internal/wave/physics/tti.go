package physics

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/dsp/signal"
)

// Shear is f = 1 − vs²/vp². The P wave's travel times hardly depend on it.
const Shear = 0.85

// tilted is the self-adjoint system of Bube, Washbourne, Ergas and Nemeth (2016)
// for transversely isotropic rock with the axis n. With b = 1/ρ, η² = 2(ε−δ)/(f+2ε),
// c = fη√(1−η²), p′ = n·∇p and m′ = n·∇m:
//
//	(b/v²) ∂²p/∂t² = ∇·b[(1+2ε)∇p + n(−(2ε+fη²)p′ + c m′)] + b·source
//	(b/v²) ∂²m/∂t² = ∇·b[(1−f)∇m + n(c p′ + fη² m′)]
//
// Each discrete divergence is minus its gradient's transpose, so it is stable under any tilt if ε ≥ δ.
func (s *System) tilted() {
	none := grid.Index{}
	p, m := s.addWave(), s.addWave()
	inertia, shearGain, n := s.add(Coefficient, none), s.add(Coefficient, none), s.addAxial(Coefficient)
	pp, pm, mm := s.add(Coefficient, none), s.add(Coefficient, none), s.add(Coefficient, none)
	var stiffness, along [2]int
	for i, u := range s.Waves {
		var f [3]int
		stiffness[i], f = s.flux(u)
		along[i] = s.add(Scratch, s.Stencil.Reach())
		s.share(0, along[i], Mirror{Sign: 1})
		s.pass(1, kernel.TTIStep, u.Next, u.Now, inertia, f[0], f[1], f[2], along[i], n[0], n[1], n[2])
	}
	s.pass(0, kernel.AxialFlux, along[0], along[1], p.Now, m.Now, n[0], n[1], n[2], pp, pm, mm)
	s.fuse(p.Next, p.Now, inertia, stiffness[0], m.Next, m.Now, stiffness[1], n[0], n[1], n[2], pp, pm, mm)
	s.absorb(p, s.UpdateCoefficient)
	s.absorb(m, shearGain)
	s.CellCost = 11

	system := *s
	s.derive = func(top grid.Index, rock *Properties, cells []int, rows [][]float32) {
		for z, i := range cells {
			k := system.cell(grid.Index{top[grid.X], top[grid.Y], top[grid.Z] + z}, rock, i)
			g, b := k.squareSpeed*square(system.Step), k.buoyancy
			set := func(field int, v float64) { rows[field][z] = float32(v) }
			set(system.UpdateCoefficient, g)
			set(shearGain, g*(1-Shear))
			set(inertia, g/b)
			set(stiffness[0], b*(1+2*k.epsilon))
			set(stiffness[1], b*(1-Shear))
			set(pp, -b*(2*k.epsilon+Shear*k.eta*k.eta))
			set(pm, b*Shear*k.eta*math.Sqrt(1-k.eta*k.eta))
			set(mm, b*Shear*k.eta*k.eta)
			for a, v := range k.axis {
				set(n[a], v)
			}
		}
	}
}

// A cell is the anisotropy that the equations see at one place.
type cell struct {
	squareSpeed, buoyancy, epsilon, eta float64
	axis                                [3]float64
}

// cell returns the rock's entry i as it is at a cell. Toward the absorbing layers it
// turns isotropic, keeping its speed along the layer, so that a grazing wave is not
// refracted away, and its impedance across the layer, so that little is reflected.
func (s *System) cell(at grid.Index, rock *Properties, i int) cell {
	epsilon, delta := float64(rock.Epsilon[i]), float64(rock.Delta[i])
	k := cell{squareSpeed: square(float64(rock.VP[i])), buoyancy: rock.buoyancy(i), epsilon: epsilon}
	k.eta = math.Sqrt(min(max(2*(epsilon-delta)/(Shear+2*epsilon), 0), 1))
	kept, across, weights := 1.0, 0.0, 0.0
	for a := range k.axis {
		k.axis[a] = float64(rock.Axis[a][i])
		if beyond := max(s.rocky.Min[a]-at[a], at[a]-s.rocky.Max[a]+1); beyond > 0 && (at[a] > 0 || a != grid.Z || !s.FreeSurface) {
			w := signal.Ramp(float64(beyond), 0, float64(s.fade()[a]))
			kept, across, weights = kept*(1-w), across+w*(1-k.axis[a]*k.axis[a]), weights+w
		}
	}
	if weights > 0 {
		across /= weights // the squared sine of the axis' angle from the layer's normal
		along := 1 - across/float64(s.Grid.Dims-1)
		faster := 1 + 2*(1-kept)*along*(delta+(epsilon-delta)*along)
		k.squareSpeed *= faster
		normal := func(kept float64) float64 { return 2 * kept * across * (epsilon - kept*(epsilon-delta)*(1-across)) } // what anisotropy adds to v²/vp² there
		k.buoyancy *= faster * math.Sqrt((1+normal(1))/(faster+normal(kept)))
		k.epsilon, k.eta = kept*epsilon/faster, kept*k.eta
	}
	if s.FreeSurface && at[grid.Z] == 0 {
		k.axis = [3]float64{grid.Z: 1} // the surface's own rock must be its mirror image
	}
	return k
}
