package gpu

import (
	"cmp"
	_ "embed" // the kernels' text
	"fmt"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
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

// entry returns the name of an operation's kernel.
func entry(k kernel.Kind) string {
	return [kernel.FusedStep]string{
		"update", "slope", "absorb", "zero", "copy", "blend", "correlate", "pack", "unpack", "inject", "sample", "triad",
		"flux", "diverge", "project", "spread", "mirror", "gradient",
	}[k]
}

// A variant is one compilation of the kernels.
type variant struct {
	dims, radius int
	tileY, tileZ int // threads of an update's work group; each has four cells in z
	cached       bool
	group        int // threads of the other kernels' work groups
}

func variantFor(dims, radius int, t device.Tuning) variant {
	v := variant{dims, radius, 16, 16, t.Cached, cmp.Or(t.Group, 256)}
	if dims == 2 {
		v.tileY, v.tileZ = 1, 64
	}
	v.tileY, v.tileZ = cmp.Or(t.TileY, v.tileY), cmp.Or(t.TileZ, v.tileZ)
	return v
}

func (v variant) source() string {
	text := fmt.Sprintf("#define DIMS %d\n#define RADIUS %d\n#define TILE_Y %d\n#define TILE_Z %d\n#define CELL_THREADS %d\n",
		v.dims, v.radius, v.tileY, v.tileZ, v.group)
	if v.cached {
		text += "#define CACHED\n"
	}
	return text + prelude + kernel.Header() + updateText + cellsText + rockText + linesText
}

// sharedBytes returns the size of an update's two planes.
func (v variant) sharedBytes() int {
	return 2 * 16 * (v.tileZ + 2*ceilDiv(v.radius, 4)) * (v.tileY + 2*v.radius*(v.dims-2))
}

// sweep returns the work groups of an update of b on a card with that many
// multiprocessors, and the planes that each sweeps, unless those are given. Every sweep loads 2·radius
// planes before its first result, so x is cut only as far as fills the card.
func (v variant) sweep(b grid.Box, units, planes int) (groups, chunk int) {
	const threadsPerUnit = 8192 // several rounds of resident groups, so that the last round is a small part
	n := b.Size()
	tiles := ceilDiv(n[grid.Y], v.tileY) * ceilDiv(b.Max[grid.Z]-b.Min[grid.Z]&^3, 4*v.tileZ)
	cuts := ceilDiv(units*threadsPerUnit, tiles*v.tileY*v.tileZ)
	shortest := v.radius
	if v.dims == 3 {
		shortest *= 8
	}
	chunk = cmp.Or(planes, ceilDiv(n[grid.X], max(min(cuts, n[grid.X]/shortest), 1)))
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
