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
}

// defaultTile holds 256 KiB in 3D: small beside a rank's part of an aperture,
// yet large enough that four billion cells make only 64,000 tiles.
func defaultTile(dims int) grid.Index {
	if dims == 2 {
		return grid.Index{128, 1, 128}
	}
	return grid.Index{32, 32, 64}
}

// counts returns the number of tiles along each axis.
func (l Layout) counts() (n grid.Index) {
	for a := range n {
		n[a] = (l.Shape[a] + l.Tile[a] - 1) / l.Tile[a]
	}
	return n
}

// box returns the cells of a tile.
func (l Layout) box(tile int) (b grid.Box) {
	n := l.counts()
	for a := grid.Z; a >= grid.X; a-- {
		b.Min[a] = tile % n[a] * l.Tile[a]
		b.Max[a] = min(b.Min[a]+l.Tile[a], l.Shape[a])
		tile /= n[a]
	}
	return b
}

// covering yields the tiles of a component that share cells with b.
func (l Layout) covering(component int, b grid.Box) iter.Seq[int] {
	b = b.Intersect(grid.Box{Max: l.Shape})
	for a, edge := range l.Tile {
		b.Min[a], b.Max[a] = b.Min[a]/edge, (b.Max[a]+edge-1)/edge
	}
	n := l.counts()
	return func(yield func(int) bool) {
		for i := range b.All() {
			if !yield(((component*n[grid.X]+i[grid.X])*n[grid.Y]+i[grid.Y])*n[grid.Z] + i[grid.Z]) {
				return
			}
		}
	}
}

// accumulate adds src to dst in the cells that they share.
func accumulate(dst, src grid.Block) {
	both := dst.Box.Intersect(src.Box)
	n := both.Size()[grid.Z]
	for i := range both.Rows() {
		sum := dst.Row(i, n)
		for z, v := range src.Row(i, n) {
			sum[z] += v
		}
	}
}
