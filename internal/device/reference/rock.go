package reference

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/kernel"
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

func diverge(s *kernel.Stencil, f *[kernel.Fields]array, i grid.Index) {
	next, now, gain := &f[0], &f[1], &f[2]
	var sum float64
	for _, a := range grid.Axes(s.Dims) {
		sum += staggeredDifference(s, &f[3+a], a, moved(i, a, -1))
	}
	next.set(i, 2*now.at(i)-next.at(i)+gain.at(i)*sum)
}

func project(s *kernel.Stencil, f *[kernel.Fields]array, i grid.Index) {
	var sum float64
	for _, a := range grid.Axes(s.Dims) {
		sum += f[2+a].at(i) * firstDifference(s, &f[1], a, i)
	}
	f[0].set(i, sum)
}

func spread(s *kernel.Stencil, f *[kernel.Fields]array, i grid.Index) {
	next, gain, g := &f[0], &f[1], &f[2]
	var sum float64
	for _, a := range grid.Axes(s.Dims) {
		for k := 1; k <= s.Radius; k++ {
			before, after := moved(i, a, -k), moved(i, a, k)
			sum += float64(s.First[a][k-1]) * (f[3+a].at(after)*g.at(after) - f[3+a].at(before)*g.at(before))
		}
	}
	next.add(i, gain.at(i)*sum)
}
