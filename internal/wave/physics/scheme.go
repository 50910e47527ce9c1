package physics

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/wave/mesh"
)

// A Scheme is the wave equation and its discretisation. It is of second order in time.
type Scheme struct {
	// Grid is the uniform grid on which a shot's extent is counted and its image is made.
	Grid grid.Grid
	// Mesh holds the cells on which the waves are propagated. If it is nil, they are those of Grid.
	Mesh *mesh.Mesh
	// Order is the order of the differences in space.
	Order int
	// Step is the time step in seconds.
	Step float64
	// Fastest is the highest speed anywhere in the model, in any direction, in m/s.
	Fastest float64
	// Frequency is the wavelet's peak frequency in Hz.
	Frequency float64

	// Density and Anisotropic say whether the medium has a variable density, and VTI or TTI anisotropy.
	Density, Anisotropic bool
	// FreeSurface says that the pressure is zero at z = 0, in place of an absorbing boundary.
	FreeSurface bool
}

// PropagationMesh returns Mesh, or else the uniform mesh of Grid.
func (c Scheme) PropagationMesh() *mesh.Mesh {
	if c.Mesh != nil {
		return c.Mesh
	}
	return mesh.Uniform(c.Grid, c.Order)
}

// Radius returns how many cells a difference reaches on each side.
func (c Scheme) Radius() int { return c.Order / 2 }

// Reach returns how many cells a time step reaches on each side. The anisotropic one takes two first
// differences in a row. It is also the number of ghost rows under a block.
func (c Scheme) Reach() int {
	if c.Anisotropic {
		return 2 * c.Radius()
	}
	return c.Radius()
}

// OnEachAxis returns n for each axis of the grid, and so 0 for y in 2D.
func (c Scheme) OnEachAxis(n int) grid.Index { return grid.Index{n, n * (c.Grid.Dims - 2), n} }

// HorizontalAxes returns x, and in 3D also y.
func (c Scheme) HorizontalAxes() []int { return grid.Axes(c.Grid.Dims)[:c.Grid.Dims-1] }

// Wavefields returns the number of wavefields in the equation.
func (c Scheme) Wavefields() int {
	if c.Anisotropic {
		return 2
	}
	return 1
}

// System returns the equations for a shot that needs the true model in those cells of Grid.
func (c Scheme) System(modelCells grid.Box) System { return c.LayOut(modelCells).system() }

// Unpadded returns the equations on the whole grid, with no CPML around it. Benchmarks use it.
func (c Scheme) Unpadded() System {
	l := c.LayOut(c.Grid.Box())
	b := &l.Blocks[0]
	b.Domain, b.Stepped, b.Interior = l.ModelCells, l.ModelCells, l.ModelCells
	return l.system()
}
