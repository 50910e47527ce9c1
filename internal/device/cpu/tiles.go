package cpu

import (
	"iter"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
)

const (
	// planes is the most x planes that any variant updates at once: the largest PLANES in C.
	planes = 4
	// workPerThread is the number of cell updates that repays handing work to one more thread.
	workPerThread = 16 << 10
	// tilesPerThread leaves enough tiles for a thread that is early to help one that is late.
	tilesPerThread = 16
)

// cellCost returns the work of an operation for each cell of its box, in cell updates.
func cellCost(op *device.Op) int {
	if op.Kind == kernel.Sample {
		return 32
	}
	return 1 + 2*fusedWavefields(op)
}

// fusedWavefields returns how many wavefields a FusedStep advances, or 0 for another operation.
func fusedWavefields(op *device.Op) int {
	switch {
	case op.Kind != kernel.FusedStep:
		return 0
	case op.Fields[kernel.FusedNextM].Buffer == nil:
		return 1
	}
	return 2
}

// A workingSet describes what a list of operations needs to keep in cache.
type workingSet struct {
	// radius is that of the widest stencil, in cells.
	radius int
	// wavefields is the number that a FusedStep advances, or 0 if the list has none.
	wavefields int
}

func (w *workingSet) add(op *device.Op) {
	if op.Stencil == nil {
		return
	}
	w.radius = max(w.radius, op.Stencil.Radius)
	w.wavefields = max(w.wavefields, fusedWavefields(op))
}

// cachedPlanes returns how many x planes of a tile are in use at once: those of the stencil, those
// of the three fields that stream past it, and those of FusedStep's sums.
func (w workingSet) cachedPlanes() int { return 2*w.radius + 3*planes + w.sumPlanes() }

// sumPlanes returns how many planes of unfinished sums FusedStep keeps. In the terms of
// fused_step.h, each wavefield has LAG planes of partial sums and PENDING of pending ones.
func (w workingSet) sumPlanes() int {
	lag := ceilDiv(w.radius, planes) * planes
	return (2*lag + w.radius) * w.wavefields
}

// scratchWords returns at least the words that FusedStep needs for a tile. It allows for the sums of
// the tile's rows and of two more bricks, and for one brick's terms along z. Each row has three cache
// lines of margins. Scratch in fused_step.h lays them out.
func (w workingSet) scratchWords(tile grid.Box) int {
	const cacheLine = 16 // words
	n := tile.Size()
	rows := w.sumPlanes()*(n[grid.Y]+2*planes) + planes*planes*w.wavefields*w.wavefields
	return rows * (ceilDiv(n[grid.Z], cacheLine) + 3) * cacheLine
}

// tiles cuts b into tiles of whole rows, with about that many cells each, for a cache of that many
// bytes.
//
// The box is first cut along x into about one slab for each thread, so that a thread's share is one
// range of memory. A slab is cut along y into strips, which are so narrow that the planes that a
// stencil reuses stay in the cache as it moves along x. A strip is cut along x into pieces, which
// idle threads can steal. The tiles come in that order.
func tiles(b grid.Box, w workingSet, threads, cells, cacheBytes int) iter.Seq[grid.Box] {
	return func(yield func(grid.Box) bool) {
		if b.Empty() {
			return
		}
		slabs, strips, pieces := tileCounts(b, w, threads, cells, cacheBytes)
		rowMultiple := 1
		if w.wavefields > 0 {
			rowMultiple = planes // FusedStep works in bricks of that many rows.
		}
		for i := range slabs {
			for j := range strips {
				strip := equalPart(b, grid.Y, j, strips, rowMultiple)
				for k := i * pieces; k < (i+1)*pieces; k++ {
					if !yield(equalPart(strip, grid.X, k, slabs*pieces, planes)) {
						return
					}
				}
			}
		}
	}
}

// tileCounts returns the numbers of slabs in b, of strips in a slab, and of pieces in a strip.
func tileCounts(b grid.Box, w workingSet, threads, cells, cacheBytes int) (slabs, strips, pieces int) {
	n := b.Size()
	halo := max(2*w.radius, 1) // This counts both sides of a tile.
	planeGroups := ceilDiv(n[grid.X], planes)

	slabs = min(threads, ceilDiv(b.Cells(), cells), max(planeGroups/max(w.radius, 1), 1))

	// There are as many strips as the cache needs, or as give work to the threads without a slab.
	rowsInCache := max(cacheBytes/(4*w.cachedPlanes()*n[grid.Z]), 2*halo)
	forIdleThreads := min(ceilDiv(threads, slabs), b.Cells()/cells, n[grid.Y]/halo)
	strips = max(ceilDiv(n[grid.Y], rowsInCache), forIdleThreads)

	groupsPerPiece := 1
	if w.wavefields > 0 {
		groupsPerPiece = 4 * halo // FusedStep repeats its first stage in each tile's halo.
	}
	pieces = max(min(b.Cells()/(cells*slabs*strips), planeGroups/(slabs*groupsPerPiece)), 1)
	return slabs, strips, pieces
}

// equalPart returns part i of the n into which a box is cut along an axis. The cuts lie at multiples
// of that many cells from the box's start.
func equalPart(b grid.Box, axis, i, n, multiple int) grid.Box {
	units := ceilDiv(b.Size()[axis], multiple)
	lo := b.Min[axis] + units*i/n*multiple
	hi := b.Min[axis] + units*(i+1)/n*multiple
	return b.Slab(axis, lo, min(hi, b.Max[axis]))
}

func ceilDiv(n, d int) int { return (n + d - 1) / d }
