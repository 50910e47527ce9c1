package signal

import (
	"math"
	"slices"
)

// EdgeWeights returns a taper for the edges of a spread: one weight for each receiver, given their
// horizontal positions. The weight rises from 0 at the sides of the smallest rectangle around the
// receivers to 1 at the distance width inside it.
//
// A spread that is narrower than two widths, such as a line or a few streamers, is tapered only
// toward its ends, and each end over at most half its length.
func EdgeWeights(positions [][2]float64, width float64) []float64 {
	weights := slices.Repeat([]float64{1}, len(positions))
	if width == 0 {
		return weights
	}
	r := smallestRectangle(positions)
	for a := range 2 {
		size := r.size(a)
		tapered := size > 2*width || size >= r.size(1-a)
		if !tapered {
			continue
		}
		for i, p := range positions {
			x := r.local(p)[a]
			weights[i] *= Ramp(min(x-r.lo[a], r.hi[a]-x), 0, min(width, size/2))
		}
	}
	return weights
}

// A rectangle spans lo to hi along two axes that are rotated by an angle, in radians.
type rectangle struct {
	angle, sin, cos float64
	lo, hi          [2]float64
}

func (r *rectangle) size(axis int) float64 { return r.hi[axis] - r.lo[axis] }

func (r *rectangle) area() float64 { return r.size(0) * r.size(1) }

// local returns the coordinates of a point along the rectangle's axes.
func (r *rectangle) local(p [2]float64) [2]float64 {
	return [2]float64{p[0]*r.cos + p[1]*r.sin, p[1]*r.cos - p[0]*r.sin}
}

// boundingRectangle returns the rectangle at that angle which just holds the points.
func boundingRectangle(points [][2]float64, angle float64) rectangle {
	inf := math.Inf(1)
	r := rectangle{angle: angle, lo: [2]float64{inf, inf}, hi: [2]float64{-inf, -inf}}
	r.sin, r.cos = math.Sincos(angle)
	for _, p := range points {
		for a, x := range r.local(p) {
			r.lo[a], r.hi[a] = min(r.lo[a], x), max(r.hi[a], x)
		}
	}
	return r
}

// smallestRectangle returns the bounding rectangle of least area. It tries angles over a quarter
// turn, and then ever closer around the best one, down to steps of about 0.01°.
func smallestRectangle(points [][2]float64) rectangle {
	const triesPerSide = 4
	best := boundingRectangle(points, 0)
	for step := math.Pi / 4 / triesPerSide; step > 1e-4; step /= triesPerSide {
		centre := best.angle
		for k := -triesPerSide; k <= triesPerSide; k++ {
			r := boundingRectangle(points, centre+float64(k)*step)
			if r.area() < best.area() {
				best = r
			}
		}
	}
	return best
}
