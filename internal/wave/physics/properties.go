package physics

import "rtm.example/rtm/grid"

// Properties holds the earth's properties on a box of a grid. Each is laid out like the data of a
// grid.Block. The properties that a run does not have are nil.
type Properties struct {
	Box grid.Box
	// BandLimited asks the reader for the medium that the finite differences need. Beside a sharp
	// interface its velocity and density ring, so it suits no other purpose.
	BandLimited bool
	// WithoutAxis lets the reader leave out Axis, which costs the most to resample.
	WithoutAxis bool
	// VP is the P velocity in m/s. In an anisotropic medium it is the velocity along the symmetry axis.
	VP []float32
	// Density is in kg/m³.
	Density []float32
	// Epsilon and Delta are Thomsen's parameters (1986, Geophysics 51), with Epsilon ≥ Delta.
	Epsilon, Delta []float32
	// Axis is the unit vector of the symmetry axis, in the grid's x, y and z. Its sign means nothing.
	// It is present whenever Epsilon and Delta are, unless WithoutAxis is set.
	Axis [3][]float32
}

// WaterDensity is the density, in kg/m³, at which the equations have a buoyancy of 1.
const WaterDensity = 1000

// buoyancy returns 1/ρ at entry i, relative to that of water.
func (p *Properties) buoyancy(i int) float64 {
	if p.Density == nil {
		return 1
	}
	return WaterDensity / float64(p.Density[i])
}
