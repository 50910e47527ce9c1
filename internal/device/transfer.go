package device

import (
	"rtm.example/rtm/grid"
)

// SlabWords is how much of a field Fill and Drain hold on the host at once,
// unless a single x plane is larger.
const SlabWords = 1 << 19

// Fill sets the cells b of f, slab by slab along x, to what fill writes.
// The halo and padding of those planes become zero.
func Fill(s Stream, f Field, b grid.Box, fill func(grid.Block) error) error {
	return slabs(f, b, func(block grid.Block, span Span, raw []float32) error {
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

// Drain passes the cells b of f to use, slab by slab along x. Blocks are reused.
func Drain(s Stream, f Field, b grid.Box, use func(grid.Block) error) error {
	return slabs(f, b, func(block grid.Block, span Span, raw []float32) error {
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

// Fetch returns the cells b of f.
func Fetch(s Stream, f Field, b grid.Box) (grid.Block, error) {
	all := grid.NewBlock(b)
	return all, Drain(s, f, b, func(slab grid.Block) error {
		all.Copy(slab)
		return nil
	})
}

// slabs visits runs of x planes of b, with a dense block for their cells,
// the span of f that holds them, and host memory as long as that span.
func slabs(f Field, b grid.Box, visit func(grid.Block, Span, []float32) error) error {
	if b.Empty() {
		return nil
	}
	planes := min(max(SlabWords/f.SX, 1), b.Size()[grid.X])
	dense := make([]float32, b.Slab(grid.X, 0, planes).Cells())
	raw := make([]float32, planes*f.SX)
	for x := b.Min[grid.X]; x < b.Max[grid.X]; x += planes {
		slab := b.Slab(grid.X, x, min(x+planes, b.Max[grid.X]))
		span := Span{f.Buffer, f.Offset(grid.Index{x, f.Box.Min[grid.Y], f.Box.Min[grid.Z]}), slab.Size()[grid.X] * f.SX}
		if err := visit(grid.Block{Box: slab, Data: dense[:slab.Cells()]}, span, raw[:span.Words]); err != nil {
			return err
		}
	}
	return nil
}
