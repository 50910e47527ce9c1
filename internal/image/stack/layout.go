package stack

import (
	"iter"

	"gonum.org/v1/gonum/blas/blas32"

	"rtm.example/rtm/grid"
)

// cellBytes is the size of a cell, which is a float32.
const cellBytes = 4

// A Layout lists the components of a stack, such as the image and the illumination. Each has a
// shape of its own and is cut into tiles. Tiles are numbered by component, then by x, y and z.
type Layout []Component

// A Component gives the size of one array of a stack and of its tiles, in cells.
// Tiles at the far edges are cut short.
type Component struct{ Shape, Tile grid.Index }

// defaultTile returns the tile of a component that lies on the image grid. In 3D it holds 256 KiB,
// which is small beside a rank's part of an aperture, yet makes only 64,000 tiles of four billion cells.
func defaultTile(dims int) grid.Index {
	if dims == 2 {
		return grid.Index{128, 1, 128}
	}
	return grid.Index{32, 32, 64}
}

// tileCounts returns the number of tiles along each axis.
func (c Component) tileCounts() (n grid.Index) {
	for a := range n {
		n[a] = (c.Shape[a] + c.Tile[a] - 1) / c.Tile[a]
	}
	return n
}

func (c Component) tiles() int { return grid.Box{Max: c.tileCounts()}.Cells() }

// Bytes returns the size of the whole component.
func (c Component) Bytes() int { return cellBytes * grid.Box{Max: c.Shape}.Cells() }

// BytesTouched returns the most bytes in the tiles that a box of that size can touch, wherever it lies.
func (c Component) BytesTouched(size grid.Index) int {
	bytes := cellBytes
	for a, edge := range c.Tile {
		bytes *= min((size[a]+2*edge-2)/edge*edge, c.Shape[a])
	}
	return bytes
}

// tiles returns the number of tiles in all the components.
func (l Layout) tiles() (n int) {
	for _, c := range l {
		n += c.tiles()
	}
	return n
}

// box returns the cells of a tile, within its component. It is empty if there is no such tile.
func (l Layout) box(tile int) (b grid.Box) {
	for _, c := range l {
		if tile >= c.tiles() {
			tile -= c.tiles()
			continue
		}
		n := c.tileCounts()
		for a := grid.Z; a >= grid.X; a-- {
			b.Min[a] = tile % n[a] * c.Tile[a]
			b.Max[a] = min(b.Min[a]+c.Tile[a], c.Shape[a])
			tile /= n[a]
		}
		break
	}
	return b
}

// covering yields the numbers of a component's tiles that share cells with b.
func (l Layout) covering(component int, b grid.Box) iter.Seq[int] {
	c := l[component]
	b = b.Intersect(grid.Box{Max: c.Shape})
	for a, edge := range c.Tile {
		b.Min[a] /= edge
		b.Max[a] = (b.Max[a] + edge - 1) / edge
	}
	first := l[:component].tiles()
	n := c.tileCounts()
	return func(yield func(int) bool) {
		for i := range b.All() {
			if !yield(first + (i[grid.X]*n[grid.Y]+i[grid.Y])*n[grid.Z] + i[grid.Z]) {
				return
			}
		}
	}
}

// Accumulate adds src to dst in the cells that they share.
func Accumulate(dst, src grid.Block) {
	both := dst.Box.Intersect(src.Box)
	size, dstStride, srcStride := both.Size(), dst.Box.Size()[grid.Z], src.Box.Size()[grid.Z]
	for top := both.Min; top[grid.X] < both.Max[grid.X]; top[grid.X]++ {
		to, from := dst.Data[dst.Offset(top):], src.Data[src.Offset(top):]
		for y := range size[grid.Y] {
			blas32.Implementation().Saxpy(size[grid.Z], 1, from[y*srcStride:], 1, to[y*dstStride:], 1)
		}
	}
}
