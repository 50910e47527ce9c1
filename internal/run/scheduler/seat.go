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
)

// A seat is what a rank needs to know of the whole job. Rank 0 works them all
// out, so that no other rank sorts or keeps a table of ranks.
type seat struct {
	Group   int
	Witness string // a file in the work folder
	Tile    grid.Index
	Route   []hop
	Owned   []stack.Pack // the saved tiles whose reduction ends here
}

func seats(job Job) []seat {
	_, size := job.World.Place()
	all := make([]seat, size)
	for g, ranks := range job.Groups {
		for _, r := range ranks {
			all[r].Group = g
		}
	}
	if job.Dir == "" {
		return all
	}
	saved := job.Work.Manifest()
	order, routes := planRoutes(job.Hosts, job.Switches)
	owned := saved.Share(size, func(tile int) int { return order[slot(angle(tile), size)] })
	for r := range all {
		all[r] = seat{all[r].Group, job.Work.LeaseName(), saved.ImageTile(), routes[r], owned[r]}
	}
	return all
}

// join takes this rank's seat, and checks that every rank sees the work folder.
func (m *member) join(ctx context.Context) (err error) {
	var all []seat
	if m.rank == 0 {
		all = seats(m.Job)
	}
	if m.seat, err = scatter(ctx, m.World, all); err != nil {
		return err
	}
	m.group = comm.Subset(m.World, m.Groups[m.Group])
	m.leads = m.Groups[m.Group][0] == m.rank
	if m.Dir == "" {
		return nil
	}
	m.Manifest.Tile = m.Tile
	folder := stack.Folder{Dir: m.Dir, Files: cmp.Or[disk.FS](m.Files, disk.OS{})}
	m.writer = stack.NewWriter(folder, m.Manifest.Layout(), m.rank, m.Owned, m.pulse.advanceSave)
	fault, err := comm.AllReduce(ctx, m.World, tagFrame, m.lookForFolder(), func(a, b *Fault) *Fault { return cmp.Or(a, b) })
	if err == nil && fault != nil {
		return fault
	}
	return err
}

func (m *member) lookForFolder() *Fault {
	defer m.pulse.useDisk()()
	if _, err := os.Stat(filepath.Join(m.Dir, m.Witness)); err == nil {
		return nil
	}
	return &Fault{Rank: m.rank, Unseen: true, Text: fmt.Sprintf(
		"output.work: rank %d on %s cannot see the folder %s that rank 0 uses on %s. Put it on a file system that all hosts share",
		m.rank, m.Hosts[m.rank], m.Dir, m.Hosts[0])}
}

// scatter gives each rank its own of rank 0's seats, down a binomial tree.
func scatter(ctx context.Context, c comm.Comm, share []seat) (_ seat, err error) {
	rank, _ := c.Place()
	if rank > 0 {
		if share, _, err = comm.RecvValue[[]seat](ctx, c, rank&(rank-1), tagFrame); err != nil {
			return seat{}, err
		}
	}
	for len(share) > 1 {
		half := 1 << (bits.Len(uint(len(share)-1)) - 1)
		if err := comm.SendValue(ctx, c, rank+half, tagFrame, share[half:]); err != nil {
			return seat{}, err
		}
		share = share[:half]
	}
	return share[0], nil
}
