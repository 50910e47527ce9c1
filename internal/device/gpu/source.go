package gpu

import (
	"cmp"
	"embed"
	"fmt"
	"strings"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
)

//go:embed kernels/*.cl
var kernelFiles embed.FS

// kernelText returns the text of some files of the folder kernels.
func kernelText(names ...string) string {
	var text strings.Builder
	for _, name := range names {
		file, err := kernelFiles.ReadFile("kernels/" + name)
		if err != nil {
			panic(err) // The files are part of the program.
		}
		text.Write(file)
	}
	return text.String()
}

// A variant holds the constants with which the kernels are compiled.
type variant struct {
	dims, radius int
	// tileY and tileZ are the threads of an AcousticStep work group. Each has four cells in z.
	tileY, tileZ int
	// cached makes AcousticStep read its neighbours through the cache, and not from shared memory.
	cached bool
	// group is the number of threads in a work group of every other kernel.
	group int
}

// variantFor returns the variant for a stencil and a tuning.
func variantFor(dims, radius int, t device.Tuning) variant {
	tileY, tileZ := 16, 16
	if dims == 2 {
		tileY, tileZ = 1, 64
	}
	return variant{
		dims:   dims,
		radius: radius,
		tileY:  cmp.Or(t.TileY, tileY),
		tileZ:  cmp.Or(t.TileZ, tileZ),
		cached: t.Cached,
		group:  cmp.Or(t.Group, 256),
	}
}

// source returns the whole text of the variant's kernels, for CUDA or OpenCL.
func (v variant) source() string {
	defines := fmt.Sprintf("#define DIMS %d\n#define RADIUS %d\n", v.dims, v.radius) +
		fmt.Sprintf("#define TILE_Y %d\n#define TILE_Z %d\n", v.tileY, v.tileZ) +
		fmt.Sprintf("#define CELL_THREADS %d\n", v.group)
	if v.cached {
		defines += "#define CACHED\n"
	}
	return defines + kernelText("prelude.cl") + kernel.Header() + kernelText(
		"indexing.cl", "acoustic.cl", "cpml.cl", "density.cl", "tti.cl",
		"stations.cl", "imaging.cl", "pointwise.cl", "pack.cl")
}

// sharedBytes returns the shared memory that AcousticStep takes: two planes of a tile and its halo, and
// the weights along z.
func (v variant) sharedBytes() int {
	const quadBytes = 16
	quads := v.tileZ + 2*ceilDiv(v.radius, 4)
	rows := v.tileY + 2*v.radius*(v.dims-2)
	return quadBytes * (2*quads*rows + (2*v.radius+2)*v.tileZ)
}

// acousticGroups returns the number of work groups for an AcousticStep on b, on a card with that
// many multiprocessors, and the number of x planes that each group updates. That chunk is
// tunedChunk unless that is 0. A group loads 2·radius planes before its first result, so by default
// x is cut only as far as is needed to fill the card.
func (v variant) acousticGroups(b grid.Box, multiprocessors, tunedChunk int) (groups, chunk int) {
	// This makes several rounds of resident groups, so that a half-empty last round costs little.
	const threadsPerMultiprocessor = 8192
	n := b.Size()
	alignedTop := b.Min[grid.Z] &^ 3
	tiles := ceilDiv(n[grid.Y], v.tileY) * ceilDiv(b.Max[grid.Z]-alignedTop, 4*v.tileZ)
	wantedChunks := ceilDiv(multiprocessors*threadsPerMultiprocessor, tiles*v.tileY*v.tileZ)
	shortestChunk := v.radius
	if v.dims == 3 {
		shortestChunk *= 8
	}
	chunks := max(min(wantedChunks, n[grid.X]/shortestChunk), 1)
	chunk = cmp.Or(tunedChunk, ceilDiv(n[grid.X], chunks))
	return tiles * ceilDiv(n[grid.X], chunk), chunk
}

// threadCount returns how many threads a kernel other than AcousticStep needs for b. It must agree
// with the kernel's use of LOCATE.
func threadCount(k kernel.Kind, b grid.Box) int {
	top, end := b.Min[grid.Z], b.Max[grid.Z]
	switch k {
	case kernel.Pack: // A thread has a block.
		return b.Slab(grid.Z, top/kernel.Block, ceilDiv(end, kernel.Block)).Cells()
	case kernel.Triad: // A thread has four cells.
		return b.Slab(grid.Z, top>>2, (end+3)>>2).Cells()
	case kernel.Inject: // A row has a thread for each cell of a strip.
		return b.Slab(grid.Z, 0, kernel.Taps).Cells()
	}
	return b.Cells()
}

func ceilDiv(n, d int) int { return (n + d - 1) / d }
