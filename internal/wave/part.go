package wave

import (
	"math"

	"rtm.example/rtm/decomp"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/wave/physics"
)

// A Part is one rank's share of a shot's cells.
type Part struct {
	System physics.System
	// Piece is its box in the [Domain] that was split.
	Piece grid.Box
	// Own holds the cells of each block that this rank updates, with their ghost rows.
	Own []grid.Box

	cuts decomp.Cuts
	// neighbours lists the ranks that are near enough to exchange any cells with this one.
	neighbours []neighbour
}

type neighbour struct {
	// rank is its rank within the group.
	rank  int
	piece grid.Box
	// offset counts the pieces from this rank's to the neighbour's, along each axis.
	offset grid.Index
}

// Whole returns the part that is all of a system's domain.
func Whole(s physics.System) Part { return newPart(s, Domain(&s.Layout).Box, decomp.Cuts{1, 1, 1}) }

func newPart(s physics.System, piece grid.Box, cuts decomp.Cuts) Part {
	return Part{System: s, Piece: piece, Own: ownedBy(&s.Layout, piece), cuts: cuts}
}

// Domain describes a layout to the domain decomposition. Its x and y are those of the finest block.
//
// A mesh of one block can also be cut along z, between the blocks of packed snapshots, which keeps every rank's
// rows aligned in memory. With more blocks each rank takes whole columns. The domain's z then only counts the
// cells under one column of the finest block.
func Domain(l *physics.Layout) decomp.Domain {
	finest := &l.Blocks[0]
	d := decomp.Domain{
		Box:       finest.Domain,
		Interior:  finest.Interior,
		Reach:     l.Reach(),
		Fields:    l.Wavefields(),
		LayerCost: l.FullPhysics().LayerCost() / l.FullPhysics().CellCost(),
		Lattice:   grid.Index{grid.Z: kernel.Block},
	}
	if len(l.Blocks) == 1 {
		return d
	}
	depth := l.Cells() / finest.Domain.Slab(grid.Z, 0, 1).Cells()
	d.Box, d.Interior = d.Box.Slab(grid.Z, 0, depth), d.Interior.Slab(grid.Z, 0, depth)
	d.Lattice[grid.Z] = depth
	ratio := int(math.Ceil(widestRatio(l)))
	d.Reach = max(d.Reach, ratio) // Every piece then has some cells of the coarsest block.
	for _, a := range l.HorizontalAxes() {
		// A cut must also keep clear of the CPML of the coarsest block.
		clearance := max((l.Radius()+1)*ratio-d.Reach, 0)
		d.Interior = d.Interior.Slab(a, d.Interior.Min[a]+clearance, d.Interior.Max[a]-clearance)
	}
	return d
}

// widestRatio returns how many cells of the finest block one of the coarsest is wide.
func widestRatio(l *physics.Layout) float64 {
	finest, coarsest := l.Blocks[0].Grid.Spacing, l.Blocks[len(l.Blocks)-1].Grid.Spacing
	return max(coarsest[grid.X]/finest[grid.X], coarsest[grid.Y]/finest[grid.Y])
}

// ownedBy returns the cells of each block that belong to a piece of the Domain.
func ownedBy(l *physics.Layout, piece grid.Box) []grid.Box {
	if len(l.Blocks) == 1 {
		return []grid.Box{piece}
	}
	finest := &l.Blocks[0]
	own := make([]grid.Box, len(l.Blocks))
	for i := range own {
		b := &l.Blocks[i]
		own[i] = b.Domain
		for _, a := range l.HorizontalAxes() {
			edge := func(index int) int {
				switch index {
				case finest.Domain.Min[a]:
					return b.Domain.Min[a]
				case finest.Domain.Max[a]:
					return b.Domain.Max[a]
				}
				return int(math.Ceil(float64(index) * (finest.Grid.Spacing[a] / b.Grid.Spacing[a])))
			}
			own[i] = own[i].Slab(a, edge(piece.Min[a]), edge(piece.Max[a]))
		}
	}
	return own
}

// Split returns the part of each rank of a group, given the pieces into which those cuts split the Domain.
func Split(s physics.System, cuts decomp.Cuts, pieces []grid.Box) []Part {
	reach := exchangeReach(&s.Layout)
	parts := make([]Part, len(pieces))
	for rank, piece := range pieces {
		parts[rank] = newPart(s, piece, cuts)
		// near holds the offsets of the pieces within reach.
		var near grid.Box
		for a := range cuts {
			within := func(side int) (count int) {
				other, exists := cuts.Neighbour(rank, a, side)
				for ; exists && !pieces[other].Intersect(piece.Grow(reach)).Empty(); count++ {
					other, exists = cuts.Neighbour(other, a, side)
				}
				return count
			}
			near = near.Slab(a, -within(-1), within(+1)+1)
		}
		for offset := range near.All() {
			if other := rank + (offset[grid.X]*cuts[grid.Y]+offset[grid.Y])*cuts[grid.Z] + offset[grid.Z]; other != rank {
				parts[rank].neighbours = append(parts[rank].neighbours, neighbour{other, pieces[other], offset})
			}
		}
	}
	return parts
}

// exchangeReach returns a number of cells of the Domain beyond which a part needs none of another's.
func exchangeReach(l *physics.Layout) grid.Index {
	if len(l.Blocks) == 1 {
		return l.OnEachAxis(l.Reach())
	}
	return l.OnEachAxis(int(float64(l.Reach()+physics.SeamRadius+2) * widestRatio(l)))
}

// Largest returns a part that takes at least as much memory as any of that size which those cuts make.
func Largest(s physics.System, cuts decomp.Cuts, size grid.Index) Part {
	piece := Domain(&s.Layout).Box
	var near grid.Box
	for a, n := range cuts {
		if n > 1 && len(s.Blocks) > 1 {
			size[a] += int(math.Ceil(widestRatio(&s.Layout))) // A cut may fall either way in a coarse block.
		}
		piece.Max[a] = piece.Min[a] + size[a]
		near = near.Slab(a, -min(n-1, 1), min(n-1, 1)+1)
	}
	part := newPart(s, piece, cuts)
	reach := exchangeReach(&s.Layout)
	for offset := range near.All() {
		other := piece
		for a, side := range offset {
			if side < 0 {
				other = other.Slab(a, piece.Min[a]-reach[a], piece.Min[a])
			} else if side > 0 {
				other = other.Slab(a, piece.Max[a], piece.Max[a]+reach[a])
			}
		}
		if other != piece {
			part.neighbours = append(part.neighbours, neighbour{piece: other, offset: offset})
		}
	}
	return part
}

// Work returns the cost of a time step on the part, in updates of an acoustic cell, if all its cells need the
// full physics.
func (p Part) Work() (work float64) {
	for i, b := range p.System.Blocks {
		work += b.Work(p.Own[i], p.System.FullPhysics())
	}
	return work
}

// Lossless returns the same part of the system without its CPML, which can run backward in time.
func (p Part) Lossless() Part {
	p.System = p.System.Lossless()
	return p
}

// Extent returns the cells of the scheme's grid that enclose all the cells whose medium the part needs.
func (p Part) Extent() (cells grid.Box) {
	s := &p.System
	for i, b := range s.Blocks {
		cells = cells.Union(b.Enclosing(s.Grid, p.Own[i].Grow(s.OnEachAxis(s.Reach()))))
	}
	return cells
}

// withFluxes returns the cells of a block in which this rank computes the anisotropic fluxes and the ψ that they
// need. That takes in those of its neighbours within a stencil's radius, which saves a second exchange.
func (p Part) withFluxes(block int) grid.Box {
	if !p.System.Anisotropic {
		return p.Own[block]
	}
	return p.Own[block].Grow(p.System.OnEachAxis(p.System.Radius()))
}

// inner returns the cells of a block that no neighbour needs, and that can be updated while the borders are being
// exchanged.
func (p Part) inner(block int) grid.Box {
	own, domain := p.Own[block], p.System.Blocks[block].Domain
	inner := own
	for a, border := range p.System.OnEachAxis(p.System.Reach()) {
		if a == grid.Z {
			border = kernel.Block // A whole cache line costs no more than a part of one.
		}
		if own.Min[a] > domain.Min[a] {
			inner.Min[a] += border
		}
		if own.Max[a] < domain.Max[a] {
			inner.Max[a] -= border
		}
	}
	return inner.Intersect(own)
}
