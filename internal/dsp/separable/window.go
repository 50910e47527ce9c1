package separable

import (
	"iter"
	"slices"

	"rtm.example/rtm/grid"
)

// slabCells is the size of a read: enough to hide its overhead, and small enough to stay in cache.
const slabCells = 1 << 18

// Slabs cuts b along x into boxes of about a megabyte, or single planes where those are larger.
func Slabs(b grid.Box) iter.Seq[grid.Box] {
	return func(yield func(grid.Box) bool) {
		step := slabPlanes(b)
		for x := b.Min[grid.X]; x < b.Max[grid.X]; x += step {
			if !yield(b.Slab(grid.X, x, min(x+step, b.Max[grid.X]))) {
				return
			}
		}
	}
}

func slabPlanes(b grid.Box) int { return max(1, slabCells/max(1, b.Slab(grid.X, 0, 1).Cells())) }

// A Buffer is memory that serves one block after another.
type Buffer struct{ data []float32 }

// Block returns a block of arbitrary values, which is valid until the next call.
func (m *Buffer) Block(b grid.Box) grid.Block {
	m.data = slices.Grow(m.data[:0], b.Cells())[:b.Cells()]
	return grid.Block{Box: b, Data: m.data}
}

// A Window keeps the latest x planes of a stream, so that a stencil moving up x reads each one once.
type Window struct {
	Read func(grid.Block) error

	held          grid.Box
	planes, spare [][]float32
	buffer        Buffer
}

// Planes returns the x planes of need, which are valid until the next call.
// It may read ahead, up to but not including plane end.
func (w *Window) Planes(need grid.Box, end int) ([][]float32, error) {
	lo, hi := need.Min[grid.X], need.Max[grid.X]
	if w.held.Slab(grid.X, lo, hi) != need {
		w.held, w.planes, w.spare = need.Slab(grid.X, lo, lo), nil, nil
	}
	if lo < w.held.Min[grid.X] || lo > w.held.Max[grid.X] {
		w.drop(len(w.planes))
		w.held = need.Slab(grid.X, lo, lo)
	}
	w.drop(lo - w.held.Min[grid.X])
	for next := w.held.Max[grid.X]; next < hi; next = w.held.Max[grid.X] {
		if err := w.extend(need.Slab(grid.X, next, min(next+slabPlanes(need), max(hi, end)))); err != nil {
			return nil, err
		}
	}
	return w.planes[:hi-lo], nil
}

// drop forgets the first n planes and keeps their memory.
func (w *Window) drop(n int) {
	w.spare = append(w.spare, w.planes[:n]...)
	w.planes = w.planes[n:]
	w.held.Min[grid.X] += n
}

// extend reads the slab that follows the planes held.
func (w *Window) extend(slab grid.Box) error {
	b := w.buffer.Block(slab)
	if err := w.Read(b); err != nil {
		return err
	}
	for plane := range slices.Chunk(b.Data, slab.Slab(grid.X, 0, 1).Cells()) {
		var memory []float32
		if n := len(w.spare) - 1; n >= 0 {
			memory, w.spare = w.spare[n][:0], w.spare[:n]
		}
		w.planes = append(w.planes, append(memory, plane...))
	}
	w.held.Max[grid.X] = slab.Max[grid.X]
	return nil
}
