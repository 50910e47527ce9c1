// Package transfer moves values from one grid to another, with the exact transpose of that move.
// Least-squares migration needs both: an image leaves the propagation mesh by one, and a model
// perturbation enters it by the other.
package transfer

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/signal"
)

// A Resampling interpolates from a grid onto another with the same origin, with the windowed sinc of
// [signal.Sinc] along each axis. It has no anti-alias filter, so the new grid should be no coarser.
//
// Cells outside a block count as zero. The results for disjoint blocks, such as the parts of the
// ranks that share a shot, therefore add up to the result for the whole, and no halo is needed.
type Resampling struct{ From, To grid.Grid }

// Reach returns the cells of the new grid that a box of the old grid contributes to.
func (r Resampling) Reach(from grid.Box) grid.Box {
	for axis := range from.Min {
		from = r.reachAlong(axis, from)
	}
	return from
}

// Apply returns T·from, on the cells Reach(from.Box). If the grids are the same, that is from itself.
func (r Resampling) Apply(from grid.Block) grid.Block {
	for axis := range from.Box.Min {
		if r.keeps(axis) {
			continue
		}
		to := grid.NewBlock(r.reachAlong(axis, from.Box))
		r.eachWeight(axis, from, to, func(old, resampled *float32, weight float32) { *resampled += weight * *old })
		from = to
	}
	return from
}

// AddTranspose adds Tᵀ·to to the block from. It reads the cells Reach(from.Box) of to.
func (r Resampling) AddTranspose(from, to grid.Block) {
	// These are the boxes that Apply passes through, before each axis and after the last.
	boxes := [4]grid.Box{from.Box}
	for axis := range from.Box.Min {
		boxes[axis+1] = r.reachAlong(axis, boxes[axis])
	}
	values := grid.NewBlock(boxes[3])
	values.Copy(to)
	for axis := grid.Z; axis >= grid.X; axis-- {
		if r.keeps(axis) {
			continue
		}
		before := grid.NewBlock(boxes[axis])
		r.eachWeight(axis, before, values, func(old, resampled *float32, weight float32) { *old += weight * *resampled })
		values = before
	}
	for i, v := range values.Data {
		from.Data[i] += v
	}
}

// keeps reports whether both grids have the same samples along an axis.
func (r Resampling) keeps(axis int) bool {
	return r.From.Spacing[axis] == r.To.Spacing[axis] && r.From.Shape[axis] == r.To.Shape[axis]
}

func (r Resampling) reachAlong(axis int, b grid.Box) grid.Box {
	if r.keeps(axis) || b.Empty() {
		return b
	}
	ratio := r.From.Spacing[axis] / r.To.Spacing[axis]
	first := int(math.Floor(float64(b.Min[axis]-signal.TapRadius) * ratio))
	end := int(math.Ceil(float64(b.Max[axis]+signal.TapRadius) * ratio))
	return b.Slab(axis, max(first, 0), min(end, r.To.Shape[axis]))
}

// eachWeight visits every entry of the matrix that interpolates along one axis. Both directions use
// it, which is what makes them exact transposes.
func (r Resampling) eachWeight(axis int, from, to grid.Block, visit func(old, resampled *float32, weight float32)) {
	for i := to.Box.Min[axis]; i < to.Box.Max[axis]; i++ {
		first, weights := signal.Sinc(float64(i) * r.To.Spacing[axis] / r.From.Spacing[axis])
		for cell := range to.Box.Slab(axis, i, i+1).All() {
			resampled := &to.Data[to.Offset(cell)]
			for k, weight := range weights {
				cell[axis] = first + k
				if from.Box.Min[axis] <= cell[axis] && cell[axis] < from.Box.Max[axis] {
					visit(&from.Data[from.Offset(cell)], resampled, weight)
				}
			}
		}
	}
}
