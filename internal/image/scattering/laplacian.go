package scattering

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/dsp/signal"
)

// Isotropic is [Image] for an isotropic medium of constant density, where it is −½∇²C. It takes centred
// differences of sixteenth order, on that many threads, and leaves zeros within [Reach] of the box's faces.
func Isotropic(g grid.Grid, c grid.Block, threads int) grid.Block {
	out := grid.NewBlock(c.Box)
	interior := c.Box.Grow(onEachAxis(g.Dims, -2*radius))
	weights := kernel.NewStencil(g.Dims, 4*radius, g.Spacing).Second
	n := c.Box.Size()
	strides := [3]int{n[grid.Y] * n[grid.Z], n[grid.Z], 1}
	signal.ForEachTrace(threads, interior.Size()[grid.X], func(_, plane int) {
		x := interior.Min[grid.X] + plane
		for top := range interior.Slab(grid.X, x, x+1).Rows() {
			row := out.Row(top, interior.Size()[grid.Z])
			clear(row) // A fresh page of memory faults twice if it is read before it is written.
			for _, a := range grid.Axes(g.Dims) {
				subtractHalfSecondDifference(row, c.Data, c.Offset(top), strides[a], &weights[a])
			}
		}
	})
	return out
}

// subtractHalfSecondDifference works along one axis, on the row of c that begins at the offset start. Each
// term is a difference from the centre, so the strong smooth part of C cancels before it is rounded.
func subtractHalfSecondDifference(row, c []float32, start, stride int, weights *[kernel.MaxRadius]float32) {
	shifted := func(k int) []float32 { return c[start+k*stride:][:len(row)] }
	centre := shifted(0)
	for k := 1; k < 2*radius; k += 2 {
		before, after, farBefore, farAfter := shifted(-k), shifted(k), shifted(-k-1), shifted(k+1)
		near, far := weights[k-1]/2, weights[k]/2
		for z, v := range centre {
			row[z] += near*((v-before[z])+(v-after[z])) + far*((v-farBefore[z])+(v-farAfter[z]))
		}
	}
}
