package physics

import "rtm.example/rtm/grid"

// This file estimates the work of a time step. Its unit is the update of one cell of the constant-density
// acoustic equation, and its figures were measured on a CPU.

// A Physics says which terms of the equation some cells need.
type Physics struct{ Density, Anisotropic, Tilted bool }

// FullPhysics returns that of the cells which need every term.
func (c Scheme) FullPhysics() Physics { return Physics{c.Density, c.Anisotropic, c.Anisotropic} }

// CellCost returns the work of a cell in the interior.
func (p Physics) CellCost() float64 {
	switch {
	case p.Anisotropic && p.Density:
		return 9
	case p.Anisotropic:
		return 7
	case p.Density:
		return 2
	}
	return 1
}

// LayerCost returns the work that each layer of the CPML adds to a cell in it.
func (p Physics) LayerCost() float64 {
	if p.Anisotropic {
		return 3
	}
	return 2.5
}

// ghostCost returns the work of moving the wavefields both ways across a seam, for each cell of its ghost rows.
func (p Physics) ghostCost() float64 {
	if p.Anisotropic {
		return 10
	}
	return 6
}

// Work returns the work of a step on some of the block's cells, if they all have that physics.
func (b *BlockLayout) Work(cells grid.Box, p Physics) float64 {
	cells = cells.Intersect(b.Domain)
	stepped := cells.Intersect(b.Stepped)
	inLayers := 0
	for a := range cells.Min {
		inLayers += stepped.Cells() - stepped.Intersect(stepped.Slab(a, b.Interior.Min[a], b.Interior.Max[a])).Cells()
	}
	return p.CellCost()*float64(cells.Cells()) + p.LayerCost()*float64(inLayers) +
		p.ghostCost()*float64(cells.Intersect(b.Ghosts()).Cells())
}

// Work returns the work of a step on all cells, if none can take a cheaper physics.
func (l *Layout) Work() (work float64) {
	for i := range l.Blocks {
		work += l.Blocks[i].Work(l.Blocks[i].Domain, l.FullPhysics())
	}
	return work
}
