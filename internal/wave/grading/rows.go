package grading

import (
	"math"

	"rtm.example/rtm/internal/wave/mesh"
)

// This file chooses the heights of the rows, and bounds the medium in each.

// A Range returns the least and the greatest value of a parameter between two depths, in metres below the model's
// first sample.
type Range func(top, bottom float64) (least, greatest float64)

// A Profile bounds the model under a shot's window. The ranges of absent parameters are zero.
type Profile struct {
	VP, Density, Epsilon Range
	// No wave is slower than SlowestShare times vp, nor than Slowest, in m/s.
	SlowestShare, Slowest float64
	// DeepestStation is a depth in metres above which the shot's stations lie, or 0 if they need no special care. The
	// image is muted for some rows around the receivers, so thicker rows there would hide a reflector that the grid
	// shows. The cells therefore keep the size of those at the top down to this depth.
	DeepestStation float64
}

// slowestBelow returns the lowest speed at or below a depth. Following that, and not the speed at the depth itself,
// keeps a slow layer under fast rock safe, and lets cells only grow with depth.
func (p Profile) slowestBelow(depth float64) float64 {
	if depth < p.DeepestStation {
		depth = 0
	}
	least, _ := p.VP(depth, math.MaxFloat32)
	return max(least*p.SlowestShare, p.Slowest)
}

const (
	// fastestGrowth is the most by which a row may be thicker than the one above.
	fastestGrowth = 1.07
	// smoothedRows is the length of the window over which the heights are smoothed. It lies above each row, so the rows
	// stay fine for some way below a slow layer, where its waves still reach.
	smoothedRows = 10
)

// rowSpeeds returns the speed that the rows follow, every so many metres down to the bottom. It is the slowest at or
// below each depth, but is lower where the velocity may jump, as at the top of salt. The wavefield has a kink there,
// which rows that only just hold the wavelength turn into ripples in the filtered image.
func (p Profile) rowSpeeds(every, bottom float64) []float64 {
	const strongContrast, refinement = 1.5, 1.4
	speeds := make([]float64, int(bottom/every)+2)
	limit := math.Inf(1)
	for k := len(speeds) - 1; k >= 0; k-- {
		depth := float64(k) * every
		if least, greatest := p.VP(depth-every, depth+every); greatest > strongContrast*least {
			limit = min(limit, least*p.SlowestShare/refinement)
		}
		speeds[k] = max(limit, p.Slowest)
	}
	return speeds
}

// heights returns those of the rows from the top of the model to just below its bottom. Each is at most perSpeed
// seconds times the slowest speed below it, and the first is top.
func (p Profile) heights(top, perSpeed, bottom float64) []float64 {
	var window [smoothedRows]float64
	var total float64
	for i := range window {
		window[i] = square(math.Sin(math.Pi * float64(i+1) / (smoothedRows + 1)))
		total += window[i]
	}
	speeds := p.rowSpeeds(top, bottom)
	allowed, heights := []float64{top}, []float64{top}
	for depth := top; depth < bottom+top; depth += heights[len(heights)-1] {
		before := allowed[len(allowed)-1]
		height := min(perSpeed*min(p.slowestBelow(depth), speeds[min(int(depth/top), len(speeds)-1)]), fastestGrowth*before)
		if height < sameSpacing*top {
			height = top
		}
		allowed = append(allowed, height)

		growth := 0.0
		for i, weight := range window {
			growth += weight / total * (allowed[max(len(allowed)-1-i, 0)] - top)
		}
		heights = append(heights, top+growth)
	}
	return heights
}

// limits returns those of the rows of a depth axis that has that many.
//
// Beside an interface the band-limited medium rings, by up to a tenth of the jump in the compliance and the density.
// The limits leave room for that, within what package earth allows.
func (p Profile) limits(depths *mesh.Depths, rows int) []mesh.Limits {
	const ringingRows, ringing = 4, 0.1
	const velocityOvershoot, densityOvershoot = 1.12, 1.5
	limits := make([]mesh.Limits, rows)
	for row := range limits {
		within := func(r Range, reach int) (least, greatest float64) {
			return r(depths.Depth(row-reach), depths.Depth(row+reach))
		}
		l := &limits[row]
		_, l.Epsilon = within(p.Epsilon, 1)

		densityRatio := 1.0
		if lightest, densest := within(p.Density, ringingRows); lightest > 0 {
			least, greatest := within(p.Density, 1)
			l.LeastDensity = max(least-ringing*(densest-lightest), least/densityOvershoot)
			l.GreatestDensity = greatest + ringing*(densest-lightest)
			densityRatio = densest / lightest
		}

		slowestNearby, fastestNearby := within(p.VP, ringingRows)
		_, fastest := within(p.VP, 1)
		compliance := 1/square(fastest) - ringing*(1/square(slowestNearby)-1/square(fastestNearby))
		// The compliance and the density ring apart, so a jump in the density alone also raises the velocity.
		compliance /= 1 + ringing*(densityRatio-1)
		l.VP = 1 / math.Sqrt(max(compliance, 1/square(velocityOvershoot*fastestNearby)))
	}
	return limits
}
