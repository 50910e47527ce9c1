package reference

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/kernel"
)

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
	var bytes [kernel.Block / 4]uint32
	for k, v := range values {
		if peak > 1e-30 {
			bytes[k/4] |= uint32(uint8(int8(math.Round(127*v/peak)))) << (k % 4 * 8)
		}
	}
	words := coded(packed, i)
	words[0] = float32(peak / 127)
	for k, w := range bytes {
		words[1+k] = math.Float32frombits(w)
	}
}

func unpack(to, packed *array, i grid.Index) {
	words, k := coded(packed, i), i[grid.Z]%kernel.Block
	to.set(i, float64(words[0])*float64(int8(math.Float32bits(words[1+k/4])>>(k%4*8))))
}
