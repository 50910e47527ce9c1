package devicetest

import (
	"math/rand/v2"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
)

// lines adds a table that picks the first row of b and about half of the others.
func (tr *trial) lines(r *rand.Rand, b grid.Box) {
	lo, hi := min(b.Min[grid.X], b.Min[grid.Y]), max(b.Max[grid.X], b.Max[grid.Y])
	var table []int
	for a := range 2 {
		picked := 0
		for i := lo; i < hi; i++ {
			if table = append(table, -1); i == b.Min[a] || i > b.Min[a] && i < b.Max[a] && r.IntN(2) == 0 {
				table[len(table)-1], picked = picked, picked+1
			}
		}
	}
	tr.field(device.Dense(grid.Box{Min: grid.Index{0, 0, lo}, Max: grid.Index{2, 1, hi}}), integers(table...))
	for _, a := range grid.Axes(tr.op.Stencil.Dims) {
		tr.allow(a, b)
	}
	for a := range 3 { // the picked rows count from 0
		tr.layouts[a].Base += b.Min[grid.X]*tr.layouts[a].SX + b.Min[grid.Y]*tr.layouts[a].SY
	}
}
