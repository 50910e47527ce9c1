package stack

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"rtm.example/rtm/grid"
)

// A Pack is a file of tiles, which one writer wrote during one save.
type Pack struct {
	// Batch comes from [NewName], and is shared by all the packs of that save.
	Batch  string `json:"batch"`
	Writer int    `json:"writer"`
	// Size is the length of the file in bytes.
	Size int `json:"size"`
	// Records lists only those of the file's tiles that no later save has replaced.
	Records []Record `json:"records"`
}

// A Record locates a tile in a pack.
//
// The tile is stored little-endian, as the CRC-32 of each of its x planes, and then the planes as
// float32. A thin slab can therefore be checked without reading the whole tile.
type Record struct {
	// Tile is the tile's number in the [Layout].
	Tile int `json:"tile"`
	// Offset is where the tile starts in the file, in bytes.
	Offset int `json:"offset"`
	// Sum is the CRC-32 of the planes' checksums.
	Sum uint32 `json:"sum"`
}

// sumBytes is the size of a CRC-32.
const sumBytes = 4

func (p Pack) name() string { return packName(p.Batch, p.Writer) }

func packName(batch string, writer int) string {
	return fmt.Sprintf("rtm-tiles.%s.%d", batch, writer)
}

// recordBytes returns the stored size of a tile.
func recordBytes(tile grid.Box) int { return sumBytes*tile.Size()[grid.X] + cellBytes*tile.Cells() }

// appendRecord appends the stored form of a tile to out. It also returns the value of [Record.Sum].
func appendRecord(out []byte, tile grid.Block) ([]byte, uint32) {
	planes := tile.Box.Size()[grid.X]
	start := len(out)
	out = append(out, make([]byte, sumBytes*planes)...)
	out = appendValues(out, tile.Data)

	sums := out[start:][:sumBytes*planes]
	values := out[start+len(sums):]
	planeBytes := len(values) / planes
	for x := range planes {
		sum := crc32.ChecksumIEEE(values[x*planeBytes:][:planeBytes])
		binary.LittleEndian.PutUint32(sums[sumBytes*x:], sum)
	}
	return out, crc32.ChecksumIEEE(sums)
}

// A location is a tile's record, and the pack in which it lies.
type location struct {
	Record
	batch  string
	writer int
}

// locate returns the location of each tile in the packs, by the tile's number.
func locate(packs []Pack) map[int]location {
	locations := map[int]location{}
	for _, p := range packs {
		for _, r := range p.Records {
			locations[r.Tile] = location{Record: r, batch: p.Batch, writer: p.Writer}
		}
	}
	return locations
}
