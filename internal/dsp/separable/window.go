package separable

import (
	"iter"
	"slices"

	"rtm.example/rtm/grid"
)

// slabCells is the number of cells in one read. It is enough to hide the cost of the call, and few
// enough to stay in the processor's cache.
const slabCells = 1 << 18

// Slabs cuts b along x into boxes of about a megabyte, or single planes where those are larger.
func Slabs(b grid.Box) iter.Seq[grid.Box] { return SlabsOf(b, slabCells) }

// SlabsOf cuts b along x into boxes of at most that many cells, or single planes where those are larger.
func SlabsOf(b grid.Box, cells int) iter.Seq[grid.Box] {
	return func(yield func(grid.Box) bool) {
		step := slabPlanes(b, cells)
		for x := b.Min[grid.X]; x < b.Max[grid.X]; x += step {
			if !yield(b.Slab(grid.X, x, min(x+step, b.Max[grid.X]))) {
				return
			}
		}
	}
}

// Planes returns a slab of whole x planes of b, which shares its memory.
func Planes(b grid.Block, slab grid.Box) grid.Block {
	return grid.Block{Box: slab, Data: b.Data[b.Offset(slab.Min):][:slab.Cells()]}
}

// slabPlanes returns how many x planes of b make a slab of that many cells.
func slabPlanes(b grid.Box, cells int) int {
	planeCells := b.Slab(grid.X, 0, 1).Cells()
	return max(1, cells/max(1, planeCells))
}

// A Buffer is memory that is reused for one block after another. Its zero value is ready to use.
type Buffer struct{ data []float32 }

// Block returns a block on the box b that holds arbitrary values. It is valid until the next call.
func (m *Buffer) Block(b grid.Box) grid.Block {
	m.data = slices.Grow(m.data[:0], b.Cells())[:b.Cells()]
	return grid.Block{Box: b, Data: m.data}
}

// A Window is a sliding window over the x planes of a volume. It keeps the latest planes, so that
// a stencil that moves toward greater x reads each of them only once.
type Window struct {
	// Read overwrites a block with the values of the volume in its box.
	Read func(grid.Block) error

	// held is the box that planes cover.
	held   grid.Box
	planes [][]float32
	// spare holds the memory of dropped planes for reuse.
	spare  [][]float32
	buffer Buffer
}

// Planes returns the x planes of the box need, which are valid until the next call. It may read
// ahead, up to but not including the plane x = end.
func (w *Window) Planes(need grid.Box, end int) ([][]float32, error) {
	lo, hi := need.Min[grid.X], need.Max[grid.X]
	if w.held.Slab(grid.X, lo, hi) != need { // The range of y or z has changed.
		w.held = need.Slab(grid.X, lo, lo)
		w.planes, w.spare = nil, nil
	}
	if lo < w.held.Min[grid.X] || lo > w.held.Max[grid.X] {
		w.drop(len(w.planes))
		w.held = need.Slab(grid.X, lo, lo)
	}
	w.drop(lo - w.held.Min[grid.X])
	for w.held.Max[grid.X] < hi {
		next := w.held.Max[grid.X]
		slab := need.Slab(grid.X, next, min(next+slabPlanes(need, slabCells), max(hi, end)))
		if err := w.extend(slab); err != nil {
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
			memory = w.spare[n][:0]
			w.spare = w.spare[:n]
		}
		w.planes = append(w.planes, append(memory, plane...))
	}
	w.held.Max[grid.X] = slab.Max[grid.X]
	return nil
}
