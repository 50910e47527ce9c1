package physics

import "rtm.example/rtm/grid"

// Properties is the earth's properties on a box of the propagation grid, each laid out as the
// data of a grid.Block. Those that a run does not have are nil.
type Properties struct {
	Box     grid.Box
	VP      []float32 // m/s, along the symmetry axis
	Density []float32 // kg/m³
	// Thomsen's parameters, with Epsilon ≥ Delta, and the unit vector of the symmetry
	// axis in local x, y and z, whose sign means nothing. They are present together.
	Epsilon, Delta []float32
	Axis           [3][]float32
}

// buoyancy returns 1/ρ at entry i, relative to water's.
func (r *Properties) buoyancy(i int) float64 {
	if r.Density == nil {
		return 1
	}
	return 1000 / float64(r.Density[i])
}
