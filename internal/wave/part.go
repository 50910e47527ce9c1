package wave

import (
	"slices"

	"rtm.example/rtm/decomp"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/wave/physics"
)

// A Part is one rank's share of a shot.
type Part struct {
	System physics.System
	Own    grid.Box
	Faces  []Face
}

// A Face is a side of a part that a neighbour lies against.
type Face struct {
	Axis, Side int // Side is −1 or +1
	Rank       int // in the group
}

// Whole returns the part that is all of a system's domain.
func Whole(s physics.System) Part { return Part{System: s, Own: s.Domain} }

// Domain describes a system to the decomposition. Cuts in z lie between the
// blocks of packed snapshots, which also keeps every rank's rows aligned.
func Domain(s physics.System) decomp.Domain {
	fields := 0
	for _, stage := range s.Stages {
		fields += len(shared(s, stage, grid.X))
	}
	return decomp.Domain{
		Box: s.Domain, Interior: s.Interior, Reach: s.Stencil.Radius, Fields: fields,
		LayerCost: physics.LayerCost * float64(len(s.Waves)) / s.CellCost, Lattice: grid.Index{grid.Z: kernel.Block},
	}
}

// shared returns the fields whose borders along an axis a stage exchanges.
func shared(s physics.System, stage physics.Stage, axis int) []int {
	return slices.DeleteFunc(slices.Clone(stage.Shared), func(f int) bool { return s.Fields[f].Halo[axis] == 0 })
}

// Work returns the cost of a step on the part, in updates of an acoustic cell.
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

// Lossless returns the same part of the system that can run backward.
func (p Part) Lossless() Part {
	p.System = p.System.Lossless()
	return p
}

// layer returns the cells from depth lo to hi inside a face; negative depths are outside it.
func (p Part) layer(f Face, lo, hi int) grid.Box {
	if f.Side < 0 {
		return p.Own.Slab(f.Axis, p.Own.Min[f.Axis]+lo, p.Own.Min[f.Axis]+hi)
	}
	return p.Own.Slab(f.Axis, p.Own.Max[f.Axis]-hi, p.Own.Max[f.Axis]-lo)
}

// inner returns the cells that are that many radii from every neighbour. With one, they can be updated while borders travel.
func (p Part) inner(radii int) grid.Box {
	inner := p.Own
	for _, f := range p.Faces {
		depth := p.System.Stencil.Radius
		if f.Axis == grid.Z {
			depth = kernel.Block // a whole cache line costs no more than part of one
		}
		inner = inner.Intersect(p.layer(f, depth+(radii-1)*p.System.Stencil.Radius, p.Own.Size()[f.Axis]))
	}
	return inner
}

func (p Part) layout(f physics.Field) device.Layout {
	if f.Role == physics.Table {
		return device.Dense(f.On)
	}
	return device.Padded(f.On.Intersect(p.Own), f.Halo)
}

func evolves(f physics.Field) bool { return f.Role == physics.Wave || f.Role == physics.Memory }

// StateWords returns the device memory of one propagator, or of one checkpoint.
func (p Part) StateWords() (words int) {
	for _, f := range p.System.Fields {
		if evolves(f) {
			words += device.Footprint(p.layout(f).Words)
		}
	}
	return words
}

// MediumWords returns the device memory that the propagators of a shot share.
func (p Part) MediumWords() int {
	words := p.BorderWords()
	for _, f := range p.System.Fields {
		if !evolves(f) {
			words += device.Footprint(p.layout(f).Words)
		}
	}
	return words
}

// BorderWords returns the size of the buffers for borders going out and coming in.
func (p Part) BorderWords() (words int) {
	for _, f := range p.Faces {
		for _, stage := range p.System.Stages {
			words += 2 * device.Footprint(len(shared(p.System, stage, f.Axis))*p.layer(f, 0, p.System.Stencil.Radius).Cells())
		}
	}
	return words
}
