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
	return resample(from, to, s, shortSinc())
}

// ResampleSharply is like [Resample], but uses a longer sinc on each axis whose spacing gets finer.
// Waves then keep their amplitude to within 1% up to 0.9 of the Nyquist wavenumber of from. A steep
// reflector needs that, if from is only just fine enough to hold it.
func ResampleSharply(from, to grid.Grid, s Source) Source {
	return resample(from, to, s, sinc{lobes: separable.RefiningRadius, beta: 4.6})
}

// resample uses the sinc refining on the axes that get finer.
func resample(from, to grid.Grid, s Source, refining sinc) Source {
	var axes [3]separable.Axis
	for a, n := range from.Shape {
		step := to.Spacing[a] / from.Spacing[a]
		axes[a] = shortSinc().axis(n, step)
		if step < 1 {
			axes[a] = refining.axis(n, step)
		}
	}
	return separable.New(axes, s).Read
}

// A sinc is the interpolator sinc(u) · exp(β(√(1 − (u/lobes)²) − 1)), where u counts samples of the
// coarser grid. The window is close to Kaiser's and needs no Bessel function.
type sinc struct{ lobes, beta float64 }

func shortSinc() sinc { return sinc{lobes: separable.ResamplingRadius, beta: 5.5} }

func (s sinc) at(u float64) float64 {
	if u == 0 {
		return 1
	}
	window := math.Exp(s.beta * (math.Sqrt(max(0, 1-u*u/(s.lobes*s.lobes))) - 1))
	return math.Sin(math.Pi*u) / (math.Pi * u) * window
}

// axis interpolates an axis of n samples at every multiple of step, which is in samples.
func (s sinc) axis(n int, step float64) separable.Axis {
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
		lo := int(math.Floor(centre-s.lobes*width)) + 1
		hi := int(math.Floor(centre + s.lobes*width))
		weight := func(j int) float64 { return s.at((float64(j) - centre) / width) }
		return separable.Normalised(lo, hi, weight, mirror)
	}
}
