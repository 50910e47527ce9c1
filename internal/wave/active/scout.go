// Package active finds the cells that can matter to a shot, as time goes on.
//
// The source wavefield is zero at a cell until the first arrival, and the receivers' is zero after the end of
// the record less the time to the nearest receiver. Only the time between adds to the image. Both limits
// move at least as fast as any wave, so what happens beyond them cannot reach the cells between.
package active

import (
	"context"
	"errors"
	"slices"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/sys/tags"
	"rtm.example/rtm/internal/wave/physics"
)

// ErrWithdrawn says that another rank of the group gave up before the regions were found.
var ErrWithdrawn = errors.New("another rank gave up the shot")

// A Granularity says how closely boxes follow the fronts. All ranks of a group must use the same.
type Granularity struct {
	Nodes    int        // the most at which travel times are computed
	Shortest grid.Index // cells; boxes are not cut into shorter ones
	Smallest int        // cells; a box this small is not cut
}

// GranularityFor suits a CPU, which wants long rows, or a GPU, on which a box must repay its launches and a shot is soon over.
func GranularityFor(dims int, gpu bool) Granularity {
	switch {
	case gpu:
		return Granularity{Nodes: 1 << 15, Shortest: grid.Index{64, 64, 128}, Smallest: 1 << 23}
	case dims == 2:
		return Granularity{Nodes: 1 << 16, Shortest: grid.Index{32, 1, 1 << 20}, Smallest: 1 << 13}
	}
	return Granularity{Nodes: 1 << 18, Shortest: grid.Index{24, 24, 1 << 20}, Smallest: 1 << 16}
}

// Bytes returns a bound on the memory that a scout takes on a domain.
func (g Granularity) Bytes(domain grid.Box) int {
	const perNode = 64
	return perNode * min(g.Nodes, domain.Cells()/16)
}

// A Finder sees a shot's rock, and then finds its regions. The nil Scout does nothing, and finds nil Regions.
// Every rank of the group must call Find or Withdraw.
type Finder struct {
	system  physics.System
	grain   Granularity
	group   comm.Comm
	parts   []grid.Box // the blocks of each rank
	nodes   lattice    // of travel times
	blocks  lattice    // of flags
	fastest grid.Block // m/s, in the blocks between nodes
	done    bool
}

// NewFinder prepares for a shot whose ranks own those cells. The group may be nil if there is one rank.
func NewFinder(s physics.System, g Granularity, group comm.Comm, parts []grid.Box) *Finder {
	const mostBlocks = 1 << 16
	nodes, blocks := lattice{1, 1, 1}, lattice{1, 1, kernel.Block}
	for _, a := range grid.Axes(s.Grid.Dims) {
		nodes[a], blocks[a] = 4, max(blocks[a], 8)
		if s.Stencil.Radius > 4 {
			blocks[a] = 16 // a rank hears of boxes up to half a block beyond its cells
		}
	}
	if group == nil {
		group = comm.Local(1)[0]
	}
	c := &Finder{system: s, grain: g, group: group, nodes: nodes.coarsened(s.Grid, s.Domain, g.Nodes), blocks: blocks.coarsened(s.Grid, s.Domain, mostBlocks)}
	c.fastest = grid.NewBlock(c.nodes.touched(s.Domain.Grow(s.Stencil.Reach())))
	for _, part := range parts {
		c.parts = append(c.parts, c.blocks.share(part, s.Domain))
	}
	return c
}

// A Shot says where and when waves start and are heard.
type Shot struct {
	Sources, Receivers []grid.Box // the cells that each touches
	Last               int        // the level at which the record ends; the source starts at 0
}

// Find returns the cells that the source can have reached, and those among them that a receiver can still hear.
func (s *Finder) Find(ctx context.Context, shot Shot) (lit, heard *Regions, err error) {
	if s == nil {
		return nil, nil, nil
	}
	ctx, s.done = context.WithoutCancel(ctx), true // the other ranks count on this one
	if s.fastest.Data, err = comm.AllReduce(ctx, s.group, tags.ActiveVelocities, s.fastest.Data, faster); err != nil {
		return nil, nil, err
	}
	if len(s.fastest.Data) == 0 {
		return nil, nil, ErrWithdrawn
	}
	if slices.ContainsFunc(s.parts, grid.Box.Empty) { // a part is thinner than a block, so each rank clusters them all
		s.group, s.parts = comm.Local(1)[0], []grid.Box{s.blocks.touched(s.system.Domain)}
	}
	return s.regrid(ctx, shot)
}

// Withdraw tells the other ranks that this one has given up, unless Find has run.
func (s *Finder) Withdraw(ctx context.Context) error {
	if s == nil || s.done {
		return nil
	}
	s.done = true
	_, err := comm.AllReduce(context.WithoutCancel(ctx), s.group, tags.ActiveVelocities, []float32{}, faster)
	return err
}
