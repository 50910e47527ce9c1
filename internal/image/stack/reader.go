package stack

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"rtm.example/rtm/grid"
)

// A tileReader reads stored tiles, one at a time.
type tileReader struct {
	dir       string
	layout    Layout
	locations map[int]location
	// openPacks holds the packs that stay open, by name. Any other is opened for each read.
	openPacks map[string]*os.File

	// stored and values are buffers for a tile's bytes and for its decoded values.
	stored []byte
	values []float32
}

// addTile adds a tile to dst, in the cells that they share. A tile that is not stored is zero.
func (r *tileReader) addTile(tile int, dst grid.Block) error {
	at, ok := r.locations[tile]
	if !ok {
		return nil
	}
	name := packName(at.batch, at.writer)
	f := r.openPacks[name]
	if f == nil {
		opened, err := openPack(r.dir, name)
		if err != nil {
			return err
		}
		defer opened.Close()
		f = opened
	}
	box := r.layout.box(tile)
	shared := box.Intersect(dst.Box)
	slab := box.Slab(grid.X, shared.Min[grid.X], shared.Max[grid.X])
	planes, err := r.readPlanes(f, at.Record, box, slab)
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("%s is %w: it is cut short", f.Name(), ErrDamaged)
	}
	if err != nil {
		return err
	}
	Accumulate(dst, planes)
	return nil
}

// readPlanes reads a slab of whole x planes from a tile, and verifies their checksums. The result
// is valid until the next call.
func (r *tileReader) readPlanes(f *os.File, record Record, tile, slab grid.Box) (grid.Block, error) {
	r.stored = resize(r.stored, recordBytes(tile))
	r.values = resize(r.values, tile.Cells())

	size := tile.Size()
	planeBytes := cellBytes * size[grid.Y] * size[grid.Z]
	firstPlane := slab.Min[grid.X] - tile.Min[grid.X]
	sums := r.stored[:sumBytes*size[grid.X]]
	planes := r.stored[len(sums):][:cellBytes*slab.Cells()]
	if _, err := f.ReadAt(sums, int64(record.Offset)); err != nil {
		return grid.Block{}, err
	}
	if _, err := f.ReadAt(planes, int64(record.Offset+len(sums)+firstPlane*planeBytes)); err != nil {
		return grid.Block{}, err
	}

	intact := crc32.ChecksumIEEE(sums) == record.Sum
	for x := range slab.Size()[grid.X] {
		want := binary.LittleEndian.Uint32(sums[sumBytes*(firstPlane+x):])
		intact = intact && crc32.ChecksumIEEE(planes[x*planeBytes:][:planeBytes]) == want
	}
	if !intact {
		return grid.Block{}, fmt.Errorf("%s is %w: the checksum of cells %v does not match",
			f.Name(), ErrDamaged, slab)
	}
	b := grid.Block{Box: slab, Data: r.values[:slab.Cells()]}
	decodeValues(b.Data, planes)
	return b, nil
}

// resize returns a slice of n elements with arbitrary values. It reuses the buffer if it can.
func resize[T any](buffer []T, n int) []T { return slices.Grow(buffer[:0], n)[:n] }

func openPack(dir, name string) (*os.File, error) {
	path := filepath.Join(dir, name)
	// Without O_NONBLOCK, a pipe in the pack's place would make the open wait for ever.
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("the stack is %w, or a running job has replaced this save: %s is missing",
			ErrDamaged, path)
	}
	return f, err
}
