package gpu

import (
	_ "embed" // the kernels' text
	"fmt"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/kernel"
)

var (
	//go:embed prelude.cl
	prelude string
	//go:embed update.cl
	updateText string
	//go:embed cells.cl
	cellsText string
	//go:embed rock.cl
	rockText string
	//go:embed lines.cl
	linesText string
)

// cellThreads is the size of a work group in cells.cl.
const cellThreads = 256

// entry returns the name of an operation's kernel.
func entry(k kernel.Kind) string {
	return [kernel.Sweep]string{
		"update", "slope", "absorb", "zero", "copy", "blend", "correlate", "pack", "unpack", "inject", "sample", "triad",
		"flux", "diverge", "project", "spread", "mirror", "gradient",
	}[k]
}

// A variant is one compilation of the kernels.
type variant struct {
	dims, radius int
	tileY, tileZ int // threads of an update's work group; each has four cells in z
}

func variantFor(dims, radius int) variant {
	if dims == 2 {
		return variant{dims, radius, 1, 64}
	}
	return variant{dims, radius, 16, 16}
}

func (v variant) source() string {
	return fmt.Sprintf("#define DIMS %d\n#define RADIUS %d\n#define TILE_Y %d\n#define TILE_Z %d\n#define CELL_THREADS %d\n",
		v.dims, v.radius, v.tileY, v.tileZ, cellThreads) + prelude + kernel.Header + updateText + cellsText + rockText + linesText
}

// sweep returns the work groups of an update of b on a card with that many
// multiprocessors, and the planes that each sweeps. Every sweep loads 2·radius
// planes before its first result, so x is cut only as far as fills the card.
func (v variant) sweep(b grid.Box, units int) (groups, chunk int) {
	const threadsPerUnit = 8192 // several rounds of resident groups, so that the last round is a small part
	n := b.Size()
	tiles := ceilDiv(n[grid.Y], v.tileY) * ceilDiv(b.Max[grid.Z]-b.Min[grid.Z]&^3, 4*v.tileZ)
	cuts := ceilDiv(units*threadsPerUnit, tiles*v.tileY*v.tileZ)
	shortest := v.radius
	if v.dims == 3 {
		shortest *= 8
	}
	chunk = ceilDiv(n[grid.X], max(min(cuts, n[grid.X]/shortest), 1))
	return tiles * ceilDiv(n[grid.X], chunk), chunk
}

// items returns how many threads a kernel of cells.cl needs for b.
func items(k kernel.Kind, b grid.Box) int {
	switch k {
	case kernel.Pack:
		return b.Slab(grid.Z, b.Min[grid.Z]/kernel.Block, ceilDiv(b.Max[grid.Z], kernel.Block)).Cells()
	case kernel.Triad:
		return b.Slab(grid.Z, b.Min[grid.Z]>>2, (b.Max[grid.Z]+3)>>2).Cells()
	case kernel.Inject:
		return b.Slab(grid.Z, 0, kernel.Taps).Cells()
	}
	return b.Cells()
}

func ceilDiv(n, d int) int { return (n + d - 1) / d }
