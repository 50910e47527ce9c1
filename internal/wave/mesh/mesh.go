// Package mesh describes the cells on which a shot's waves are propagated.
//
// Speed grows with depth, and so do the wavelengths. A mesh therefore has rows that grow thicker with depth,
// and is a stack of blocks, each with wider cells than the one above. A uniform grid is the mesh of one block
// whose rows are all alike. Package grading designs a mesh for a model, and package physics states the wave
// equation on it.
package mesh

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// A Mesh has no edges of its own: each shot takes the cells that it needs. Its row 0, and the column 0 of
// every block, lie at the model's first sample.
type Mesh struct {
	Depths *Depths
	// Blocks are in order of depth.
	Blocks []Block
	// Weights are those of the finite differences along each axis.
	Weights [3]kernel.Weights
	// Limits holds what the time step assumes of each row from 0 down. The first and the last entry also
	// stand for the rows beyond them. It is empty if the time step was checked against the medium itself.
	Limits []Limits
}

// A Block is a range of rows that share their spacing along x and y.
type Block struct {
	// FirstRow is its top row. The first block reaches up as far as a shot needs.
	FirstRow int
	// Spacing is in metres. In 2D that along y is 1.
	Spacing [2]float64
}

// Limits bound the medium in one row.
type Limits struct {
	// VP is the highest velocity along the symmetry axis in m/s, and Epsilon the greatest ε.
	VP, Epsilon float64
	// LeastDensity and GreatestDensity are in kg/m³, and are zero without a density.
	LeastDensity, GreatestDensity float64
}

// Uniform returns the mesh of a grid, with the Taylor weights of an order.
func Uniform(g grid.Grid, order int) *Mesh {
	w := kernel.TaylorWeights(order)
	return &Mesh{
		Depths:  NewDepths([]float64{g.Spacing[grid.Z]}),
		Blocks:  []Block{{Spacing: [2]float64(g.Spacing[:2])}},
		Weights: [3]kernel.Weights{w, w, w},
	}
}

// LimitsOf returns the limits of a row. The mesh must have some.
func (m *Mesh) LimitsOf(row int) Limits { return m.Limits[min(max(row, 0), len(m.Limits)-1)] }

// BlockAt returns the index of the block that holds a row.
func (m *Mesh) BlockAt(row int) int {
	block := 0
	for block+1 < len(m.Blocks) && m.Blocks[block+1].FirstRow <= row {
		block++
	}
	return block
}
