// Package stack holds sums of shot images as sparse tiles on the global image
// grid, in memory and on disk. It knows nothing of ranks.
//
// On disk a stack is a folder of files that never change once written:
//
//	rtm-manifest.N          save N: the grid, fingerprint and shots, and where each tile lies
//	rtm-tiles.BATCH.WRITER  a pack: the tiles that one writer produced in one save
//	rtm-partial.NAME        a file not yet renamed into place
//
// The manifest with the highest N is the stack. Other files in the folder are never touched.
package stack

import (
	"iter"

	"rtm.example/rtm/grid"
)

const cellBytes = 4

// A Layout cuts each component of an image into tiles, and numbers them by
// component, then x, y and z. Tiles at the far edges are cut short.
type Layout struct {
	Shape, Tile grid.Index
	Components  int
	Gathers     grid.Index // if not zero, the shape of the last component
}

// defaultTile holds 256 KiB in 3D: small beside a rank's part of an aperture,
// yet large enough that four billion cells make only 64,000 tiles.
func defaultTile(dims int) grid.Index {
	if dims == 2 {
		return grid.Index{128, 1, 128}
	}
	return grid.Index{32, 32, 64}
}

// A sheet is the tiles of one component.
type sheet struct{ shape, tile grid.Index }

// sheet returns a component's tiles, and the number of the first.
func (l Layout) sheet(component int) (s sheet, first int) {
	s = sheet{l.Shape, l.Tile}
	if first = component * s.tiles(); component == l.Components-1 && l.Gathers != (grid.Index{}) {
		s = sheet{l.Gathers, grid.Index{8, 64, 128}} // few lines, since they lie far apart
	}
	return s, first
}

// TileOf returns the size of a component's tiles.
func (l Layout) TileOf(component int) grid.Index {
	s, _ := l.sheet(component)
	return s.tile
}

// counts returns the number of tiles along each axis.
func (s sheet) counts() (n grid.Index) {
	for a := range n {
		n[a] = (s.shape[a] + s.tile[a] - 1) / s.tile[a]
	}
	return n
}

func (s sheet) tiles() int { return grid.Box{Max: s.counts()}.Cells() }

// box returns the cells of a tile.
func (l Layout) box(tile int) (b grid.Box) {
	s, first := l.sheet(min(tile/sheet{l.Shape, l.Tile}.tiles(), l.Components-1))
	n, tile := s.counts(), tile-first
	for a := grid.Z; a >= grid.X; a-- {
		b.Min[a] = tile % n[a] * s.tile[a]
		b.Max[a] = min(b.Min[a]+s.tile[a], s.shape[a])
		tile /= n[a]
	}
	return b
}

// covering yields the tiles of a component that share cells with b.
func (l Layout) covering(component int, b grid.Box) iter.Seq[int] {
	s, first := l.sheet(component)
	b = b.Intersect(grid.Box{Max: s.shape})
	for a, edge := range s.tile {
		b.Min[a], b.Max[a] = b.Min[a]/edge, (b.Max[a]+edge-1)/edge
	}
	n := s.counts()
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
	n := both.Size()[grid.Z]
	for i := range both.Rows() {
		sum := dst.Row(i, n)
		for z, v := range src.Row(i, n) {
			sum[z] += v
		}
	}
}
