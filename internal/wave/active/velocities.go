package active

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/wave/physics"
)

// AddVelocities records the highest velocity, in any direction, in each block of a part of the medium.
func (f *Finder) AddVelocities(medium *physics.Properties) {
	if f == nil {
		return
	}
	layout := grid.Block{Box: medium.Box}
	n := medium.Box.Size()[grid.Z]
	anisotropic := make([]float32, n)
	for top := range medium.Box.Rows() {
		at := layout.Offset(top)
		velocities := medium.VP[at:][:n]
		if medium.Epsilon != nil {
			// With δ ≤ ε the highest velocity is either vp, along the axis, or vp·√(1 + 2ε), across it.
			for z, epsilon := range medium.Epsilon[at:][:n] {
				anisotropic[z] = velocities[z] * float32(math.Sqrt(1+2*max(float64(epsilon), 0)))
			}
			velocities = anisotropic
		}
		f.addRow(top, velocities)
	}
}

// addRow records the velocities of the row of cells that goes down from the cell top.
func (f *Finder) addRow(top grid.Index, velocities []float32) {
	first := f.nodes.blockOf(top)
	blocks := f.fastest.Data[f.fastest.Offset(first):]
	for b, z := 0, 0; z < len(velocities); b++ {
		end := min((first[grid.Z]+b+1)*f.nodes[grid.Z]-top[grid.Z], len(velocities))
		fastest := blocks[b]
		for ; z < end; z++ {
			if velocities[z] > fastest {
				fastest = velocities[z]
			}
		}
		blocks[b] = fastest
	}
}

// leastSlowness returns, at each node, the least slowness of the blocks around it, in s/m. Where no
// velocities were added, as in the absorbing layers, those of the nearest blocks continue.
func (f *Finder) leastSlowness() grid.Block {
	var known grid.Box
	for i := range f.fastest.Box.All() {
		if f.fastest.At(i) > 0 {
			known = known.Union(single(i))
		}
	}
	slowness := grid.NewBlock(corners(f.nodes.touched(f.system.Domain), f.system.Grid.Dims))
	for node := range slowness.Box.All() {
		var around grid.Box
		for a := range node {
			lowest, highest := known.Min[a], known.Max[a]-1
			around.Min[a] = min(max(node[a]-1, lowest), highest)
			around.Max[a] = min(max(node[a], lowest), highest) + 1
		}
		var fastest float32
		for block := range around.All() {
			fastest = max(fastest, f.fastest.At(block))
		}
		slowness.Data[slowness.Offset(node)] = 1 / fastest
	}
	return slowness
}

// mergeFastest combines two ranks' velocities by keeping the higher. An empty slice stands for a rank
// that has withdrawn, and makes the result empty too.
func mergeFastest(a, b []float32) []float32 {
	if len(a) == 0 || len(b) == 0 {
		return nil
	}
	for i, v := range b {
		a[i] = max(a[i], v)
	}
	return a
}
