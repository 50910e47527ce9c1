package active

import "rtm.example/rtm/grid"

// Regions are the cells to update as time goes on. The nil Regions are all cells, always.
type Regions struct {
	Every int // levels in each period
	// Boxes holds each period's disjoint boxes: all that come within a stencil's radius of this rank's cells.
	// Their sides in z lie between the blocks of a packed snapshot.
	Boxes [][]grid.Box
}

// Period returns the period of the step from level n, in either direction of time.
func (r *Regions) Period(n int) int {
	if r == nil {
		return 0
	}
	return min(max(n, 0)/r.Every, len(r.Boxes)-1)
}

// At returns the boxes that the step from level n updates, or all if there are no regions.
func (r *Regions) At(n int, all grid.Box) []grid.Box {
	if r == nil {
		return []grid.Box{all}
	}
	return r.Boxes[r.Period(n)]
}
