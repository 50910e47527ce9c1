package device

import (
	"rtm.example/rtm/grid"
)

// SlabWords is how much of a field Fill and Drain hold on the host at once, unless a single x plane
// is larger. A slab is a run of whole x planes.
const SlabWords = 1 << 19

// Fill copies values from the host into the cells b of f. It calls fill for the values of each slab.
// The other cells of those x planes, and their padding, become zero.
func Fill(s Stream, f Field, b grid.Box, fill func(grid.Block) error) error {
	return eachSlab(f, b, func(block grid.Block, span Span, raw []float32) error {
		if err := fill(block); err != nil {
			return err
		}
		n := b.Size()[grid.Z]
		for i := range block.Box.Rows() {
			copy(raw[f.Offset(i)-span.Offset:], block.Row(i, n))
		}
		s.Write(span, raw)
		return nil
	})
}

// Put is like Fill, for values that a block already holds. It need not set any other cell of f to zero.
func Put(s Stream, f Field, b grid.Box, from grid.Block) error {
	words, onHost := f.Span().Host()
	if !onHost {
		return Fill(s, f, b, func(slab grid.Block) error {
			slab.Copy(from)
			return nil
		})
	}
	n := b.Size()[grid.Z]
	for top := range b.Rows() {
		copy(words[f.Offset(top)-f.start:], from.Row(top, n))
	}
	return nil
}

// Drain copies the cells b of f to the host, and passes them to use one slab at a time.
// The memory of each block is reused for the next.
func Drain(s Stream, f Field, b grid.Box, use func(grid.Block) error) error {
	return eachSlab(f, b, func(block grid.Block, span Span, raw []float32) error {
		s.Read(raw, span)
		if err := s.Wait(); err != nil {
			return err
		}
		n := b.Size()[grid.Z]
		for i := range block.Box.Rows() {
			copy(block.Row(i, n), raw[f.Offset(i)-span.Offset:])
		}
		return use(block)
	})
}

// Fetch copies the cells b of f to the host, as one block.
func Fetch(s Stream, f Field, b grid.Box) (grid.Block, error) {
	all := grid.NewBlock(b)
	return all, Drain(s, f, b, func(slab grid.Block) error {
		all.Copy(slab)
		return nil
	})
}

// eachSlab calls visit for each slab of b. It passes a dense block for the slab's cells, the span of
// f that holds their planes, and host memory as long as that span.
func eachSlab(f Field, b grid.Box, visit func(grid.Block, Span, []float32) error) error {
	if b.Empty() {
		return nil
	}
	planes := min(max(SlabWords/f.SX, 1), b.Size()[grid.X])
	dense := make([]float32, b.Slab(grid.X, 0, planes).Cells())
	raw := make([]float32, planes*f.SX)
	for x := b.Min[grid.X]; x < b.Max[grid.X]; x += planes {
		slab := b.Slab(grid.X, x, min(x+planes, b.Max[grid.X]))
		corner := grid.Index{x, f.Box.Min[grid.Y], f.Box.Min[grid.Z]}
		span := Span{Buffer: f.Buffer, Offset: f.Offset(corner), Words: slab.Size()[grid.X] * f.SX}
		block := grid.Block{Box: slab, Data: dense[:slab.Cells()]}
		if err := visit(block, span, raw[:span.Words]); err != nil {
			return err
		}
	}
	return nil
}
