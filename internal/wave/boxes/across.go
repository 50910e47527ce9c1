package boxes

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/grid"
)

// ClusterDistributed clusters flags that are spread over the ranks of c, for many independent problems at once.
// Every rank calls it with the same parts, which are disjoint, and as many problems; mine[i] holds the flags of
// problem i on parts[rank], or on a box within it. For each problem it returns, in their order, those boxes of
// [Cluster] on all the flags that meet the rank's part grown by one block. A rank with an empty part gets none.
//
// Each node of each problem's tree is a task among only the ranks that it touches, and waits for no other
// (Gunney, Wissink and Hysom 2006). Across uses the one tag, and a rank may call it again as soon as it returns.
// After an error messages may be left over, and the tag cannot be used again.
func ClusterDistributed(ctx context.Context, c comm.Comm, tag int, parts []grid.Box, mine []Flags, r Rule) ([][]grid.Box, error) {
	rank, _ := c.Place()
	found := make([][]grid.Box, len(mine))
	if parts[rank].Empty() {
		return found, nil
	}
	var whole grid.Box
	var ranks []int
	for i, part := range parts {
		if !part.Empty() {
			whole, ranks = whole.Union(part), append(ranks, i)
		}
	}
	tasks, running := errgroup.WithContext(ctx)
	f := forest{post: newPost(c, tag), rule: r, parts: parts, rank: rank, tasks: tasks, found: found}
	for i, flags := range mine {
		tasks.Go(func() error { return f.solve(running, node{i, whole}, ranks, flags.runs()) })
	}
	err := tasks.Wait()
	if err != nil {
		ctx = running // has ended, so flush waits for no peer
	}
	if flushed := f.flush(ctx); err == nil {
		err = flushed
	}
	if err != nil {
		return nil, err
	}
	for _, all := range found {
		sorted(all)
	}
	return found, nil
}

// A node is a box in the tree of one problem.
type node struct {
	problem int
	box     grid.Box
}

// A forest is one rank's share of the trees of all problems.
type forest struct {
	*post
	rule  Rule
	parts []grid.Box
	rank  int
	tasks *errgroup.Group

	mu    sync.Mutex
	found [][]grid.Box
}

// solve settles a node, given the ranks of its parent and this rank's flags in it, and starts its halves.
func (f *forest) solve(ctx context.Context, n node, among []int, own runs) error {
	t := f.team(n, among)
	v, err := f.agree(ctx, n, t, own)
	if err != nil {
		return err
	}
	if !v.cut {
		f.mu.Lock()
		defer f.mu.Unlock()
		for _, b := range v.boxes {
			if f.touches(f.rank, b) {
				f.found[n.problem] = append(f.found[n.problem], b)
			}
		}
		return nil
	}
	for i, half := range own.split(v.boxes[0], v.boxes[1]) {
		if b := v.boxes[i]; f.touches(f.rank, b) {
			f.tasks.Go(func() error { return f.solve(ctx, node{n.problem, b}, t.ranks, half) })
		}
	}
	return nil
}

func (f *forest) touches(rank int, b grid.Box) bool {
	return !f.parts[rank].Grow(grid.Index{1, 1, 1}).Intersect(b).Empty()
}

// team picks the ranks that a node touches. Each problem has another root, to spread the judging.
func (f *forest) team(n node, among []int) team {
	var holders, beside []int
	for _, rank := range among {
		switch {
		case !f.parts[rank].Intersect(n.box).Empty():
			holders = append(holders, rank)
		case f.touches(rank, n.box):
			beside = append(beside, rank)
		}
	}
	root := n.problem % len(holders)
	ranks := slices.Concat(holders[root:], holders[:root], beside)
	return team{ranks, len(holders), slices.Index(ranks, f.rank)}
}
