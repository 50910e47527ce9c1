package active

import (
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/wave/physics"
)

// AddVelocities records the highest velocity, in any direction, in each brick of nodes that a part of the
// medium on a grid reaches into.
func (f *Finder) AddVelocities(g grid.Grid, medium *physics.Properties) {
	if f == nil {
		return
	}
	// Along each axis, a cell reaches into the bricks from first up to end.
	var first, end [3][]int
	for a, side := range f.nodes {
		brickAt := func(i, toward int) int {
			position := 0.51*medium.Position(g, a, i) + 0.49*medium.Position(g, a, i+toward) // This is just inside the cell.
			brick := int(math.Floor((position/f.system.Grid.Spacing[a] + 0.5) / float64(side)))
			return min(max(brick, f.fastest.Box.Min[a]), f.fastest.Box.Max[a]-1)
		}
		for i := medium.Box.Min[a]; i < medium.Box.Max[a]; i++ {
			first[a], end[a] = append(first[a], brickAt(i, -1)), append(end[a], brickAt(i, +1)+1)
		}
	}

	depths := f.fastest.Box.Slab(grid.Z, first[grid.Z][0], slices.Max(end[grid.Z]))
	column := make([]float32, depths.Size()[grid.Z])
	cell := 0
	for top := range medium.Box.Rows() {
		clear(column)
		for z, brick := range first[grid.Z] {
			v := medium.VP[cell]
			if medium.Epsilon != nil && medium.Epsilon[cell] > 0 {
				// With δ ≤ ε the highest velocity is either vp, along the axis, or vp·√(1 + 2ε), across it.
				v *= float32(math.Sqrt(float64(1 + 2*medium.Epsilon[cell])))
			}
			for ; brick < end[grid.Z][z]; brick++ {
				if fastest := &column[brick-depths.Min[grid.Z]]; v > *fastest {
					*fastest = v
				}
			}
			cell++
		}
		i, j := top[grid.X]-medium.Box.Min[grid.X], top[grid.Y]-medium.Box.Min[grid.Y]
		for brick := range depths.Slab(grid.X, first[grid.X][i], end[grid.X][i]).Slab(grid.Y, first[grid.Y][j], end[grid.Y][j]).Rows() {
			row := f.fastest.Row(brick, len(column))
			for k, v := range column {
				row[k] = max(row[k], v)
			}
		}
	}
}

// leastSlowness returns, at each node, the least slowness of the bricks around it, in s/m. Where no
// velocities were added, as in the absorbing layers, those of the nearest bricks continue.
func (f *Finder) leastSlowness() grid.Block {
	var known grid.Box
	for i := range f.fastest.Box.All() {
		if f.fastest.At(i) > 0 {
			known = known.Union(single(i))
		}
	}
	slowness := grid.NewBlock(corners(f.nodes.touched(f.extent), f.system.Grid.Dims))
	for node := range slowness.Box.All() {
		var around grid.Box
		for a := range node {
			lowest, highest := known.Min[a], known.Max[a]-1
			around.Min[a] = min(max(node[a]-1, lowest), highest)
			around.Max[a] = min(max(node[a], lowest), highest) + 1
		}
		var fastest float32
		for brick := range around.All() {
			fastest = max(fastest, f.fastest.At(brick))
		}
		slowness.Data[slowness.Offset(node)] = 1 / fastest
	}
	return slowness
}

// hasStrongLateArrivals reports whether much of the source's energy may come long after its first arrival. That is so
// under a free surface, and where the velocity jumps with depth or differs widely at one depth, as around salt.
func (f *Finder) hasStrongLateArrivals() bool {
	// A jump by this factor reflects 4% of the energy at normal incidence.
	const strongContrast = 1.5
	if f.system.FreeSurface {
		return true
	}
	depths := f.fastest.Box.Size()[grid.Z]
	least, greatest := slices.Repeat([]float32{math.MaxFloat32}, depths), make([]float32, depths)
	for top := range f.fastest.Box.Rows() {
		var above float32
		for z, v := range f.fastest.Row(top, depths) {
			if v == 0 { // No velocity was added to this brick.
				continue
			}
			least[z], greatest[z] = min(least[z], v), max(greatest[z], v)
			if greatest[z]/least[z] > strongContrast || above > 0 && max(v/above, above/v) > strongContrast {
				return true
			}
			above = v
		}
	}
	return false
}
