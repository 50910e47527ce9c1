package active

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/wave/physics"
)

// AddVelocities notes the fastest speed, in any direction, in each block of some rock.
func (s *Finder) AddVelocities(rock *physics.Properties) {
	if s == nil {
		return
	}
	layout, side := grid.Block{Box: rock.Box}, s.nodes[grid.Z]
	top, n := rock.Box.Min[grid.Z], rock.Box.Size()[grid.Z]
	speeds := make([]float32, n)
	for i := range rock.Box.Rows() {
		row := rock.VP[layout.Offset(i):][:n]
		if rock.Epsilon != nil { // with δ ≤ ε, the fastest direction is along the axis or across it
			for z, epsilon := range rock.Epsilon[layout.Offset(i):][:n] {
				speeds[z] = row[z] * float32(math.Sqrt(1+2*max(float64(epsilon), 0)))
			}
			row = speeds
		}
		first := grid.Index{floorDiv(i[grid.X], s.nodes[grid.X]), floorDiv(i[grid.Y], s.nodes[grid.Y]), floorDiv(top, side)}
		blocks := s.fastest.Data[s.fastest.Offset(first):]
		for b, z := 0, 0; z < n; b++ {
			fastest := blocks[b]
			for end := min((first[grid.Z]+b+1)*side-top, n); z < end; z++ {
				if row[z] > fastest {
					fastest = row[z]
				}
			}
			blocks[b] = fastest
		}
	}
}

// slowness returns, at each node, the least slowness of the blocks around it. Where no rock was
// seen, as in the absorbing layers, the nearest continues.
func (s *Finder) slowness() grid.Block {
	var seen grid.Box
	for i := range s.fastest.Box.All() {
		if s.fastest.At(i) > 0 {
			seen = seen.Union(grid.Box{Min: i, Max: grid.Index{i[grid.X] + 1, i[grid.Y] + 1, i[grid.Z] + 1}})
		}
	}
	nodes := grid.NewBlock(corners(s.nodes.touched(s.system.Domain), s.system.Grid.Dims))
	for i := range nodes.Box.All() {
		var around grid.Box
		for a := range i {
			around.Min[a], around.Max[a] = min(max(i[a]-1, seen.Min[a]), seen.Max[a]-1), min(max(i[a], seen.Min[a]), seen.Max[a]-1)+1
		}
		var fastest float32
		for j := range around.All() {
			fastest = max(fastest, s.fastest.At(j))
		}
		nodes.Data[nodes.Offset(i)] = 1 / fastest
	}
	return nodes
}

// faster merges what two ranks have seen. Nil stands for a rank that gave up.
func faster(a, b []float32) []float32 {
	if len(a) == 0 || len(b) == 0 {
		return nil
	}
	for i, v := range b {
		a[i] = max(a[i], v)
	}
	return a
}
