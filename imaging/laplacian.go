package imaging

import (
	"sync"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/separable"
)

// radius is the number of cells that the Laplacian's stencil spans on each side.
const radius = separable.LaplacianRadius

// Laplacian returns −∇²s by sixth-order finite differences, in the units of s per square metre.
// This is the usual filter against the low-wavenumber backscatter noise of reverse time migration.
// The minus sign keeps the polarity of a reflector.
//
// Beyond an edge, s is continued by point reflection, s(−k) = 2s(0) − s(k). That keeps both value
// and slope, so a smooth background leaves no bright frame around the image.
func Laplacian(g grid.Grid, s Source) Source {
	var axes [3]separable.Axis
	for a, n := range g.Shape {
		axes[a] = pointReflection(n)
	}
	var halo grid.Index
	for _, a := range grid.Axes(g.Dims) {
		halo[a] = radius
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
			need := padded.Slab(grid.X, i[grid.X]-radius, i[grid.X]+radius+1)
			planes, err := window.Planes(need, padded.Max[grid.X])
			if err != nil {
				return err
			}
			start := (i[grid.Y]-padded.Min[grid.Y])*stride + radius
			laplacianRow(g, b.Row(i, nz), planes, start, stride)
		}
		return nil
	}
}

// laplacianRow sets out to −∇² of one row along z. The planes are the x planes that the stencil
// spans, and their rows are stride apart. The row begins at the offset start in the middle plane.
//
// Each term is a difference from the centre, so a constant gives exactly zero.
func laplacianRow(g grid.Grid, out []float32, planes [][]float32, start, stride int) {
	clear(out)
	centre := planes[radius][start:][:len(out)]
	for _, a := range grid.Axes(g.Dims) {
		for k, weight := range [radius]float64{3. / 2, -3. / 20, 1. / 90} {
			var d grid.Index
			d[a] = k + 1
			shift := d[grid.Y]*stride + d[grid.Z]
			before := planes[radius-d[grid.X]][start-shift:][:len(out)]
			after := planes[radius+d[grid.X]][start+shift:][:len(out)]
			w := float32(weight / (g.Spacing[a] * g.Spacing[a]))
			for z, c := range centre {
				out[z] += w * ((c - before[z]) + (c - after[z]))
			}
		}
	}
}

// pointReflection extends an axis of n samples beyond its ends. Each new sample lies on the straight
// line through the end sample and the mirror image of the new one.
func pointReflection(n int) separable.Axis {
	return func(i int) separable.Taps {
		end := min(max(i, 0), n-1)
		mirror := min(max(2*end-i, 0), n-1)
		if mirror == end {
			return separable.Copy(end)
		}
		first := min(end, mirror)
		slope := float32(i-end) / float32(end-mirror)
		weights := make([]float32, max(end, mirror)-first+1)
		weights[end-first], weights[mirror-first] = 1+slope, -slope
		return separable.Taps{First: first, Weights: weights}
	}
}
