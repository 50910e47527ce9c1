package stack

import (
	"encoding/binary"
	"errors"
	"fmt"

	"rtm.example/rtm/grid"
)

// A Part is a piece of one component of a shot's image, in global indices.
type Part struct {
	Component int
	Block     grid.Block
}

// Tiles is a sparse sum in memory.
type Tiles struct {
	layout Layout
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
			t.absorb(tile, grid.NewBlock(t.layout.box(tile)))
		}
		Accumulate(t.blocks[tile], p.Block)
	}
	return nil
}

// absorb adds a whole tile, and may keep its memory.
func (t *Tiles) absorb(tile int, b grid.Block) {
	if sum, ok := t.blocks[tile]; ok {
		Accumulate(sum, b)
		return
	}
	t.blocks[tile] = b
	t.bytes += cellBytes * len(b.Data)
}

// Split moves each tile into the one of n sums that pick chooses, and leaves t empty.
func (t *Tiles) Split(n int, pick func(tile int) int) []*Tiles {
	sums := make([]*Tiles, n)
	for i := range sums {
		sums[i] = NewTiles(t.layout)
	}
	for tile, b := range t.blocks {
		sums[pick(tile)].absorb(tile, b)
	}
	*t = *NewTiles(t.layout)
	return sums
}

// Encode returns the tiles as a message: each one's number, then its values.
func (t *Tiles) Encode() []byte {
	message := make([]byte, 0, t.bytes+binary.MaxVarintLen64*len(t.blocks))
	for tile, b := range t.blocks {
		message = appendValues(binary.AppendUvarint(message, uint64(tile)), b.Data)
	}
	return message
}

// AddEncoded adds the tiles of a message made by [Tiles.Encode] with the same layout.
func (t *Tiles) AddEncoded(message []byte) error {
	for len(message) > 0 {
		tile, head := binary.Uvarint(message)
		if head <= 0 {
			return errors.New("a message of tiles is malformed")
		}
		b := grid.NewBlock(t.layout.box(int(tile)))
		n, err := binary.Decode(message[head:], binary.LittleEndian, b.Data)
		if err != nil {
			return fmt.Errorf("a message of tiles is cut short: %w", err)
		}
		t.absorb(int(tile), b)
		message = message[head+n:]
	}
	return nil
}

func appendValues(b []byte, values []float32) []byte {
	b, _ = binary.Append(b, binary.LittleEndian, values) // fails only for types of no fixed size
	return b
}
