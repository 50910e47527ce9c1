package wave

import (
	"slices"

	"rtm.example/rtm/decomp"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/wave/physics"
)

// A Part is one rank's share of a shot's domain.
type Part struct {
	System physics.System
	// Own is the cells that this rank updates.
	Own   grid.Box
	Faces []Face
}

// A Face is a side of a part that another rank's part lies against.
type Face struct {
	// Side is −1 for the low end of the axis, and +1 for the high end.
	Axis, Side int
	// Rank is the neighbour's rank within the group.
	Rank int
}

// Whole returns the part that is all of a system's domain.
func Whole(s physics.System) Part { return Part{System: s, Own: s.Domain} }

// Domain describes a system to the domain decomposition. Cuts in z lie between the blocks of packed
// snapshots, which also keeps every rank's rows aligned in memory.
func Domain(s physics.System) decomp.Domain {
	fields := 0
	for _, stage := range s.Stages {
		fields += len(exchangedFields(s, stage, grid.X))
	}
	return decomp.Domain{
		Box:       s.Domain,
		Interior:  s.Interior,
		Reach:     s.Stencil.Radius,
		Fields:    fields,
		LayerCost: physics.CPMLCost * float64(len(s.Waves)) / s.CellCost,
		Lattice:   grid.Index{grid.Z: kernel.Block},
	}
}

// exchangedFields returns the fields whose borders along an axis are exchanged after a stage.
func exchangedFields(s physics.System, stage physics.Stage, axis int) []int {
	return slices.DeleteFunc(slices.Clone(stage.Shared), func(f int) bool { return s.Fields[f].Halo[axis] == 0 })
}

// Work returns the cost of a time step on the part, in updates of an acoustic cell.
func (p Part) Work() float64 { return p.System.CellCost * Domain(p.System).Cost(p.Own) }

// Split returns the part of each rank of a group.
func Split(s physics.System, cuts decomp.Cuts) ([]Part, error) {
	boxes, err := Domain(s).Split(cuts)
	if err != nil {
		return nil, err
	}
	parts := make([]Part, len(boxes))
	for i, own := range boxes {
		parts[i] = Part{System: s, Own: own}
		for axis := range cuts {
			for _, side := range []int{-1, +1} {
				if rank, ok := cuts.Neighbour(i, axis, side); ok {
					parts[i].Faces = append(parts[i].Faces, Face{axis, side, rank})
				}
			}
		}
	}
	return parts, nil
}

// Lossless returns the same part of the system without its CPML, which can run backward in time.
func (p Part) Lossless() Part {
	p.System = p.System.Lossless()
	return p
}

// layer returns the cells that lie from lo to hi cells inside a face. Negative distances are outside it.
func (p Part) layer(f Face, lo, hi int) grid.Box {
	if f.Side < 0 {
		return p.Own.Slab(f.Axis, p.Own.Min[f.Axis]+lo, p.Own.Min[f.Axis]+hi)
	}
	return p.Own.Slab(f.Axis, p.Own.Max[f.Axis]-hi, p.Own.Max[f.Axis]-lo)
}

// inner returns the cells that lie at least that many stencil radii from every neighbouring rank.
// Cells that lie one radius away can be updated while the borders are being exchanged.
func (p Part) inner(radii int) grid.Box {
	inner := p.Own
	radius := p.System.Stencil.Radius
	for _, f := range p.Faces {
		border := radius
		if f.Axis == grid.Z {
			border = kernel.Block // A whole cache line costs no more than a part of one.
		}
		inner = inner.Intersect(p.layer(f, border+(radii-1)*radius, p.Own.Size()[f.Axis]))
	}
	return inner
}
