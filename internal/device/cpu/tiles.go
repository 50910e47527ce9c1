package cpu

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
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
func cellCost(op *device.Op) int {
	if op.Kind == kernel.Sample {
		return 32
	}
	return 1 + 2*sweptWaves(op)
}

// sweptWaves returns how many wavefields an operation sweeps.
func sweptWaves(op *device.Op) int {
	switch {
	case op.Kind != kernel.Sweep:
		return 0
	case op.Fields[4].Buffer == nil:
		return 1
	}
	return 2
}

// An appetite is what the operations of a call keep in cache.
type appetite struct{ radius, waves int }

func (a *appetite) add(op *device.Op) {
	if op.Stencil != nil {
		a.radius, a.waves = max(a.radius, op.Stencil.Radius), max(a.waves, sweptWaves(op))
	}
}

// warm returns how many planes of a tile are in use at once: the stencil's, those that stream past meanwhile,
// and those that kernel.Sweep keeps between its stages.
func (a appetite) warm() int { return 2*a.radius + 3*planes + a.rings() }

func (a appetite) rings() int { return (2*a.radius+planes)*a.waves*a.waves + (a.radius+planes)*a.waves }

// room returns at least the words that a thread needs to sweep a tile. sweep.h lays them out.
func (a appetite) room(tile grid.Box) int {
	n := tile.Size()
	rows := a.rings()*(n[grid.Y]+1) + (planes*(2*a.radius+2)+2)*a.waves*a.waves
	return rows * ((n[grid.Z]+kernel.Block-1)/kernel.Block + 3) * kernel.Block
}

// tiles cuts b into tiles of whole rows, in the order of memory. A tile has so
// few rows in y that the planes which a sweep along x reuses stay in the cache.
func tiles(b grid.Box, need appetite, threads, cache int) func(yield func(grid.Box) bool) {
	return func(yield func(grid.Box) bool) {
		if b.Empty() {
			return
		}
		n, radius := b.Size(), need.radius
		rows := max(cache/(4*need.warm()*n[grid.Z]), 4*radius, 1)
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
