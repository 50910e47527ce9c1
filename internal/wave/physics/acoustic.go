package physics

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// acoustic is the constant-density equation, (1/v²) ∂²p/∂t² = ∇²p + f.
func (s *System) acoustic() {
	p := s.addWave()
	s.pass(1, kernel.AcousticStep, p.Next, p.Now, s.UpdateCoefficient)
	s.absorb(p, s.UpdateCoefficient)
	s.CellCost, s.rocky = 1, s.Domain // the layers' terms hold for any velocity
	gain, dt := s.UpdateCoefficient, s.Step
	s.derive = func(_ grid.Index, rock *Properties, cells []int, rows [][]float32) {
		for z, i := range cells {
			rows[gain][z] = float32(square(float64(rock.VP[i]) * dt))
		}
	}
}

// dense is the equation with the buoyancy b = 1/ρ: (b/v²) ∂²p/∂t² = ∇·(b∇p) + b·f.
// In uniform density it has the solutions of acoustic.
func (s *System) dense() {
	p, inertia := s.addWave(), s.add(Coefficient, grid.Index{})
	stiffness, f := s.flux(p)
	s.pass(1, kernel.DensityStep, p.Next, p.Now, inertia, f[0], f[1], f[2])
	s.fuse(p.Next, p.Now, inertia, stiffness)
	s.absorb(p, s.UpdateCoefficient)
	s.CellCost = 3
	gain, dt := s.UpdateCoefficient, s.Step
	s.derive = func(_ grid.Index, rock *Properties, cells []int, rows [][]float32) {
		for z, i := range cells {
			g, b := square(float64(rock.VP[i])*dt), rock.buoyancy(i)
			rows[gain][z], rows[inertia][z], rows[stiffness][z] = float32(g), float32(g/b), float32(b)
		}
	}
}

// flux has the first stage find f = B∇u, with staggered differences, and returns the fields B and f.
func (s *System) flux(u Levels) (stiffness int, f [3]int) {
	var neighbours grid.Index
	for _, a := range grid.Axes(s.Grid.Dims) {
		neighbours[a] = 1
	}
	stiffness = s.add(Coefficient, neighbours)
	f = s.addAxial(Scratch)
	s.pass(0, kernel.Flux, f[0], f[1], f[2], u.Now, stiffness)
	for _, a := range grid.Axes(s.Grid.Dims) {
		s.share(0, f[a], Mirror{Sign: 1, Shift: -1}) // cell −1's flux lies as far above the surface as cell 0's below
	}
	return stiffness, f
}

func square(x float64) float64 { return x * x }
