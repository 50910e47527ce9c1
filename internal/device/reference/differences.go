package reference

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// moved returns the cell that lies that many cells from i along an axis.
func moved(i grid.Index, axis, cells int) grid.Index {
	i[axis] += cells
	return i
}

// firstDifference returns D1 p, the centred first derivative along an axis, at cell i.
func firstDifference(s *kernel.Stencil, p *array, axis int, i grid.Index) float64 {
	var d float64
	for k := 1; k <= s.Radius; k++ {
		before, after := p.at(moved(i, axis, -k)), p.at(moved(i, axis, k))
		d += float64(s.First[axis][k-1]) * (after - before)
	}
	return d
}

// secondDifference returns D2 p, the centred second derivative along an axis, at cell i.
func secondDifference(s *kernel.Stencil, p *array, axis int, i grid.Index) float64 {
	var d float64
	for k := 1; k <= s.Radius; k++ {
		before, after := p.at(moved(i, axis, -k)), p.at(moved(i, axis, k))
		d += float64(s.Second[axis][k-1]) * (after - 2*p.at(i) + before)
	}
	return d
}
