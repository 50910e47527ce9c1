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
	// haste is how much faster than the rock's a wave on the grid is taken to be: second-order time steps hurry high frequencies.
	haste = 1.01
	// lead is how many dominant periods ahead of its front a wave is followed. A record that ends abruptly sends ripples ahead.
	lead = 0.25
	// efficiency is the least fraction of a box that must be flagged.
	efficiency = 0.88
	// A region lasts for at least shortestPeriod levels, and a shot has at most mostPeriods of them.
	shortestPeriod, mostPeriods = 12, 96
)

// regrid flags this rank's blocks in each period, and clusters them with the other ranks'.
func (s *Finder) regrid(ctx context.Context, shot Shot) (lit, heard *Regions, err error) {
	rank, _ := s.group.Place()
	own, spacing := s.parts[rank], s.system.Grid.Spacing
	for a, side := range s.nodes {
		spacing[a] *= float64(side)
	}
	g := newGraph(s.slowness(), s.system.Grid.Dims, spacing)
	var arrival, escape []int
	var both sync.WaitGroup
	both.Go(func() { arrival = s.levels(g, shot.Sources, own) })
	escape = s.levels(g, shot.Receivers, own)
	both.Wait()

	every := max(shot.Last/mostPeriods+1, shortestPeriod)
	flags := make([]boxes.Flags, shot.Last/every+1)
	for k := range flags {
		flags[k] = boxes.Flags{Box: own, Set: make([]bool, own.Cells())}
		for i, first := range arrival {
			flags[k].Set[i] = first <= (k+1)*every && max(first, k*every-1) <= shot.Last-escape[i]
		}
	}
	found, err := boxes.ClusterDistributed(ctx, s.group, tags.ActiveBoxes, s.parts, flags, s.rule())
	if err != nil {
		return nil, nil, err
	}
	// What is heard is kept of the source wavefield, so the lit boxes cover the heard ones whole.
	for k, f := range flags {
		for i, first := range arrival {
			f.Set[i] = first <= (k+1)*every
		}
		for _, b := range found[k] {
			for i := range b.Intersect(own).All() {
				f.Set[grid.Block{Box: own}.Offset(i)] = true
			}
		}
	}
	heard = s.regions(every, found)
	found, err = boxes.ClusterDistributed(ctx, s.group, tags.ActiveBoxes, s.parts, flags, s.rule())
	return s.regions(every, found), heard, err
}

// levels returns, for each of the blocks, fewer time steps than any wave takes between it and the nearest station.
func (s *Finder) levels(g graph, stations []grid.Box, blocks grid.Box) []int {
	dims, domain := s.system.Grid.Dims, s.system.Domain
	nodes := func(cells grid.Box) grid.Box { return corners(s.nodes.touched(cells.Intersect(domain)), dims) }
	var from []grid.Box
	for _, cells := range stations {
		if !cells.Intersect(domain).Empty() {
			from = append(from, nodes(middle(cells)))
		}
	}
	times, levels := g.times(slices.Compact(from)), make([]int, 0, blocks.Cells())
	for b := range blocks.All() {
		least := float32(math.MaxFloat32)
		for i := range nodes(s.blocks.cells(grid.Box{Min: b, Max: grid.Index{b[grid.X] + 1, b[grid.Y] + 1, b[grid.Z] + 1}})).All() {
			least = min(least, times.At(i))
		}
		seconds := float64(least)/haste - lead/s.system.Frequency
		levels = append(levels, int(min(math.Floor(seconds/s.system.Step), math.MaxInt32)))
	}
	for _, cells := range stations { // the cells of a station radiate as one point only together
		for b := range s.blocks.touched(cells.Grow(s.system.Stencil.Reach())).Intersect(blocks).All() {
			i := grid.Block{Box: blocks}.Offset(b)
			levels[i] = min(levels[i], 0)
		}
	}
	return levels
}

// middle returns the one or two cells, on each axis, that are nearest to the centre of a box.
func middle(b grid.Box) grid.Box {
	for a, n := range b.Size() {
		b.Min[a], b.Max[a] = b.Min[a]+(n-1)/2, b.Max[a]-(n-1)/2
	}
	return b
}

func (s *Finder) rule() boxes.Rule {
	r := boxes.Rule{Efficiency: efficiency, Smallest: s.grain.Smallest}
	for a, side := range s.blocks {
		r.Smallest, r.Shortest[a] = r.Smallest/side, max(s.grain.Shortest[a]/side, 1)
	}
	return r
}

func (s *Finder) regions(every int, found [][]grid.Box) *Regions {
	for _, period := range found {
		for i, b := range period {
			period[i] = s.blocks.cells(b).Intersect(s.system.Domain)
		}
	}
	return &Regions{Every: every, Boxes: found}
}
