package active

import (
	"context"
	"math"
	"slices"
	"sync"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/tags"
	"rtm.example/rtm/internal/wave/boxes"
)

const (
	// velocityMargin is how much faster than the medium's velocity a wave on the grid is taken to
	// be. The dispersion of second-order time steps makes high frequencies arrive early.
	velocityMargin = 1.01
	// leadPeriods is how many dominant periods ahead of a wavefront the cells become active.
	// A record that ends abruptly sends ripples ahead of the front.
	leadPeriods = 0.25
	// efficiency is the least fraction of a box's blocks that must be flagged.
	efficiency = 0.88
	// shortestPeriod is the fewest time levels for which one set of boxes lasts.
	shortestPeriod = 12
	// mostPeriods is the most sets of boxes that a shot has.
	mostPeriods = 96
)

// flagAndCluster flags this rank's active blocks in each period, and covers them with boxes together
// with the other ranks. Period k has the steps from level k·every to level (k + 1)·every.
func (f *Finder) flagAndCluster(ctx context.Context, shot Shot) (sourceActive, receiverActive *Regions, err error) {
	rank, _ := f.group.Place()
	own := f.parts[rank]
	fromSource, toReceiver := f.travelLevels(shot, own)
	every := max(shot.Last/mostPeriods+1, shortestPeriod)

	flags := make([]boxes.Flags, shot.Last/every+1)
	for k := range flags {
		flags[k] = boxes.Flags{Box: own, Set: make([]bool, own.Cells())}
		for i, arrival := range fromSource {
			reached := arrival <= (k+1)*every
			recordable := max(arrival, k*every-1) <= shot.Last-toReceiver[i]
			flags[k].Set[i] = reached && recordable
		}
	}
	receiverBoxes, err := f.cluster(ctx, flags)
	if err != nil {
		return nil, nil, err
	}

	// Snapshots of the source wavefield are kept in the receiver-active boxes, so the source-active
	// boxes must cover the whole of those, with their unflagged blocks.
	for k := range flags {
		for i, arrival := range fromSource {
			flags[k].Set[i] = arrival <= (k+1)*every
		}
		for _, b := range receiverBoxes[k] {
			for i := range b.Intersect(own).All() {
				flags[k].Set[grid.Block{Box: own}.Offset(i)] = true
			}
		}
	}
	sourceBoxes, err := f.cluster(ctx, flags)
	if err != nil {
		return nil, nil, err
	}
	return f.regions(every, sourceBoxes), f.regions(every, receiverBoxes), nil
}

// travelLevels returns, for each of the blocks, lower bounds on the time steps that a wave takes
// from the nearest source and to the nearest receiver.
func (f *Finder) travelLevels(shot Shot, blocks grid.Box) (fromSource, toReceiver []int) {
	spacing := f.system.Grid.Spacing
	for a, side := range f.nodes {
		spacing[a] *= float64(side)
	}
	g := newGraph(f.leastSlowness(), f.system.Grid.Dims, spacing)
	var sources sync.WaitGroup
	sources.Go(func() { fromSource = f.levelsFrom(g, shot.Sources, blocks) })
	toReceiver = f.levelsFrom(g, shot.Receivers, blocks)
	sources.Wait()
	return fromSource, toReceiver
}

// levelsFrom returns, for each of the blocks, a lower bound on the time steps that a wave takes
// between it and the nearest of the stations.
func (f *Finder) levelsFrom(g graph, stations []grid.Box, blocks grid.Box) []int {
	var starts []grid.Box
	for _, cells := range stations {
		if !cells.Intersect(f.system.Domain).Empty() {
			starts = append(starts, f.nodesAround(centreCells(cells)))
		}
	}
	times := g.travelTimes(slices.Compact(starts))

	levels := make([]int, 0, blocks.Cells())
	for b := range blocks.All() {
		earliest := float32(math.MaxFloat32)
		for node := range f.nodesAround(f.blocks.cells(single(b))).All() {
			earliest = min(earliest, times.At(node))
		}
		seconds := float64(earliest)/velocityMargin - leadPeriods/f.system.Frequency
		levels = append(levels, int(min(math.Floor(seconds/f.system.Step), math.MaxInt32)))
	}

	// A station's cells act as a point source only together, so all are active from the start.
	for _, cells := range stations {
		for b := range f.blocks.touched(cells.Grow(f.system.Stencil.Reach())).Intersect(blocks).All() {
			i := grid.Block{Box: blocks}.Offset(b)
			levels[i] = min(levels[i], 0)
		}
	}
	return levels
}

// nodesAround returns the nodes that enclose those of the cells that lie in the domain.
func (f *Finder) nodesAround(cells grid.Box) grid.Box {
	return corners(f.nodes.touched(cells.Intersect(f.system.Domain)), f.system.Grid.Dims)
}

// centreCells returns the one or two cells, on each axis, that are nearest to the centre of a box.
func centreCells(b grid.Box) grid.Box {
	for a, n := range b.Size() {
		b.Min[a] += (n - 1) / 2
		b.Max[a] -= (n - 1) / 2
	}
	return b
}

// cluster covers each period's flagged blocks with boxes. Every rank of the group must call it.
func (f *Finder) cluster(ctx context.Context, flags []boxes.Flags) ([][]grid.Box, error) {
	rule := boxes.Rule{Efficiency: efficiency, Smallest: f.granularity.Smallest}
	for a, side := range f.blocks { // The rule counts blocks, and the granularity counts cells.
		rule.Smallest /= side
		rule.Shortest[a] = max(f.granularity.Shortest[a]/side, 1)
	}
	return boxes.ClusterDistributed(ctx, f.group, tags.ActiveBoxes, f.parts, flags, rule)
}

// regions converts each period's boxes from blocks to cells, in place.
func (f *Finder) regions(every int, periods [][]grid.Box) *Regions {
	for _, period := range periods {
		for i, b := range period {
			period[i] = f.blocks.cells(b).Intersect(f.system.Domain)
		}
	}
	return &Regions{Every: every, Boxes: periods}
}
