package stack

import (
	"fmt"

	"rtm.example/rtm/grid"
)

// maxManifestBytes is the size of the largest manifest that is read.
const maxManifestBytes = 1 << 30

// CheckSize refuses a wanted stack of that many shots if its manifest might grow too large to be
// read again.
func (m Manifest) CheckSize(shots int) error {
	// These are the most bytes of JSON for each entry. At worst each tile is in a pack of its own.
	const perShot, perTile, perDepth, others = 256, 160, 16, 1 << 20
	m.Tile = m.ImageTile()
	shape := grid.PerAxis(m.Grid.Dims, m.Grid.Shape)
	if !m.plausible() {
		return fmt.Errorf("an image of %v cells, or its gathers, cannot be stored; "+
			"use a coarser propagation.spacing, a smaller model or fewer gathers", shape)
	}
	tiles := m.Layout().tiles()
	depths := len(m.Surface.Depths)
	if others+perShot*shots+perTile*tiles+perDepth*depths > maxManifestBytes {
		return fmt.Errorf("the stack of an image of %v cells would have %d tiles and "+
			"%d columns of topography, which is more than its manifest can list; "+
			"use a coarser propagation.spacing, a smaller model or fewer gathers", shape, tiles, depths)
	}
	return nil
}

// plausible reports whether the numbers in m are safe to index and to allocate with.
func (m Manifest) plausible() bool {
	const maxTileEdge, maxTileCells = 1 << 10, 1 << 20
	for a, edge := range m.Tile {
		if m.Grid.Shape[a] < 1 || edge < 1 || edge > maxTileEdge {
			return false
		}
	}
	if (grid.Box{Max: m.Tile}).Cells() > maxTileCells || !m.Surface.Valid() || !m.outputSpacingPlausible() {
		return false
	}
	if m.Gathers != nil && (!m.Gathers.Plausible() || !m.Has(Gathers)) {
		return false
	}
	layout := m.Layout()
	for _, c := range layout {
		if !indexable(c.Shape) {
			return false
		}
	}
	for _, p := range m.Packs {
		if !p.plausible(layout) {
			return false
		}
	}
	return true
}

// outputSpacingPlausible reports whether m.OutputSpacing is unset, or refines the grid a little.
func (m Manifest) outputSpacingPlausible() bool {
	const maxRefinement = 4
	if m.OutputSpacing == (grid.Point{}) {
		return true
	}
	for a, h := range m.Grid.Spacing {
		if m.OutputSpacing[a] > h || m.OutputSpacing[a] < h/maxRefinement {
			return false
		}
	}
	return true
}

// plausible reports whether a pack has a proper name, and holds only whole tiles of the layout.
func (p Pack) plausible(layout Layout) bool {
	if !Owns(p.name()) {
		return false
	}
	tiles := layout.tiles()
	for _, r := range p.Records {
		if r.Tile < 0 || r.Tile >= tiles {
			return false
		}
		if r.Offset < 0 || r.Offset > p.Size-recordBytes(layout.box(r.Tile)) {
			return false
		}
	}
	return true
}

// indexable reports whether the cells of a volume, and their bytes, can be counted without overflow.
func indexable(shape grid.Index) bool {
	const maxCells = 1 << 50
	return float64(shape[grid.X])*float64(shape[grid.Y])*float64(shape[grid.Z]) <= maxCells
}
