package grid

import "iter"

// A Block holds one value for each cell of a box, densely, with z fastest and x slowest.
// So each vertical row of cells, which is a trace of a model or an image, is contiguous.
type Block struct {
	Box  Box
	Data []float32
}

// NewBlock returns a block of zeros.
func NewBlock(b Box) Block { return Block{b, make([]float32, b.Cells())} }

// Offset returns the position of cell i in Data.
func (b Block) Offset(i Index) int {
	lo, hi := &b.Box.Min, &b.Box.Max
	return ((i[X]-lo[X])*(hi[Y]-lo[Y])+i[Y]-lo[Y])*(hi[Z]-lo[Z]) + i[Z] - lo[Z]
}

// At returns the value of cell i.
func (b Block) At(i Index) float32 { return b.Data[b.Offset(i)] }

// Row returns the n values from cell i downward, sharing the block's memory.
func (b Block) Row(i Index, n int) []float32 { return b.Data[b.Offset(i):][:n:n] }

// Copy copies from src to b the cells that are in both.
func (b Block) Copy(src Block) {
	both := b.Box.Intersect(src.Box)
	for i := range both.Rows() {
		copy(b.Row(i, both.Size()[Z]), src.Row(i, both.Size()[Z]))
	}
}

// Rows yields the top cell of each vertical row of b, in memory order.
func (b Box) Rows() iter.Seq[Index] {
	return b.Slab(Z, b.Min[Z], min(b.Min[Z]+1, b.Max[Z])).All()
}

// All yields each cell of b, in memory order.
func (b Box) All() iter.Seq[Index] {
	return func(yield func(Index) bool) {
		for x := b.Min[X]; x < b.Max[X]; x++ {
			for y := b.Min[Y]; y < b.Max[Y]; y++ {
				for z := b.Min[Z]; z < b.Max[Z]; z++ {
					if !yield(Index{x, y, z}) {
						return
					}
				}
			}
		}
	}
}
