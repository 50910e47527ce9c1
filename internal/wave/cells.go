package wave

import (
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/wave/active"
	"rtm.example/rtm/internal/wave/physics"
)

// stepCells are the cells that a time step updates on this rank, sorted into the groups in which the
// step computes them. They stay the same throughout one period of the active regions.
type stepCells struct {
	period int
	all    []grid.Box
	// count is the number of cells, and work their cost in updates of an acoustic cell.
	count int
	work  float64

	// For each stage, outer lists the cells that neighbouring ranks need, and inner the cells that
	// are computed while those are exchanged. aboveSurface lists the halos above a free surface.
	outer, inner, aboveSurface [2][]grid.Box

	// activeFaces says, for each face of the part, whether any cell near it is updated.
	activeFaces []bool
	// fused says that the inner cells take the system's fused pass in place of the two stages.
	fused bool
	// wholeColumns says that no box cuts through the top or the bottom CPML in depth.
	wholeColumns bool
}

// exchanges reports whether the step exchanges borders with any neighbour.
func (c *stepCells) exchanges() bool { return slices.Contains(c.activeFaces, true) }

// fuses reports whether an update of the CPML variable ψ can follow the stencil through each tile.
// That holds along z, where a tile has whole columns and so all the neighbours that ψ is read at.
func (c *stepCells) fuses(psi physics.Pass) bool { return c.wholeColumns && psi.Axis == grid.Z }

// Confine limits the steps to the active regions, and nil lifts that limit. The other cells keep
// their values. The next step is compiled anew, so it also takes up a new tuning of the device.
func (p *Propagator) Confine(regions *active.Regions) {
	p.regions = regions
	p.cells.period = -1
}

// cellsOfStep returns the cells of the step from time level n.
func (p *Propagator) cellsOfStep(n int) *stepCells {
	period := p.regions.Period(n)
	if period == p.cells.period {
		return &p.cells
	}
	p.cells = p.sortCells(p.regions.At(n, p.System.Domain))
	p.cells.period = period
	for i := range p.steps {
		p.steps[i].valid = false
	}
	return &p.cells
}

// sortCells sorts the cells of disjoint active boxes into the groups of a step. It needs all the
// boxes that come within a stencil's radius of this rank's cells.
func (p *Propagator) sortCells(boxes []grid.Box) stepCells {
	c := stepCells{all: within(boxes, p.Own)}
	for _, b := range within(c.all, p.system.Domain) {
		c.count += b.Cells()
		c.work += Part{System: p.System, Own: b}.Work()
	}
	radius := p.system.Stencil.Radius
	for _, face := range p.Faces {
		nearFace := within(boxes, p.layer(face, -radius, radius))
		c.activeFaces = append(c.activeFaces, len(nearFace) > 0)
	}

	core := p.inner(1)
	c.outer[updateStage] = without(c.all, core)
	c.inner[updateStage] = within(c.all, core)
	c.aboveSurface[updateStage] = p.halosAboveSurface(c.all)
	c.wholeColumns = !p.cutsVerticalCPML(slices.Concat(c.outer[updateStage], c.inner[updateStage]))
	if len(p.system.Stages[fluxStage].Passes) > 0 {
		p.sortFluxCells(&c, boxes)
	}
	return c
}

// sortFluxCells adds the cells of the flux stage, which reach a stencil's radius beyond the active boxes.
func (p *Propagator) sortFluxCells(c *stepCells, boxes []grid.Box) {
	var fluxes []grid.Box
	for _, b := range boxes {
		added := within([]grid.Box{b.Grow(p.system.Stencil.Reach())}, p.Own)
		for _, earlier := range fluxes {
			added = without(added, earlier)
		}
		fluxes = append(fluxes, added...)
	}

	c.fused = p.usesFusedPass()
	if !c.fused {
		c.outer[fluxStage] = without(fluxes, p.inner(1))
		c.inner[fluxStage] = within(fluxes, p.inner(1))
		c.aboveSurface[fluxStage] = p.halosAboveSurface(fluxes)
		return
	}
	// Only the outer cells take two stages. The inner cells take the fused pass, half of them
	// during each of the step's two exchanges.
	c.outer[fluxStage] = without(fluxes, p.inner(2))
	c.aboveSurface[fluxStage] = p.halosAboveSurface(c.outer[fluxStage])
	if c.exchanges() {
		c.inner[fluxStage], c.inner[updateStage] = halves(c.inner[updateStage])
	}
}

// cutsVerticalCPML reports whether any box holds only some of the depths of the top or the bottom CPML.
func (p *Propagator) cutsVerticalCPML(boxes []grid.Box) bool {
	for _, layer := range p.system.CPMLZeta {
		if layer.Axis != grid.Z {
			continue
		}
		for _, b := range within(boxes, layer.On) {
			if b.Size()[grid.Z] < layer.On.Size()[grid.Z] {
				return true
			}
		}
	}
	return false
}

// halosAboveSurface returns the halo above a free surface of each box that touches that surface.
func (p *Propagator) halosAboveSurface(boxes []grid.Box) (halos []grid.Box) {
	for _, b := range boxes {
		if p.system.FreeSurface && b.Min[grid.Z] == 0 {
			halos = append(halos, b.Slab(grid.Z, -p.system.Stencil.Radius, 0))
		}
	}
	return halos
}

// halves cuts each box in two across x.
func halves(boxes []grid.Box) (first, second []grid.Box) {
	for _, b := range boxes {
		middle := (b.Min[grid.X] + b.Max[grid.X]) / 2
		first = append(first, b.Slab(grid.X, b.Min[grid.X], middle))
		second = append(second, b.Slab(grid.X, middle, b.Max[grid.X]))
	}
	return first, second
}

// within returns the parts of the boxes that lie inside the limit.
func within(boxes []grid.Box, limit grid.Box) (parts []grid.Box) {
	for _, b := range boxes {
		if part := b.Intersect(limit); !part.Empty() {
			parts = append(parts, part)
		}
	}
	return parts
}

// without returns the parts of the boxes that lie outside the hole.
func without(boxes []grid.Box, hole grid.Box) (parts []grid.Box) {
	for _, b := range boxes {
		parts = append(parts, b.Minus(hole)...)
	}
	return parts
}
