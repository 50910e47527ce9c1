package reference

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// staggeredDifference returns the derivative of p half a cell beyond i.
func staggeredDifference(s *kernel.Stencil, p *array, axis int, i grid.Index) (d float64) {
	for k := 1; k <= s.Radius; k++ {
		d += float64(s.Staggered[axis][k-1]) * (p.at(moved(i, axis, k)) - p.at(moved(i, axis, 1-k)))
	}
	return d
}

func flux(s *kernel.Stencil, f *[kernel.Fields]array, i grid.Index) {
	now, stiffness := &f[3], &f[4]
	for _, a := range grid.Axes(s.Dims) {
		f[a].set(i, (stiffness.at(i)+stiffness.at(moved(i, a, 1)))/2*staggeredDifference(s, now, a, i))
	}
}

// diverge is kernel.Diverge, or with the axial terms kernel.Spread.
func diverge(s *kernel.Stencil, f *[kernel.Fields]array, i grid.Index, axial bool) {
	next, now, gain, g := &f[0], &f[1], &f[2], &f[6]
	var sum float64
	for _, a := range grid.Axes(s.Dims) {
		sum += staggeredDifference(s, &f[3+a], a, moved(i, a, -1))
		for k := 1; k <= s.Radius && axial; k++ {
			before, after := moved(i, a, -k), moved(i, a, k)
			sum += float64(s.First[a][k-1]) * (f[7+a].at(after)*g.at(after) - f[7+a].at(before)*g.at(before))
		}
	}
	next.set(i, 2*now.at(i)-next.at(i)+gain.at(i)*sum)
}

func project(s *kernel.Stencil, f *[kernel.Fields]array, i grid.Index) {
	var p, m float64
	for _, a := range grid.Axes(s.Dims) {
		p += f[4+a].at(i) * firstDifference(s, &f[2], a, i)
		m += f[4+a].at(i) * firstDifference(s, &f[3], a, i)
	}
	f[0].set(i, f[7].at(i)*p+f[8].at(i)*m)
	f[1].set(i, f[8].at(i)*p+f[9].at(i)*m)
}
