package physics

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/wave/mesh"
)

// An Earth fills in the earth's properties on the cells p.Box of a grid.
type Earth func(g grid.Grid, p *Properties) error

// Properties holds the earth's properties on a box of a grid. Each is laid out like the data of a
// grid.Block. The properties that a run does not have are nil.
type Properties struct {
	Box grid.Box
	// Depths, unless it is nil, gives the depths of the grid's rows in place of its spacing along z.
	Depths *mesh.Depths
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
	// InsideBody says how far a cell lies inside water or salt, in dominant wavelengths. It is 0 in anisotropic
	// rock, and everywhere unless [AnellipticityLimiter.Apply] has set it.
	InsideBody []float32
}

// Position returns where the index i lies along an axis of the grid g, in metres from its first sample.
func (p *Properties) Position(g grid.Grid, axis, i int) float64 {
	if axis == grid.Z && p.Depths != nil {
		return p.Depths.Depth(i)
	}
	return float64(i) * g.Spacing[axis]
}

// WaterDensity is the density, in kg/m³, at which the equations have a buoyancy of 1.
const WaterDensity = 1000
