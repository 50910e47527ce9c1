package reference

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

func moved(i grid.Index, axis, by int) grid.Index {
	i[axis] += by
	return i
}

func firstDifference(s *kernel.Stencil, p *array, axis int, i grid.Index) (d float64) {
	for k := 1; k <= s.Radius; k++ {
		d += float64(s.First[axis][k-1]) * (p.at(moved(i, axis, k)) - p.at(moved(i, axis, -k)))
	}
	return d
}

func secondDifference(s *kernel.Stencil, p *array, axis int, i grid.Index) (d float64) {
	for k := 1; k <= s.Radius; k++ {
		d += float64(s.Second[axis][k-1]) * (p.at(moved(i, axis, k)) - 2*p.at(i) + p.at(moved(i, axis, -k)))
	}
	return d
}

func update(s *kernel.Stencil, next, now, gain *array, i grid.Index) {
	var laplacian float64
	for _, axis := range grid.Axes(s.Dims) {
		laplacian += secondDifference(s, now, axis, i)
	}
	next.set(i, 2*now.at(i)-next.at(i)+gain.at(i)*laplacian)
}

// damp advances a layer's memory by one input.
func damp(memory, profile *array, axis int, i grid.Index, input float64) {
	a, b := profile.at(grid.Index{0, 0, i[axis]}), profile.at(grid.Index{1, 0, i[axis]})
	memory.set(i, b*memory.at(i)+a*input)
}

func absorb(s *kernel.Stencil, f *[kernel.Fields]array, axis int, i grid.Index) {
	next, now, gain, psi, zeta, profile := &f[0], &f[1], &f[2], &f[3], &f[4], &f[5]
	dpsi := firstDifference(s, psi, axis, i)
	damp(zeta, profile, axis, i, secondDifference(s, now, axis, i)+dpsi)
	next.add(i, gain.at(i)*(dpsi+zeta.at(i)))
}

func inject(f *[kernel.Fields]array, i grid.Index) {
	next, gain, amplitudes, rows, strips, entries, depths := &f[0], &f[1], &f[2], &f[3], &f[4], &f[5], &f[6]
	row := i[grid.X]*rows.SX + i[grid.Y]*rows.SY
	for strip := rows.integer(row); strip < rows.integer(row+1); strip++ {
		at := strip * kernel.StripWords
		k := i[grid.Z] - strips.integer(at)
		if k < 0 || k >= kernel.Taps {
			continue
		}
		var sum float64
		for e := strips.integer(at + 1); e < strips.integer(at+kernel.StripWords+1); e++ {
			offset := entries.integer(2 * e)
			sum += amplitudes.entry(offset/(2*kernel.Taps)) * entries.entry(2*e+1) * depths.entry(offset+k)
		}
		next.add(i, gain.at(i)*sum)
	}
}

func sample(values, now, probes *array, probe int) {
	at := probe * kernel.ProbeWords
	var b grid.Box
	for a := range b.Min {
		b.Min[a] = probes.integer(at + a)
		b.Max[a] = b.Min[a] + probes.integer(at+3+a)
	}
	var sum float64
	for i := range b.All() {
		v := now.at(i)
		for a := range i {
			v *= probes.entry(at + 6 + a*kernel.Taps + i[a] - b.Min[a])
		}
		sum += v
	}
	values.set(grid.Index{0, 0, probe}, sum)
}
