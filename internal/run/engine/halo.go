package engine

import (
	"context"
	"errors"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/tags"
)

// surrounded returns zeros on a box and its halo, or nothing if the box is empty.
func surrounded(b grid.Box, halo grid.Index) grid.Block {
	if b.Empty() {
		return grid.Block{}
	}
	return grid.NewBlock(b.Grow(halo))
}

// fillHalo fills the halo of a block from the other ranks of the group, each of which holds one of the boxes.
func (w *worker) fillHalo(ctx context.Context, mine grid.Block, boxes []grid.Box, halo grid.Index) error {
	own := boxes[w.piece]
	var requests []comm.Request
	var incoming []grid.Block
	for piece, other := range boxes {
		if piece == w.piece || own.Empty() || other.Empty() || own.Grow(halo).Intersect(other).Empty() {
			continue
		}
		out, in := grid.NewBlock(other.Grow(halo).Intersect(own)), grid.NewBlock(own.Grow(halo).Intersect(other))
		out.Copy(mine)
		incoming = append(incoming, in)
		requests = append(requests, w.rig.Group.Send(piece, tags.Group, comm.Bytes(out.Data)), w.rig.Group.Recv(piece, tags.Group, comm.Bytes(in.Data)))
	}
	return w.waiting(func() (err error) {
		for _, r := range requests {
			_, failure := r.Wait(context.WithoutCancel(ctx))
			err = errors.Join(err, failure)
		}
		for _, in := range incoming {
			mine.Copy(in)
		}
		return err
	})
}

// continueEdges sets the cells of b beyond a box by point reflection, which keeps
// value and slope: differences then see no step where an image ends.
func continueEdges(b grid.Block, inside grid.Box) {
	known := inside.Intersect(b.Box)
	for a := grid.Z; a >= grid.X; a-- {
		lo, hi := known.Min[a], known.Max[a]
		for _, side := range [...]grid.Box{known.Slab(a, b.Box.Min[a], lo), known.Slab(a, hi, b.Box.Max[a])} {
			for i := range side.All() {
				edge, mirror := i, i
				edge[a] = min(max(i[a], lo), hi-1)
				mirror[a] = min(max(2*edge[a]-i[a], lo), hi-1)
				b.Data[b.Offset(i)] = 2*b.At(edge) - b.At(mirror)
			}
		}
		known = known.Slab(a, b.Box.Min[a], b.Box.Max[a])
	}
}
