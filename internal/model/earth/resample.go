package earth

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/separable"
	"rtm.example/rtm/internal/wave/mesh"
)

// A target is a grid to resample to. Its depths, unless they are nil, take the place of its spacing along z.
type target struct {
	grid.Grid
	depths *mesh.Depths
}

// A targetCell is one cell of the new grid along an axis, measured in the samples of the old one.
type targetCell struct {
	centre, width float64
	// samples is the length of the old axis.
	samples int
	// fromEdge counts the new cells between this one and the nearer end of their axis.
	fromEdge int
}

// resampling returns the filters that resample one grid to another whose axes point the same way, and
// whether the samples of the two coincide. Outside either grid the values at the edges continue.
func resampling(from grid.Grid, to target, taps func(targetCell) separable.Taps) (axes [3]separable.Axis, coincide bool) {
	// A geometry that was fitted to trace headers is not exact. So samples count as coinciding if they
	// drift apart by less than this fraction of a cell over a whole axis.
	const tolerance = 1e-3
	origin := from.Frame.Local(to.Frame.Origin)
	coincide = true
	for a, n := range from.Shape {
		// Sample i of to lies at offset + i·step, in samples of from.
		offset := origin[a] / from.Spacing[a]
		step := to.Spacing[a] / from.Spacing[a]
		if math.Abs(step-1)*float64(n-1) < tolerance {
			step = 1
		}
		aligned := n == 1 || math.Abs(offset-math.Round(offset)) < tolerance
		if aligned {
			offset = math.Round(offset)
		}
		graded := a == grid.Z && to.depths != nil
		coincide = coincide && aligned && step == 1 && !graded
		axes[a] = func(i int) separable.Taps {
			i = clampIndex(i, to.Shape[a])
			cell := targetCell{centre: offset + float64(i)*step, width: step, samples: n, fromEdge: min(i, to.Shape[a]-1-i)}
			if graded {
				cell.centre, cell.width = offset+to.depths.Depth(i)/from.Spacing[a], to.depths.Height(i)/from.Spacing[a]
			}
			return taps(cell)
		}
	}
	return axes, coincide
}

// linearAverage returns taps that interpolate linearly. For a cell wider than a sample they average
// that interpolant over the cell, so a thin layer keeps its travel time wherever it lies. No weight
// is negative.
func linearAverage(c targetCell) separable.Taps {
	centre, step, n := c.centre, c.width, c.samples
	if step <= 1 && centre == math.Round(centre) {
		return separable.Copy(clampIndex(int(centre), n))
	}
	half := 0.0
	weight := func(j int) float64 { return 1 - math.Abs(centre-float64(j)) }
	if step > 1 {
		half = step / 2
		weight = func(j int) float64 {
			return hatIntegral(centre+half-float64(j)) - hatIntegral(centre-half-float64(j))
		}
	}
	lo, hi := int(math.Floor(centre-half)), int(math.Ceil(centre+half))
	return separable.Normalised(lo, hi, weight, func(j int) int { return clampIndex(j, n) })
}

// hatIntegral returns the integral from 0 to u of max(0, 1 − |t|), the kernel of linear interpolation.
func hatIntegral(u float64) float64 {
	u = min(max(u, -1), 1)
	return u - u*math.Abs(u)/2
}

// clampIndex returns the index from 0 to n−1 that is nearest to i.
func clampIndex(i, n int) int { return min(max(i, 0), n-1) }
