package imaging

import (
	"sync"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/separable"
)

// reach is the number of cells that the Laplacian's stencil spans on each side.
const reach = 3

// Laplacian returns −∇²s, in the units of s per square metre, to sixth order.
// It removes the low wavenumbers of backscatter and keeps a peak's sign.
//
// Beyond an edge, s continues by point reflection, s(−k) = 2s(0) − s(k).
// That keeps both value and slope, so a smooth background leaves no bright frame.
func Laplacian(g grid.Grid, s Source) Source {
	var axes [3]separable.Axis
	for a, n := range g.Shape {
		axes[a] = pointReflection(n)
	}
	var halo grid.Index
	for _, a := range grid.Axes(g.Dims) {
		halo[a] = reach
	}
	var mu sync.Mutex
	window := separable.Window{Read: separable.New(axes, s).Read}
	return func(b grid.Block) error {
		if b.Box.Empty() {
			return nil
		}
		mu.Lock()
		defer mu.Unlock()
		padded := b.Box.Grow(halo)
		nz, stride := b.Box.Size()[grid.Z], padded.Size()[grid.Z]
		for i := range b.Box.Rows() {
			planes, err := window.Planes(padded.Slab(grid.X, i[grid.X]-reach, i[grid.X]+reach+1), padded.Max[grid.X])
			if err != nil {
				return err
			}
			laplacianRow(g, b.Row(i, nz), planes, (i[grid.Y]-padded.Min[grid.Y])*stride+reach, stride)
		}
		return nil
	}
}

// laplacianRow filters the row that starts at offset top in the middle plane, whose rows are stride apart.
// Each term is a difference from the centre, so a constant gives exactly zero.
func laplacianRow(g grid.Grid, out []float32, planes [][]float32, top, stride int) {
	clear(out)
	centre := planes[reach][top:][:len(out)]
	for _, a := range grid.Axes(g.Dims) {
		for k, weight := range [reach]float64{3. / 2, -3. / 20, 1. / 90} {
			var d grid.Index
			d[a] = k + 1
			shift := d[grid.Y]*stride + d[grid.Z]
			before := planes[reach-d[grid.X]][top-shift:][:len(out)]
			after := planes[reach+d[grid.X]][top+shift:][:len(out)]
			w := float32(weight / (g.Spacing[a] * g.Spacing[a]))
			for z, c := range centre {
				out[z] += w * ((c - before[z]) + (c - after[z]))
			}
		}
	}
}

// pointReflection continues an axis of n samples along the line through its end and the mirrored sample.
func pointReflection(n int) separable.Axis {
	return func(i int) separable.Taps {
		end := min(max(i, 0), n-1)
		mirror := min(max(2*end-i, 0), n-1)
		if mirror == end {
			return separable.Copy(end)
		}
		first, slope := min(end, mirror), float32(i-end)/float32(end-mirror)
		weights := make([]float32, max(end, mirror)-first+1)
		weights[end-first], weights[mirror-first] = 1+slope, -slope
		return separable.Taps{First: first, Weights: weights}
	}
}
