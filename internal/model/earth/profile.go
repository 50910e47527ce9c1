package earth

import (
	"math"
	"slices"

	"rtm.example/rtm/grid"
)

// greatestByDepth returns the greatest value at each depth of a block.
func greatestByDepth(b grid.Block) []float32 {
	nz := b.Box.Size()[grid.Z]
	greatest := slices.Clone(b.Data[:nz])
	for row := range slices.Chunk(b.Data, nz) {
		raise(greatest, row)
	}
	return greatest
}

// raise lifts each of the bounds to the value beside it, where that is greater.
func raise(bounds, values []float32) {
	for z, v := range values {
		if v > bounds[z] {
			bounds[z] = v
		}
	}
}

// FastestDownTo returns a speed, in m/s, that no wave exceeds in any direction from the top of the model down to a local depth.
func (m Model) FastestDownTo(depth float64) float64 {
	depth += m.Volume.Grid.Frame.Origin[grid.Z] + deviations*m.Smoothing.Sigma[grid.Z]
	return m.greatestDownTo(depth) * math.Sqrt(1+2*max(m.Epsilon.greatestDownTo(depth), 0))
}

// greatestDownTo returns the greatest value of the samples that are interpolated at or above a z. It is 0 for an absent property.
func (p Property) greatestDownTo(z float64) float64 {
	if !p.varies() {
		return p.Max
	}
	g := p.Volume.Grid
	samples := math.Ceil((z-g.Frame.Origin[grid.Z])/g.Spacing[grid.Z]) + 1
	return p.Scale * float64(slices.Max(p.MaxByDepth[:int(min(max(samples, 1), float64(len(p.MaxByDepth))))]))
}
