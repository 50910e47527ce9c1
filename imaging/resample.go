package imaging

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/separable"
)

// Resample interpolates s from the grid from to the grid to. The two must share their frame and
// their first sample.
//
// Each axis is interpolated with a windowed sinc whose cut-off is the Nyquist wavenumber of the
// coarser grid, so coarsening does not alias. Waves below 0.7 of that wavenumber keep their
// amplitude, and waves above 1.3 of it vanish, both to within 1%. Near the edges, where s is
// mirrored, the error is larger. An axis whose spacing does not change is copied.
func Resample(from, to grid.Grid, s Source) Source {
	var axes [3]separable.Axis
	for a, n := range from.Shape {
		axes[a] = sincAxis(n, to.Spacing[a]/from.Spacing[a])
	}
	return separable.New(axes, s).Read
}

// sincAxis interpolates an axis of n samples at every multiple of step, which is in samples.
func sincAxis(n int, step float64) separable.Axis {
	mirror := func(j int) int {
		period := max(1, 2*(n-1))
		j = max(j, -j) % period
		return min(j, period-j)
	}
	width := max(1, step)
	return func(i int) separable.Taps {
		if step == 1 || n == 1 {
			return separable.Copy(mirror(i))
		}
		centre := float64(i) * step
		lo := int(math.Floor(centre-lobes*width)) + 1
		hi := int(math.Floor(centre + lobes*width))
		weight := func(j int) float64 { return windowedSinc((float64(j) - centre) / width) }
		return separable.Normalised(lo, hi, weight, mirror)
	}
}

// lobes is the half length of the sinc, in samples of the coarser grid.
const lobes = separable.ResamplingRadius

// windowedSinc returns sinc(u) · exp(β(√(1 − (u/lobes)²) − 1)).
// The window is close to Kaiser's and needs no Bessel function.
func windowedSinc(u float64) float64 {
	const beta = 5.5
	if u == 0 {
		return 1
	}
	window := math.Exp(beta * (math.Sqrt(max(0, 1-u*u/(lobes*lobes))) - 1))
	return math.Sin(math.Pi*u) / (math.Pi * u) * window
}
