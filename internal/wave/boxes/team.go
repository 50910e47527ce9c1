package boxes

import (
	"context"
	"iter"
)

// A team is the ranks that take part in one node. They communicate along a binomial tree, whose root
// has the place 0. The place of a member's parent is its own with the lowest set bit cleared.
type team struct {
	ranks []int
	// owners is how many of the first ranks own bricks of the node. The others lie beside it, and
	// only receive the decision.
	owners int
	// place is this rank's index in ranks.
	place int
}

// parent returns the rank of this rank's parent.
func (t team) parent() int { return t.ranks[t.place&(t.place-1)] }

// children yields the ranks of this rank's children among the first n members.
func (t team) children(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for bit := 1; t.place&bit == 0 && t.place+bit < n; bit <<= 1 {
			if !yield(t.ranks[t.place+bit]) {
				return
			}
		}
	}
}

// agree returns the same decision on every member of a team. The root decides, and its decision is
// broadcast down the tree.
func (s *solver) agree(ctx context.Context, n node, t team, own runs) (decision, error) {
	var sum signature
	if t.owners > 1 && t.place < t.owners {
		if err := s.reduceSignature(ctx, n, t, own, &sum); err != nil {
			return decision{}, err
		}
	}
	var m message
	switch {
	case t.place > 0:
		received, err := s.receive(ctx, t.parent(), n)
		if err != nil {
			return decision{}, err
		}
		m = received
	case t.owners > 1:
		m = s.rule.decide(sum).message()
	default:
		// A sole owner has all the flags, so it solves the whole subtree at once.
		m = decision{boxes: s.rule.cover(nil, n.box, own, &sum)}.message()
	}
	for child := range t.children(len(t.ranks)) {
		s.send(child, n, m)
	}
	return m.decision(), nil
}

// reduceSignature sets sum to the signature of the flags of this rank and of its descendants among
// the owners, and sends that to its parent. So the root gets the signature of the whole node.
func (s *solver) reduceSignature(ctx context.Context, n node, t team, own runs, sum *signature) error {
	sum.measure(n.box, own)
	for child := range t.children(t.owners) {
		m, err := s.receive(ctx, child, n)
		if err != nil {
			return err
		}
		sum.add(m.signature())
	}
	if t.place > 0 {
		s.send(t.parent(), n, sum.shrunk().message())
	}
	return nil
}
