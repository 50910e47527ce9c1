package stack

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/packed"
)

// A Part is one rank's piece of a component of a shot's image.
type Part struct {
	// Component is an index into the [Layout].
	Component int
	// Block holds the values. Its box is in the indices of the whole component.
	Block grid.Block
}

// Tiles is a sum of shot images in memory. It holds only the tiles that a shot has reached.
type Tiles struct {
	layout Layout
	// blocks holds the tiles by their numbers.
	blocks map[int]grid.Block
	bytes  int
}

// NewTiles returns an empty sum.
func NewTiles(l Layout) *Tiles { return &Tiles{layout: l, blocks: map[int]grid.Block{}} }

// Bytes returns the memory that the tiles' values take.
func (t *Tiles) Bytes() int { return t.bytes }

// Add adds the cells of p that lie on the image. It keeps no reference to p.
func (t *Tiles) Add(p Part) error {
	if p.Component < 0 || p.Component >= len(t.layout) || len(p.Block.Data) < p.Block.Box.Cells() {
		return fmt.Errorf("cannot stack %d values on %v as component %d of %d",
			len(p.Block.Data), p.Block.Box, p.Component, len(t.layout))
	}
	for tile := range t.layout.covering(p.Component, p.Block.Box) {
		if _, ok := t.blocks[tile]; !ok {
			zeros := grid.NewBlock(t.layout.box(tile))
			clear(zeros.Data) // A fresh page of memory faults twice if it is read before it is written.
			t.addWhole(tile, zeros)
		}
		Accumulate(t.blocks[tile], p.Block)
	}
	return nil
}

// addWhole adds a whole tile. It may keep b's memory, which the caller must not use again.
func (t *Tiles) addWhole(tile int, b grid.Block) {
	if sum, ok := t.blocks[tile]; ok {
		Accumulate(sum, b)
		return
	}
	t.blocks[tile] = b
	t.bytes += cellBytes * len(b.Data)
}

// Split divides the tiles among n sums, and leaves t empty. The function pick gives each tile's sum.
func (t *Tiles) Split(n int, pick func(tile int) int) []*Tiles {
	sums := make([]*Tiles, n)
	for i := range sums {
		sums[i] = NewTiles(t.layout)
	}
	for tile, b := range t.blocks {
		sums[pick(tile)].addWhole(tile, b)
	}
	*t = *NewTiles(t.layout)
	return sums
}

// Encode returns the tiles as a message for another rank. Each tile is its number, as a varint,
// and then its values, as little-endian float32.
func (t *Tiles) Encode() []byte {
	message := make([]byte, 0, t.bytes+binary.MaxVarintLen64*len(t.blocks))
	for tile, b := range t.blocks {
		message = binary.AppendUvarint(message, uint64(tile))
		message = appendValues(message, b.Data)
	}
	return message
}

// AddEncoded adds the tiles of a message made by [Tiles.Encode] with the same layout.
func (t *Tiles) AddEncoded(message []byte) error {
	for len(message) > 0 {
		tile, numberBytes := binary.Uvarint(message)
		if numberBytes <= 0 {
			return errors.New("a message of tiles is malformed")
		}
		b := grid.NewBlock(t.layout.box(int(tile)))
		message = message[numberBytes:]
		if len(message) < cellBytes*len(b.Data) {
			return errors.New("a message of tiles is cut short")
		}
		decodeValues(b.Data, message)
		t.addWhole(int(tile), b)
		message = message[cellBytes*len(b.Data):]
	}
	return nil
}

// appendValues appends values as little-endian float32. It is several times as fast as binary.Append.
func appendValues(b []byte, values []float32) []byte {
	start := len(b)
	b = slices.Grow(b, cellBytes*len(values))[:start+cellBytes*len(values)]
	stored := b[start:]
	for i, v := range values {
		binary.LittleEndian.PutUint32(stored[cellBytes*i:cellBytes*(i+1)], math.Float32bits(v))
	}
	return b
}

// decodeValues is the inverse of appendValues.
func decodeValues(values []float32, stored []byte) {
	packed.Type{Kind: packed.Float, Size: cellBytes, Little: true}.Decode(values, stored)
}
