package boxes

import (
	"context"
	"iter"
)

// A team is the ranks at one node, in a binomial tree: a member's parent is its place with the lowest set bit cleared.
type team struct {
	ranks   []int
	holders int // so many of the first ranks own blocks of the node; the others lie beside it, and only listen
	place   int // of this rank
}

func (t team) parent() int { return t.ranks[t.place&(t.place-1)] }

// children yields this rank's children among the first n members.
func (t team) children(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for bit := 1; t.place&bit == 0 && t.place+bit < n; bit <<= 1 {
			if !yield(t.ranks[t.place+bit]) {
				return
			}
		}
	}
}

// agree returns the same verdict on every member: signatures are summed up the tree, and the verdict comes down.
// A lone holder needs nobody, so its verdict is the boxes of the whole subtree.
func (f *forest) agree(ctx context.Context, n node, t team, own runs) (v verdict, err error) {
	var s signature
	if t.holders > 1 && t.place < t.holders {
		s.measure(n.box, own)
		for child := range t.children(t.holders) {
			m, err := f.receive(ctx, child, n)
			if err != nil {
				return v, err
			}
			s.add(m.signature())
		}
		if t.place > 0 {
			f.send(t.parent(), n, s.tight().message())
		}
	}
	var m message
	switch {
	case t.place > 0:
		if m, err = f.receive(ctx, t.parent(), n); err != nil {
			return v, err
		}
	case t.holders > 1:
		m = f.rule.judge(s).message()
	default:
		m = verdict{boxes: f.rule.cover(nil, n.box, own, &s)}.message()
	}
	for child := range t.children(len(t.ranks)) {
		f.send(child, n, m)
	}
	return m.verdict(), nil
}
