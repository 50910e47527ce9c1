package reference

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

const bits = kernel.PackedBits

// coded returns the words of the block that holds cell i.
func coded(packed *array, i grid.Index) []float32 {
	i[grid.Z] = i[grid.Z] / kernel.Block * kernel.BlockWords
	return packed.words[packed.Offset(i):][:kernel.BlockWords]
}

// pack codes a block when i is the first of its cells in the box b.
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
	words, most := coded(packed, i), float64(int(1)<<(bits-1)-1)
	clear(words)
	words[0] = float32(peak / most)
	for k, v := range values {
		if w := &words[1+k*bits/32]; peak > 1e-30 {
			*w = math.Float32frombits(math.Float32bits(*w) | uint32(int32(math.Round(most*v/peak)))&(1<<bits-1)<<(k*bits%32))
		}
	}
}

func unpack(to, packed *array, i grid.Index) {
	words, at := coded(packed, i), i[grid.Z]%kernel.Block*bits
	to.set(i, float64(words[0])*float64(int32(math.Float32bits(words[1+at/32])<<(32-bits-at%32))>>(32-bits)))
}
