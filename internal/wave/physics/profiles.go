package physics

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// This file makes the table kernel.StepProfiles, and so states the differences along a graded depth axis.
//
// With the height J = dz/dk of row k, the second derivative is (1/J)·∂/∂k((1/J)·∂p/∂k). That is the term with
// density of acoustic.go, for a buoyancy of 1/J. So the pair of rows i and j has the weight
//
//	wᵢⱼ / (Jᵢ·√(Jᵢ·Jⱼ))
//
// where w is the stencil on a unit grid. Times the cells' volumes, that is symmetric.

func (s *System) addProfiles(b *Block) int {
	// One row serves all the axes, and a kernel may load a whole vector beyond each end.
	first, end := b.Domain.Min[grid.Z], b.Domain.Max[grid.Z]
	for _, a := range s.HorizontalAxes() {
		first, end = min(first, b.Domain.Min[a]), max(end, b.Domain.Max[a])
	}
	on := grid.Box{Max: grid.Index{kernel.ProfileRows, 1}}.Slab(grid.Z, first-2*kernel.Block, end+2*kernel.Block)
	layout := s.Layout
	return s.addField(Field{Role: Table, Block: b.Index, On: on, Fill: func(table grid.Block) {
		set := func(row, i int, v float32) { table.Data[table.Offset(grid.Index{row, 0, i})] = v }
		for z := b.Domain.Min[grid.Z]; z < b.Domain.Max[grid.Z]; z++ {
			layout.setDepthWeights(b, z, set)
		}
		for _, layer := range b.layers {
			for i := layer.cells.Min[layer.axis]; i < layer.cells.Max[layer.axis]; i++ {
				weightA, weightB := layout.cpmlWeights(layer.fraction(i), layer.rate)
				set(kernel.ProfileCPML+2*layer.axis, i, weightA)
				set(kernel.ProfileCPML+2*layer.axis+1, i, weightB)
			}
		}
	}})
}

// setDepthWeights sets the entries of one depth index.
func (l *Layout) setDepthWeights(b *Block, z int, set func(row, i int, v float32)) {
	height := func(z int) float64 { return b.Depths.Height(z - b.Shift) }
	isGhost := func(z int) bool { return !b.Ghosts().Empty() && z >= b.Stepped.Max[grid.Z] }
	if !isGhost(z) {
		set(kernel.ProfileOwn, z, 1)
	}
	set(kernel.ProfileInverseHeight, z, float32(b.Grid.Spacing[grid.Z]/height(z)))

	var sum float64
	for k := -l.Radius(); k <= l.Radius(); k++ {
		// A pair of rows across a seam belongs to the block above, and a pair of its ghost rows to the one below.
		belongsAbove := b.Index > 0 && z+k < b.Domain.Min[grid.Z]
		if k == 0 || belongsAbove || isGhost(z) && isGhost(z+k) {
			continue
		}
		weight := float32(l.mesh.Weights[grid.Z].Second[max(k, -k)-1] / (height(z) * math.Sqrt(height(z)*height(z+k))))
		set(kernel.ProfileCentre+k, z, weight)
		sum += float64(weight)
	}
	set(kernel.ProfileCentre, z, kernel.CentreWeight(sum))
}
