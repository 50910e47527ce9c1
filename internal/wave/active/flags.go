package active

import (
	"context"
	"slices"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/tags"
	"rtm.example/rtm/internal/wave/boxes"
)

const (
	// efficiency is the least fraction of a box's bricks that must be flagged.
	efficiency = 0.88
	// shortestPeriod is the fewest time levels for which one set of boxes lasts.
	shortestPeriod = 12
	// mostPeriods is the most sets of boxes that a shot has.
	mostPeriods = 96
)

// addBoxes flags this rank's active bricks of one block in each period, covers them with boxes together with
// the other ranks, and adds those to the regions. Period k has the steps from level k·Every to level (k + 1)·Every.
func (f *Finder) addBoxes(ctx context.Context, block blockBricks, shot Shot, times shotTimes,
	sourceActive, receiverActive *Regions,
) error {
	group := f.group
	if slices.ContainsFunc(block.parts, grid.Box.Empty) {
		// Some rank's part is thinner than a brick, so each rank clusters the whole block alone.
		group, block.parts = comm.Local(1)[0], []grid.Box{block.touched(block.Domain)}
	}
	rank, _ := group.Place()
	own, every := block.parts[rank], sourceActive.Every
	fromSource := f.travelLevels(block, own, times.fromSource, []grid.Point{shot.Source})
	toReceiver := f.travelLevels(block, own, times.toReceiver, shot.Receivers)

	flags := make([]boxes.Flags, len(sourceActive.Boxes))
	for k := range flags {
		flags[k] = boxes.Flags{Box: own, Set: make([]bool, own.Cells())}
		for i, arrival := range fromSource {
			reached := arrival.first <= (k+1)*every
			recordable := max(arrival.first, k*every-1) <= shot.Last-toReceiver[i].first
			flags[k].Set[i] = reached && recordable
		}
	}
	receiverBoxes, err := f.cluster(ctx, group, block, flags)
	if err != nil {
		return err
	}

	// Snapshots of the source wavefield are kept in the receiver-active boxes, so the source-active
	// boxes must cover the whole of those, with their unflagged bricks.
	for k := range flags {
		for i, arrival := range fromSource {
			stillNeeded := k*every-1 <= max(arrival.last+shot.SourceSteps, shot.Last-toReceiver[i].first)
			flags[k].Set[i] = arrival.first <= (k+1)*every && stillNeeded
		}
		for _, b := range receiverBoxes[k] {
			for i := range b.Intersect(own).All() {
				flags[k].Set[grid.Block{Box: own}.Offset(i)] = true
			}
		}
	}
	sourceBoxes, err := f.cluster(ctx, group, block, flags)
	block.addTo(sourceActive, sourceBoxes)
	block.addTo(receiverActive, receiverBoxes)
	return err
}

// cluster covers each period's flagged bricks with boxes, and returns all of those on every rank of the group.
func (f *Finder) cluster(ctx context.Context, group comm.Comm, block blockBricks, flags []boxes.Flags) ([][]grid.Box, error) {
	rule := boxes.Rule{Efficiency: efficiency, Smallest: f.granularity.Smallest}
	for a, side := range block.lattice { // The rule counts bricks, and the granularity counts cells.
		rule.Smallest /= side
		rule.Shortest[a] = max(f.granularity.Shortest[a]/side, 1)
	}
	found, err := boxes.ClusterDistributed(ctx, group, tags.ActiveBoxes, block.parts, flags, rule)
	if err != nil {
		return nil, err
	}
	return comm.AllReduce(ctx, group, tags.ActiveVelocities, found, func(a, b [][]grid.Box) [][]grid.Box {
		for k := range a {
			a[k] = append(a[k], b[k]...)
			slices.SortFunc(a[k], func(c, d grid.Box) int { return slices.Compare(c.Min[:], d.Min[:]) })
			a[k] = slices.Compact(a[k])
		}
		return a
	})
}

// addTo adds each period's boxes of bricks to some regions, as boxes of cells.
func (b blockBricks) addTo(regions *Regions, periods [][]grid.Box) {
	for k, period := range periods {
		for _, bricks := range period {
			regions.Boxes[k] = append(regions.Boxes[k], b.cells(bricks).Intersect(b.Domain))
		}
	}
}
