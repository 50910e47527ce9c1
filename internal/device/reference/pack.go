package reference

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

const (
	// bits is the size of a packed integer. The first of a word's integers has its low bits.
	bits = kernel.PackedBits
	// largestInteger is what a block's peak is scaled to.
	largestInteger = 1<<(bits-1) - 1
	// smallestPeak is the peak at or below which a block becomes zero. It is that of PACK_FACTOR.
	smallestPeak = 1e-30
)

// packedBlock returns the words of the block that holds cell i: its scale, and then its integers.
func packedBlock(packed *array, i grid.Index) []float32 {
	i[grid.Z] = i[grid.Z] / kernel.Block * kernel.BlockWords
	return packed.words[packed.Offset(i):][:kernel.BlockWords]
}

// pack codes a whole block when i is the first of its cells in the box b, and otherwise does nothing.
func pack(packed, from *array, b grid.Box, i grid.Index) {
	first := i[grid.Z] % kernel.Block
	if first != 0 && i[grid.Z] != b.Min[grid.Z] {
		return
	}
	var values [kernel.Block]float64
	var peak float64
	for k := first; k < kernel.Block && b.Contains(moved(i, grid.Z, k-first)); k++ {
		values[k] = from.at(moved(i, grid.Z, k-first))
		peak = max(peak, math.Abs(values[k]))
	}
	block := packedBlock(packed, i)
	clear(block)
	block[0] = float32(peak / largestInteger)
	if !(peak > smallestPeak) { // The peak may be NaN.
		return
	}
	for k, v := range values {
		integer := uint32(int32(math.Round(largestInteger*v/peak))) & (1<<bits - 1)
		word := &block[1+k*bits/32]
		*word = math.Float32frombits(math.Float32bits(*word) | integer<<(k*bits%32))
	}
}

// unpack decodes cell i.
func unpack(to, packed *array, i grid.Index) {
	block := packedBlock(packed, i)
	bit := i[grid.Z] % kernel.Block * bits
	word := math.Float32bits(block[1+bit/32])
	// Shifting the integer to the top of the word and back extends its sign.
	integer := int32(word<<(32-bits-bit%32)) >> (32 - bits)
	to.set(i, float64(block[0])*float64(integer))
}
