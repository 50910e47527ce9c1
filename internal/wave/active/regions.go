package active

import "rtm.example/rtm/grid"

// Regions holds the active cells of a shot, for each period of time. In nil Regions every cell is
// always active.
type Regions struct {
	// Every is the number of time levels in a period.
	Every int
	// Boxes holds each period's boxes, which are disjoint.
	// Each lies in one block of the mesh, and its top and bottom never cut a block of a packed snapshot.
	Boxes [][]grid.Box
}

// Period returns the period that holds the step from time level n, forward or backward.
func (r *Regions) Period(n int) int {
	if r == nil {
		return 0
	}
	return min(max(n, 0)/r.Every, len(r.Boxes)-1)
}

// At returns the boxes that the step from time level n updates. For nil Regions that is the boxes all.
func (r *Regions) At(n int, all []grid.Box) []grid.Box {
	if r == nil {
		return all
	}
	return r.Boxes[r.Period(n)]
}
