package earth

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/separable"
)

// resampling returns the taps from one grid to another whose axes point the same way, and whether they only copy.
// Outside either grid the edge values continue.
func resampling(from, to grid.Grid) (axes [3]separable.Axis, copies bool) {
	const drift = 1e-3 // of a cell, over the whole axis: geometry fitted to headers is not exact
	first, copies := from.Frame.Local(to.Frame.Origin), true
	for a, n := range from.Shape {
		offset, step := first[a]/from.Spacing[a], to.Spacing[a]/from.Spacing[a]
		if math.Abs(step-1)*float64(n-1) < drift {
			step = 1
		}
		whole := n == 1 || math.Abs(offset-math.Round(offset)) < drift
		if whole {
			offset = math.Round(offset)
		}
		copies = copies && whole && step == 1
		axes[a] = func(i int) separable.Taps { return taps(offset+float64(clamp(i, to.Shape[a]))*step, step, n) }
	}
	return axes, copies
}

// taps samples an axis of n samples at centre, for a cell that is step samples wide. It interpolates linearly and,
// when coarsening, averages that interpolant over the coarse cell, so a thin layer keeps its delay wherever it lies.
// No weight is negative.
func taps(centre, step float64, n int) separable.Taps {
	if step <= 1 && centre == math.Round(centre) {
		return separable.Copy(clamp(int(centre), n))
	}
	half := 0.0
	weight := func(j int) float64 { return 1 - math.Abs(centre-float64(j)) }
	if step > 1 {
		half = step / 2
		weight = func(j int) float64 { return hatArea(centre+half-float64(j)) - hatArea(centre-half-float64(j)) }
	}
	return separable.Normalised(int(math.Floor(centre-half)), int(math.Ceil(centre+half)), weight, func(j int) int { return clamp(j, n) })
}

// hatArea returns the integral of max(0, 1 − |t|) from 0 to u.
func hatArea(u float64) float64 {
	u = min(max(u, -1), 1)
	return u - u*math.Abs(u)/2
}

func clamp(i, n int) int { return min(max(i, 0), n-1) }
