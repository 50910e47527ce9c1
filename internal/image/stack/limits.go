package stack

import (
	"errors"
	"fmt"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/bounded"
)

// largestManifest is the most bytes of a manifest that is read.
const largestManifest = 1 << 30

// readManifest returns the bytes of a manifest. One that is too large cannot have been written by a run.
func readManifest(path string) ([]byte, error) {
	file, err := bounded.ReadFile(path, largestManifest)
	if errors.Is(err, bounded.ErrTooLarge) {
		return nil, fmt.Errorf("the save is %w: %w", ErrDamaged, err)
	}
	return file, err
}

// indexable reports whether the cells of a volume, and their bytes, can be counted without overflow.
func indexable(shape grid.Index) bool {
	const mostCells = 1 << 50
	return float64(shape[grid.X])*float64(shape[grid.Y])*float64(shape[grid.Z]) <= mostCells
}

// CheckSize refuses a wanted stack of that many shots if its saves might not open again.
func (m Manifest) CheckSize(shots int) error {
	// The most bytes of JSON for each entry. At worst every tile lies in a pack of its own.
	const perShot, perTile, perDepth, others = 256, 160, 16, 1 << 20
	m.Tile = m.ImageTile()
	shape := grid.PerAxis(m.Grid.Dims, m.Grid.Shape)
	if !m.plausible() {
		return fmt.Errorf("an image of %v cells, or its gathers, cannot be stored; use a coarser propagation.spacing, "+
			"a smaller model or fewer gathers", shape)
	}
	tiles := m.Layout().tiles()
	if others+perShot*shots+perTile*tiles+perDepth*len(m.Surface.Depths) > largestManifest {
		return fmt.Errorf("the stack of an image of %v cells would have %d tiles and %d columns of topography, which is "+
			"more than its manifest can list; use a coarser propagation.spacing, a smaller model or fewer gathers",
			shape, tiles, len(m.Surface.Depths))
	}
	return nil
}
