package active

import (
	"math"
	"slices"
	"sync"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// This file turns the travel times at the nodes into time levels for the bricks of a block.

const (
	// velocityMargin is how much faster than the medium's velocity a wave on the grid is taken to
	// be. The dispersion of second-order time steps makes high frequencies arrive early.
	velocityMargin = 1.01
	// leadPeriods is how many dominant periods ahead of a wavefront the cells become active.
	// A record that ends abruptly sends ripples ahead of the front.
	leadPeriods = 0.25
	// lateness is how many times its lower bound the first strong arrival is taken to need at most.
	lateness = 1.25
)

// shotTimes holds lower bounds on the time in seconds from the source to each node, and from there to the
// nearest receiver.
type shotTimes struct{ fromSource, toReceiver grid.Block }

func (f *Finder) travelTimes(shot Shot) (times shotTimes) {
	spacing := f.system.Grid.Spacing
	for a, side := range f.nodes {
		spacing[a] *= float64(side)
	}
	g := newGraph(f.leastSlowness(), f.system.Grid.Dims, spacing)
	from := func(stations ...grid.Point) grid.Block {
		var starts []grid.Box
		for _, p := range stations {
			var cells grid.Box
			for a, h := range f.system.Grid.Spacing {
				cells = cells.Slab(a, int(math.Floor(p[a]/h)), int(math.Ceil(p[a]/h))+1)
			}
			if !cells.Intersect(f.extent).Empty() {
				starts = append(starts, f.nodesAround(cells))
			}
		}
		return g.travelTimes(slices.Compact(starts))
	}
	var source sync.WaitGroup
	source.Go(func() { times.fromSource = from(shot.Source) })
	times.toReceiver = from(shot.Receivers...)
	source.Wait()
	return times
}

// nodesAround returns the nodes that enclose those cells of the scheme's grid that lie within the mesh.
func (f *Finder) nodesAround(cells grid.Box) grid.Box {
	return corners(f.nodes.touched(cells.Intersect(f.extent)), f.system.Grid.Dims)
}

// An arrival holds the time steps between a brick and the nearest of some stations. No wave takes fewer than
// first to reach any of its cells, and the first strong one has reached them all after last.
type arrival struct{ first, last int }

// travelLevels returns the arrival at each of some bricks of a block, given the times from those stations.
func (f *Finder) travelLevels(block blockBricks, bricks grid.Box, times grid.Block, stations []grid.Point) []arrival {
	steps := func(seconds float64) int { return int(min(math.Floor(seconds/f.system.Step), math.MaxInt32)) }
	arrivals := make([]arrival, 0, bricks.Cells())
	for brick := range bricks.All() {
		nodes := f.nodesAround(block.Enclosing(f.system.Grid, block.cells(single(brick)).Intersect(block.Domain)))
		earliest, latest := float32(math.MaxFloat32), float32(0)
		for top := range nodes.Rows() {
			row := times.Row(top, nodes.Size()[grid.Z])
			earliest, latest = min(earliest, slices.Min(row)), max(latest, slices.Max(row))
		}
		first := float64(earliest)/velocityMargin - leadPeriods/f.system.Frequency
		arrivals = append(arrivals, arrival{steps(first), steps(lateness * float64(latest))})
	}

	// A station's cells act as a point source only together, so all are active from the start.
	reach := f.system.OnEachAxis(kernel.Taps/2 + f.system.Radius())
	for _, p := range stations {
		var nearest grid.Index
		for a, position := range p {
			index, _ := block.Locate(a, position)
			nearest[a] = int(math.Round(index)) * min(reach[a], 1)
		}
		for brick := range block.touched(single(nearest).Grow(reach).Intersect(block.Domain)).Intersect(bricks).All() {
			a := &arrivals[grid.Block{Box: bricks}.Offset(brick)]
			a.first = min(a.first, 0)
		}
	}
	return arrivals
}
