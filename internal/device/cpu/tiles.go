package cpu

import (
	"iter"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
)

const (
	// planes is the most x planes that any variant updates at once.
	planes = 4
	// workPerThread is the number of cell updates that repays handing work to one more thread.
	workPerThread = 16 << 10
	// tilesPerThread leaves enough tiles for a thread that is early to help one that is late.
	tilesPerThread = 16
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
	case op.Kind != kernel.FusedStep:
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

func (a appetite) rings() int { return (2*ceilDiv(a.radius, planes)*planes + a.radius) * a.waves }

// room returns at least the words that a thread needs to sweep a tile. sweep.h lays them out.
func (a appetite) room(tile grid.Box) int {
	n := tile.Size()
	rows := a.rings()*(n[grid.Y]+2*planes) + planes*planes*a.waves*a.waves
	return rows * (ceilDiv(n[grid.Z], kernel.Block) + 3) * kernel.Block
}

// tiles cuts b into tiles of whole rows and about that many cells. A tile has so few rows in y that the planes which
// a sweep along x reuses stay in the cache. Each thread's share comes from one range of memory, and in the order of those sweeps.
func tiles(b grid.Box, need appetite, threads, cells, cache int) iter.Seq[grid.Box] {
	return func(yield func(grid.Box) bool) {
		if b.Empty() {
			return
		}
		n, rim := b.Size(), max(2*need.radius, 1)
		groups, shortest, block := ceilDiv(n[grid.X], planes), 1, 1
		if need.waves > 0 {
			shortest, block = 4*rim, planes // each tile repeats the first stage on its rim
		}
		rows := max(cache/(4*need.warm()*n[grid.Z]), 2*rim)
		slabs := min(threads, ceilDiv(b.Cells(), cells), max(groups/max(need.radius, 1), 1))
		ny := max(ceilDiv(n[grid.Y], rows), min(ceilDiv(threads, slabs), b.Cells()/cells, n[grid.Y]/rim))
		pieces := max(min(b.Cells()/(cells*slabs*ny), groups/(slabs*shortest)), 1)
		for i := range slabs {
			for j := range ny {
				strip := share(b, grid.Y, j, ny, block)
				for k := i * pieces; k < (i+1)*pieces; k++ {
					if !yield(share(strip, grid.X, k, slabs*pieces, planes)) {
						return
					}
				}
			}
		}
	}
}

// share returns part i of n of a box, cut across an axis into whole blocks of cells.
func share(b grid.Box, axis, i, n, block int) grid.Box {
	blocks := ceilDiv(b.Size()[axis], block)
	return b.Slab(axis, b.Min[axis]+blocks*i/n*block, min(b.Min[axis]+blocks*(i+1)/n*block, b.Max[axis]))
}

func ceilDiv(n, d int) int { return (n + d - 1) / d }
