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

// A Pack is a file of tiles. Records lists only those that no later save has replaced.
type Pack struct {
	Batch   string   `json:"batch"` // from [NewName], shared by the packs of one save
	Writer  int      `json:"writer"`
	Size    int      `json:"size"`
	Records []Record `json:"records"`
}

// A Record locates a tile in a pack. It is stored, little-endian, as the CRC-32 of each x plane
// and then the planes as float32, so that a thin slab is checked without reading the whole tile.
type Record struct {
	Tile   int    `json:"tile"`
	Offset int    `json:"offset"`
	Sum    uint32 `json:"sum"` // CRC-32 of the planes' checksums
}

const sumBytes = 4

func (p Pack) name() string { return packName(p.Batch, p.Writer) }

func packName(batch string, writer int) string { return fmt.Sprintf("rtm-tiles.%s.%d", batch, writer) }

func recordBytes(tile grid.Box) int { return sumBytes*tile.Size()[grid.X] + cellBytes*tile.Cells() }

// appendRecord appends the stored form of a tile, and returns its checksum too.
func appendRecord(out []byte, tile grid.Block) ([]byte, uint32) {
	planes, start := tile.Box.Size()[grid.X], len(out)
	out = appendValues(append(out, make([]byte, sumBytes*planes)...), tile.Data)
	sums, values := out[start:][:sumBytes*planes], out[start+sumBytes*planes:]
	plane := len(values) / planes
	for x := range planes {
		binary.LittleEndian.PutUint32(sums[sumBytes*x:], crc32.ChecksumIEEE(values[x*plane:][:plane]))
	}
	return out, crc32.ChecksumIEEE(sums)
}

// A place is where a tile is stored.
type place struct {
	Record
	batch  string
	writer int
}

// locate indexes packs by tile.
func locate(packs []Pack) map[int]place {
	places := map[int]place{}
	for _, p := range packs {
		for _, r := range p.Records {
			places[r.Tile] = place{r, p.Batch, p.Writer}
		}
	}
	return places
}

// A shelf reads stored tiles, one at a time, through buffers that it reuses.
type shelf struct {
	dir    string
	layout Layout
	places map[int]place
	held   map[string]*os.File // by name; other packs are opened for each read
	raw    []byte
	values []float32
}

// add adds a tile to dst, in the cells that they share. A tile that is not stored is zero.
func (s *shelf) add(tile int, dst grid.Block) (err error) {
	at, ok := s.places[tile]
	if !ok {
		return nil
	}
	name := packName(at.batch, at.writer)
	f := s.held[name]
	if f == nil {
		if f, err = openPack(s.dir, name); err != nil {
			return err
		}
		defer f.Close()
	}
	box := s.layout.box(tile)
	both := box.Intersect(dst.Box)
	planes, err := s.read(f, at.Record, box, box.Slab(grid.X, both.Min[grid.X], both.Max[grid.X]))
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("%s is %w: it is cut short", f.Name(), ErrDamaged)
	}
	Accumulate(dst, planes)
	return err
}

// read returns whole x planes of a tile, checked. They are valid until the next call.
func (s *shelf) read(f *os.File, r Record, tile, planes grid.Box) (grid.Block, error) {
	s.raw, s.values = slices.Grow(s.raw[:0], recordBytes(tile))[:recordBytes(tile)], slices.Grow(s.values[:0], tile.Cells())
	n, skip := tile.Size(), planes.Min[grid.X]-tile.Min[grid.X]
	plane := cellBytes * n[grid.Y] * n[grid.Z]
	sums := s.raw[:sumBytes*n[grid.X]]
	raw := s.raw[len(sums):][:cellBytes*planes.Cells()]
	if _, err := f.ReadAt(sums, int64(r.Offset)); err != nil {
		return grid.Block{}, err
	}
	if _, err := f.ReadAt(raw, int64(r.Offset+len(sums)+skip*plane)); err != nil {
		return grid.Block{}, err
	}
	intact := crc32.ChecksumIEEE(sums) == r.Sum
	for x := range planes.Size()[grid.X] {
		intact = intact && crc32.ChecksumIEEE(raw[x*plane:][:plane]) == binary.LittleEndian.Uint32(sums[sumBytes*(skip+x):])
	}
	if !intact {
		return grid.Block{}, fmt.Errorf("%s is %w: the checksum of cells %v does not match", f.Name(), ErrDamaged, planes)
	}
	b := grid.Block{Box: planes, Data: s.values[:planes.Cells()]}
	_, err := binary.Decode(raw, binary.LittleEndian, b.Data)
	return b, err
}

func openPack(dir, name string) (*os.File, error) {
	path := filepath.Join(dir, name)
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe in its place must not block
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("the stack is %w, or a running job has replaced this save: %s is missing", ErrDamaged, path)
	}
	return f, err
}
