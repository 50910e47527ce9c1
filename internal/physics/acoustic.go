package physics

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/kernel"
)

// A Scheme is the discretisation that all the shots of a run share.
type Scheme struct {
	Grid      grid.Grid
	Order     int
	Step      float64 // s
	Fastest   float64 // m/s, anywhere in the model
	Frequency float64 // the wavelet's peak, Hz
}

// Acoustic returns the constant-density wave equation, (1/v²) ∂²p/∂t² = ∇²p + f,
// second order in time. The domain's cells outside the interior absorb.
func Acoustic(c Scheme, domain, interior grid.Box) System {
	s := System{
		Grid: c.Grid, Stencil: kernel.NewStencil(c.Grid.Dims, c.Order, c.Grid.Spacing),
		Domain: domain, Interior: interior, MaxGain: c.Fastest * c.Fastest * c.Step * c.Step,
	}
	level := Field{Role: Wave, On: domain, Halo: s.Stencil.Reach()}
	s.Now, s.Next = s.add(level), s.add(level)
	s.Gain = s.add(Field{Role: Coefficient, On: domain, Derive: func(velocity []float32) {
		for i, v := range velocity {
			travel := float64(v) * c.Step
			velocity[i] = float32(travel * travel)
		}
	}})
	s.Stages = [][]Pass{nil, {{Kind: kernel.Update, On: domain, Fields: []int{s.Next, s.Now, s.Gain}}}}
	for _, axis := range grid.Axes(c.Grid.Dims) {
		s.absorb(c, axis, domain.Min[axis], interior.Min[axis], -1)
		s.absorb(c, axis, interior.Max[axis], domain.Max[axis], +1)
	}
	return s
}
