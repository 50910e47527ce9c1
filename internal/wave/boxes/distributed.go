package boxes

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/grid"
)

// ClusterDistributed clusters flags that are spread over the ranks of c. It solves many independent
// problems at once, such as one for each period of a shot.
//
// Every rank calls it with the same parts, which are disjoint, and with the same number of problems.
// own[i] holds the flags of problem i on parts[rank], or on a box within that. The boxes that cover a
// problem's flags are disjoint, and do not depend on the parts. A rank gets those that meet its part
// grown by one brick, ordered by Min with x slowest. A rank whose part is empty gets none.
//
// The cuts of a problem form a binary tree. Each node of each tree is a task among only the ranks
// that its box touches, and waits for no other node (Gunney, Wissink and Hysom 2006).
//
// All messages have the one tag, and a rank may call ClusterDistributed again as soon as it returns.
// After an error some messages may be left over, and the tag cannot be used again.
func ClusterDistributed(
	ctx context.Context, c comm.Comm, tag int, parts []grid.Box, own []Flags, r Rule,
) ([][]grid.Box, error) {
	rank, _ := c.Place()
	found := make([][]grid.Box, len(own))
	if parts[rank].Empty() {
		return found, nil
	}
	var whole grid.Box
	var ranks []int
	for i, part := range parts {
		if !part.Empty() {
			whole = whole.Union(part)
			ranks = append(ranks, i)
		}
	}

	tasks, tasksCtx := errgroup.WithContext(ctx)
	s := solver{mailbox: newMailbox(c, tag), rule: r, parts: parts, rank: rank, tasks: tasks, found: found}
	for i, flags := range own {
		tasks.Go(func() error { return s.solve(tasksCtx, node{i, whole}, ranks, flags.runs()) })
	}
	tasksErr := tasks.Wait()
	if tasksErr != nil {
		ctx = tasksCtx // That context has ended, so flush will not wait for any peer.
	}
	flushErr := s.flush(ctx)
	if err := cmp.Or(tasksErr, flushErr); err != nil {
		return nil, err
	}
	for _, all := range found {
		sorted(all)
	}
	return found, nil
}

// A node is one box in the tree of one problem.
type node struct {
	problem int
	box     grid.Box
}

// A solver does one rank's share of the work on the trees of all the problems.
type solver struct {
	*mailbox
	rule  Rule
	parts []grid.Box
	rank  int
	tasks *errgroup.Group

	// mu guards found, which holds each problem's accepted boxes.
	mu    sync.Mutex
	found [][]grid.Box
}

// solve decides a node together with the other ranks that it touches, and starts a task for each half
// that touches this rank. The candidates are the ranks of the parent node, and own holds this
// rank's flags in the node.
func (s *solver) solve(ctx context.Context, n node, candidates []int, own runs) error {
	t := s.teamOf(n, candidates)
	d, err := s.agree(ctx, n, t, own)
	if err != nil {
		return err
	}
	if !d.cut {
		s.accept(n.problem, d.boxes)
		return nil
	}
	for i, half := range own.split(d.boxes[0], d.boxes[1]) {
		child := node{n.problem, d.boxes[i]}
		if s.touches(s.rank, child.box) {
			s.tasks.Go(func() error { return s.solve(ctx, child, t.ranks, half) })
		}
	}
	return nil
}

// accept adds to a problem's result those of the boxes that touch this rank.
func (s *solver) accept(problem int, boxes []grid.Box) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, b := range boxes {
		if s.touches(s.rank, b) {
			s.found[problem] = append(s.found[problem], b)
		}
	}
}

// touches reports whether b comes within one brick of a rank's part.
func (s *solver) touches(rank int, b grid.Box) bool {
	return !s.parts[rank].Grow(grid.Index{1, 1, 1}).Intersect(b).Empty()
}

// teamOf returns the team of those candidates that a node touches. Its root differs from one problem
// to the next, to spread the work of deciding.
func (s *solver) teamOf(n node, candidates []int) team {
	var owners, neighbours []int
	for _, rank := range candidates {
		switch {
		case !s.parts[rank].Intersect(n.box).Empty():
			owners = append(owners, rank)
		case s.touches(rank, n.box):
			neighbours = append(neighbours, rank)
		}
	}
	root := n.problem % len(owners)
	ranks := slices.Concat(owners[root:], owners[:root], neighbours)
	return team{ranks: ranks, owners: len(owners), place: slices.Index(ranks, s.rank)}
}
