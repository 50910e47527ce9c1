package signal

import "math"

// EdgeWeights returns a weight for each receiver of a spread, given their horizontal positions. It rises from 0
// at the sides of the smallest rectangle around them to 1 at the distance width inside. A spread narrower than
// two widths, such as a line or a few streamers, is tapered only toward its ends, over at most half its length.
func EdgeWeights(at [][2]float64, width float64) []float64 {
	weights := make([]float64, len(at))
	for i := range weights {
		weights[i] = 1
	}
	if width == 0 {
		return weights
	}
	r := smallestRectangle(at)
	for a := range 2 {
		if size := r.size(a); size > 2*width || size >= r.size(1-a) {
			for i, p := range at {
				x := r.turned(p)[a]
				weights[i] *= Ramp(min(x-r.lo[a], r.hi[a]-x), 0, min(width, size/2))
			}
		}
	}
	return weights
}

// A rectangle has sides along axes that are turned by an angle.
type rectangle struct {
	angle, sin, cos float64
	lo, hi          [2]float64
}

func (r *rectangle) size(axis int) float64 { return r.hi[axis] - r.lo[axis] }

func (r *rectangle) turned(p [2]float64) [2]float64 {
	return [2]float64{p[0]*r.cos + p[1]*r.sin, p[1]*r.cos - p[0]*r.sin}
}

func around(points [][2]float64, angle float64) rectangle {
	r := rectangle{angle: angle, lo: [2]float64{math.Inf(1), math.Inf(1)}, hi: [2]float64{math.Inf(-1), math.Inf(-1)}}
	r.sin, r.cos = math.Sincos(angle)
	for _, p := range points {
		for a, x := range r.turned(p) {
			r.lo[a], r.hi[a] = min(r.lo[a], x), max(r.hi[a], x)
		}
	}
	return r
}

// smallestRectangle searches a quarter turn, then ever closer around the best angle, down to 0.02°.
func smallestRectangle(points [][2]float64) rectangle {
	const tries = 4 // on each side
	best := around(points, 0)
	for step := math.Pi / 4 / tries; step > 1e-4; step /= tries {
		centre := best.angle
		for k := -tries; k <= tries; k++ {
			if r := around(points, centre+float64(k)*step); r.size(0)*r.size(1) < best.size(0)*best.size(1) {
				best = r
			}
		}
	}
	return best
}
