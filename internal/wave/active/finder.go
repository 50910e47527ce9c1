// Package active finds a shot's active regions: the cells that can affect its image at each time.
// The propagator skips all other cells.
//
// The source wavefield is zero at a cell until its first arrival. After that the cell is
// source-active. The receiver wavefield is zero at a cell after the end of the record, less the
// travel time to the nearest receiver. Between those two times the cell is receiver-active, and only
// then does it add to the image. Both boundaries move at least as fast as any wave, so what happens
// beyond them cannot reach the cells between.
//
// A [Finder] bounds the travel times from below on a coarse lattice, flags the blocks of cells that
// are active in each period of time, and has package boxes cover those with a few boxes.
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

// A Granularity says how closely the boxes of a region follow the wavefronts. All the ranks of a
// group must use the same one.
type Granularity struct {
	// Nodes is the most points at which travel times are computed.
	Nodes int
	// Shortest is the shortest side, in cells, that cutting a box may leave along each axis.
	Shortest grid.Index
	// Smallest is the number of cells at or below which a box is not cut.
	Smallest int
}

// GranularityFor returns the granularity that suits a device. A CPU is fastest on whole rows, so its
// boxes are not cut along z. A GPU's are large, because each must repay its kernel launches, and it
// has fewer nodes, because its shots are too short to repay accurate travel times.
func GranularityFor(dims int, gpu bool) Granularity {
	const wholeRow = 1 << 20
	switch {
	case gpu:
		return Granularity{Nodes: 1 << 15, Shortest: grid.Index{64, 64, 128}, Smallest: 1 << 23}
	case dims == 2:
		return Granularity{Nodes: 1 << 16, Shortest: grid.Index{32, 1, wholeRow}, Smallest: 1 << 13}
	}
	return Granularity{Nodes: 1 << 18, Shortest: grid.Index{24, 24, wholeRow}, Smallest: 1 << 16}
}

// Bytes returns a bound on the host memory that a Finder takes on a domain.
func (g Granularity) Bytes(domain grid.Box) int {
	const bytesPerNode, fewestCellsPerNode = 64, 16
	return bytesPerNode * min(g.Nodes, domain.Cells()/fewestCellsPerNode)
}

// A Finder finds the active regions of one shot. Each rank passes it the medium of its own cells
// with [Finder.AddVelocities]. Then every rank of the group must call Find or Withdraw.
//
// A nil Finder does nothing, and finds nil Regions, in which every cell is active.
type Finder struct {
	system      physics.System
	granularity Granularity
	group       comm.Comm
	// nodes is the lattice at whose corners travel times are computed.
	nodes lattice
	// blocks is the lattice whose blocks are flagged as active or not.
	blocks lattice
	// parts holds the blocks that each rank flags.
	parts []grid.Box
	// fastest holds the highest velocity, in m/s, in each block of the lattice of nodes.
	fastest grid.Block
	// reduced says that this rank has joined the group's reduction of the velocities.
	reduced bool
}

// NewFinder returns a finder for a shot whose ranks own the cells in parts. The group may be nil if
// there is one rank.
func NewFinder(s physics.System, g Granularity, group comm.Comm, parts []grid.Box) *Finder {
	const mostBlocks = 1 << 16
	if group == nil {
		group = comm.Local(1)[0]
	}
	nodes, blocks := finestLattices(s.Stencil)
	f := &Finder{
		system:      s,
		granularity: g,
		group:       group,
		nodes:       nodes.coarsened(s.Grid, s.Domain, g.Nodes),
		blocks:      blocks.coarsened(s.Grid, s.Domain, mostBlocks),
	}
	f.fastest = grid.NewBlock(f.nodes.touched(s.Domain.Grow(s.Stencil.Reach())))
	for _, part := range parts {
		f.parts = append(f.parts, f.blocks.owned(part, s.Domain))
	}
	return f
}

// finestLattices returns the lattices of nodes and of blocks for a small domain.
//
// A rank learns of the boxes that lie up to half a block beyond its cells, and needs those within a
// stencil's radius, so a block is at least two radii wide. Along z it is whole packed blocks.
func finestLattices(s *kernel.Stencil) (nodes, blocks lattice) {
	side := 8
	if s.Radius > 4 {
		side = 16
	}
	nodes = lattice{1, 1, 1}
	blocks = lattice{1, 1, kernel.Block}
	for _, a := range grid.Axes(s.Dims) {
		nodes[a] = 4
		blocks[a] = max(blocks[a], side)
	}
	return nodes, blocks
}

// A Shot says where a shot's waves start, and where and for how long they are recorded.
type Shot struct {
	// Sources and Receivers hold the cells that each station's interpolator touches.
	Sources, Receivers []grid.Box
	// Last is the time level at which the record ends. The sources start at level 0.
	Last int
}

// Find returns, for each time, the cells that the source wavefield can have reached, and those among
// them from which a wave can still reach a receiver. It returns ErrWithdrawn if another rank has
// called Withdraw.
func (f *Finder) Find(ctx context.Context, shot Shot) (sourceActive, receiverActive *Regions, err error) {
	if f == nil {
		return nil, nil, nil
	}
	ctx = context.WithoutCancel(ctx) // The other ranks wait for this one's messages.
	f.reduced = true
	f.fastest.Data, err = comm.AllReduce(ctx, f.group, tags.ActiveVelocities, f.fastest.Data, mergeFastest)
	if err != nil {
		return nil, nil, err
	}
	if len(f.fastest.Data) == 0 {
		return nil, nil, ErrWithdrawn
	}
	if slices.ContainsFunc(f.parts, grid.Box.Empty) {
		// Some rank's part is thinner than a block, so each rank clusters the whole domain alone.
		f.group = comm.Local(1)[0]
		f.parts = []grid.Box{f.blocks.touched(f.system.Domain)}
	}
	return f.flagAndCluster(ctx, shot)
}

// Withdraw tells the other ranks that this one has given up the shot. After Find it does nothing.
func (f *Finder) Withdraw(ctx context.Context) error {
	if f == nil || f.reduced {
		return nil
	}
	f.reduced = true
	_, err := comm.AllReduce(context.WithoutCancel(ctx), f.group, tags.ActiveVelocities, []float32{}, mergeFastest)
	return err
}
