package specular

import (
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/signal"
)

// This file computes what one shot adds to the recorded illumination.

// eachNode returns a zeroed block for the nodes in a box of the mesh, after it has called fill for each of them
// on that many threads. fill gets the node's cell of the mesh, and the reflection from a level reflector there.
func (t Table) eachNode(r *Rays, cells grid.Box, threads int, fill func(v nodeValues, cell grid.Index, level Level),
) grid.Block {
	nodes := t.nodesIn(r.grid, cells)
	b := grid.NewBlock(t.cellsOf(nodes))
	columns := slices.Collect(nodes.Rows())
	signal.ForEachTrace(threads, len(columns), func(_, i int) {
		node := columns[i]
		x, y := t.cell(r.grid, grid.X, node[grid.X]), t.cell(r.grid, grid.Y, node[grid.Y])
		for ; node[grid.Z] < nodes.Max[grid.Z]; node[grid.Z]++ {
			cell := grid.Index{x, y, t.cell(r.grid, grid.Z, node[grid.Z])}
			fill(t.valuesAt(b, node), cell, r.Level(cell))
		}
	})
	return b
}

// FromWavefield returns the channels that come from a block of the source illumination, which lies on the mesh.
func (t Table) FromWavefield(r *Rays, source grid.Block, threads int) grid.Block {
	return t.eachNode(r, source.Box, threads, func(v nodeValues, cell grid.Index, level Level) {
		energy := float64(source.At(cell))
		v.set(illumination, energy)
		v.set(levelRecorded, energy*level.Recorded*level.squaredCosine)
		if energy == 0 || r.coverage == nil {
			return
		}
		incident := r.incidenceAt(cell)
		for k, normal := range t.normals {
			v.set(firstDipping+k, energy*r.dipping(&incident, normal))
		}
	})
}

// FromRays returns the channels that come from rays alone, for a box of the mesh. A wave's energy is the weight
// over t in 2D and over t² in 3D, and ends at the time lastTime.
func (t Table) FromRays(r *Rays, cells grid.Box, weight, lastTime float64) grid.Block {
	return t.eachNode(r, cells, 1, func(v nodeValues, _ grid.Index, level Level) {
		if level.time == 0 || level.time > lastTime {
			return
		}
		energy := weight / math.Pow(level.time, float64(r.grid.Dims-1))
		v.set(rayIllumination, energy)
		v.set(rayRecorded, energy*level.Recorded*level.squaredCosine)
		v.set(rayReliable, energy*level.reliability)
	})
}
