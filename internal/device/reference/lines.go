package reference

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

func gradient(s *kernel.Stencil, f *[kernel.Fields]array, i grid.Index) {
	source, receiver, lines := &f[3], &f[4], &f[5]
	at := grid.Index{lines.integer(i[grid.X]), lines.integer(lines.SX + i[grid.Y]), i[grid.Z]}
	if at[grid.X] < 0 || at[grid.Y] < 0 {
		return
	}
	for _, a := range grid.Axes(s.Dims) {
		f[a].add(at, source.at(i)*firstDifference(s, receiver, a, i))
	}
}
