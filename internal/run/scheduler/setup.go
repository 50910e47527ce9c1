package scheduler

import (
	"cmp"
	"context"
	"fmt"
	"math/bits"
	"os"
	"path/filepath"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/sys/disk"
	"rtm.example/rtm/internal/sys/tags"
)

// A rankSetup is what one rank needs to take part in the saves of a pass. Rank 0 works them all
// out, so that no other rank has to sort the ranks or read the saved manifest.
type rankSetup struct {
	// Marker names a file that is in the work folder and in no other folder.
	Marker string
	// Tile is the shape of a tile, in cells.
	Tile  grid.Index
	Route []hop
	// Owned lists the tiles that are already saved and whose route ends on this rank.
	Owned []stack.Pack
}

// planSetups returns the setup of every rank. They are empty if the pass stacks nothing.
func (r *runner) planSetups() []rankSetup {
	_, size := r.job.World.Place()
	setups := make([]rankSetup, size)
	if !r.stacks() {
		return setups
	}
	if r.routes == nil {
		r.routes = planRoutes(r.job.Hosts, r.job.Switches)
	}
	saved := r.pass.Work.Manifest()
	owned := saved.Share(size, r.routes.owner)
	for rank := range setups {
		setups[rank] = rankSetup{
			Marker: r.pass.Work.LeaseName(),
			Tile:   saved.ImageTile(),
			Route:  r.routes.hops[rank],
			Owned:  owned[rank],
		}
	}
	return setups
}

// setUp prepares this rank to save tiles, and checks that every rank sees the work folder.
func (r *runner) setUp(ctx context.Context) error {
	var setups []rankSetup
	if r.rank == 0 {
		setups = r.planSetups()
	}
	setup, err := scatter(ctx, r.job.World, setups)
	if err != nil || !r.stacks() {
		return err
	}
	manifest := r.pass.Manifest
	manifest.Tile = setup.Tile
	folder := stack.Folder{Dir: r.pass.Dir, Files: cmp.Or[disk.FS](r.pass.Files, disk.OS{})}
	r.layout = manifest.Layout()
	r.route = setup.Route
	r.writer = stack.NewWriter(folder, r.layout, r.rank, setup.Owned, r.activity.advanceSave)

	first := func(a, b *Fault) *Fault { return cmp.Or(a, b) }
	fault, err := comm.AllReduce(ctx, r.job.World, tags.Pass, r.checkWorkFolder(setup.Marker), first)
	if err != nil {
		return err
	}
	if fault != nil {
		return fault
	}
	return nil
}

// checkWorkFolder returns a fault unless this rank sees the same work folder as rank 0.
func (r *runner) checkWorkFolder(marker string) *Fault {
	done := r.activity.useDisk()
	defer done()
	if _, err := os.Stat(filepath.Join(r.pass.Dir, marker)); err == nil {
		return nil
	}
	text := fmt.Sprintf("output.work: rank %d on %s cannot see the folder %s that rank 0 uses on %s. "+
		"Put it on a file system that all hosts share",
		r.rank, r.job.Hosts[r.rank], r.pass.Dir, r.job.Hosts[0])
	return &Fault{Rank: r.rank, NotShared: true, Text: text}
}

// scatter gives each rank its own entry of rank 0's setups, down a binomial tree.
func scatter(ctx context.Context, c comm.Comm, setups []rankSetup) (rankSetup, error) {
	rank, _ := c.Place()
	if rank > 0 {
		parent := rank & (rank - 1)
		received, _, err := comm.RecvValue[[]rankSetup](ctx, c, parent, tags.Pass)
		if err != nil {
			return rankSetup{}, err
		}
		setups = received
	}
	for len(setups) > 1 {
		half := 1 << (bits.Len(uint(len(setups)-1)) - 1)
		if err := comm.SendValue(ctx, c, rank+half, tags.Pass, setups[half:]); err != nil {
			return rankSetup{}, err
		}
		setups = setups[:half]
	}
	return setups[0], nil
}
