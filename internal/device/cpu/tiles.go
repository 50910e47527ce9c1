package cpu

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/kernel"
)

const (
	// planes is the most x planes that any variant updates at once.
	planes = 4
	// workPerThread is the number of cell updates that repays handing work to one more thread.
	workPerThread = 16 << 10
	// tilesPerThread leaves enough tiles for a thread that is early to help one that is late.
	tilesPerThread = 4
)

// cellCost returns the work of an operation per cell of its box, in cell updates.
func cellCost(k kernel.Kind) int {
	if k == kernel.Inject || k == kernel.Sample {
		return 32
	}
	return 1
}

// tiles cuts b into tiles of whole rows, in the order of memory. A tile has so
// few rows in y that the planes which a sweep along x reuses stay in the cache.
func tiles(b grid.Box, radius, threads, cache int) func(yield func(grid.Box) bool) {
	return func(yield func(grid.Box) bool) {
		if b.Empty() {
			return
		}
		n := b.Size()
		warm := 2*radius + 3*planes // the stencil's planes, and those that stream past meanwhile
		rows := max(cache/(4*warm*n[grid.Z]), 4*radius, 1)
		ny := (n[grid.Y] + rows - 1) / rows
		groups := (n[grid.X] + planes - 1) / planes
		nx := 1
		if threads > 1 {
			nx = min(threads*((tilesPerThread+ny-1)/ny), max(groups/max(radius, 1), 1))
			ny = max(ny, min((threads*tilesPerThread+nx-1)/nx, n[grid.Y]/max(2*radius, 1)))
		}
		for i := range nx {
			x0, x1 := groups*i/nx*planes, min(groups*(i+1)/nx*planes, n[grid.X])
			slab := b.Slab(grid.X, b.Min[grid.X]+x0, b.Min[grid.X]+x1)
			for j := range ny {
				if !yield(slab.Slab(grid.Y, b.Min[grid.Y]+n[grid.Y]*j/ny, b.Min[grid.Y]+n[grid.Y]*(j+1)/ny)) {
					return
				}
			}
		}
	}
}
