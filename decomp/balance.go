package decomp

import (
	"sort"

	"rtm.example/rtm/grid"
)

// An Activity says how much of the time each part of a domain is updated.
type Activity struct {
	// Shares[a][i] is in proportion to the time for which the cells of plane i across axis a are active. The planes
	// count from the domain's first. An axis without shares is taken to be active throughout.
	Shares [3][]float64
	// Thickest is the most cells that a piece may have along each axis, or 0 for no limit.
	Thickest grid.Index
}

// SplitByActivity is like [Domain.Split], and counts each plane's cost only for the time that it is active.
func (d Domain) SplitByActivity(c Cuts, activity Activity) ([]grid.Box, error) {
	if !d.fits(c) {
		return d.Split(c)
	}
	var edges [3][]int
	for a := range edges {
		edges[a] = d.activeEdges(a, c[a], activity.Shares[a], activity.Thickest[a])
		if edges[a] == nil {
			edges[a] = d.edges(a, c[a])
		}
	}
	return piecesBetween(c, edges), nil
}

// activeEdges returns the n+1 planes that bound n slabs of equal active cost along axis a, as far as the limits
// on their thickness allow. It returns nil if no plane is active, or if no cuts keep to those limits.
func (d Domain) activeEdges(a, n int, shares []float64, thickest int) []int {
	first, end := d.Box.Min[a], d.Box.Max[a]
	before := []float64{0} // This is the cost of the planes before each one.
	for i, share := range shares {
		before = append(before, before[i]+share*d.Cost(d.Box.Slab(a, first+i, first+i+1)))
	}
	total := before[len(shares)]
	if total == 0 {
		return nil
	}
	if thickest == 0 {
		thickest = end - first
	}

	lowest, highest := d.cutRange(a)
	edges := []int{first}
	for i := 1; i < n; i++ {
		left := n - i // This many slabs lie beyond the cut.
		lo := d.roundUp(a, max(lowest, edges[i-1]+d.minThickness(a), end-left*thickest))
		hi := d.roundDown(a, min(highest-(left-1)*d.minThickness(a), edges[i-1]+thickest))
		if lo > hi {
			return nil
		}
		even := first + sort.SearchFloat64s(before, total*float64(i)/float64(n))
		edges = append(edges, min(max(d.roundDown(a, even), lo), hi))
	}
	return append(edges, end)
}
