package stack

import (
	"encoding/binary"
	"errors"
	"fmt"

	"rtm.example/rtm/grid"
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
			t.addWhole(tile, grid.NewBlock(t.layout.box(tile)))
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
		valueBytes, err := binary.Decode(message[numberBytes:], binary.LittleEndian, b.Data)
		if err != nil {
			return fmt.Errorf("a message of tiles is cut short: %w", err)
		}
		t.addWhole(int(tile), b)
		message = message[numberBytes+valueBytes:]
	}
	return nil
}

func appendValues(b []byte, values []float32) []byte {
	b, _ = binary.Append(b, binary.LittleEndian, values) // Only a type of no fixed size is an error.
	return b
}
