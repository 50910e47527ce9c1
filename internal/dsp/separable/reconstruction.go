package separable

import "math"

// Reconstruction returns the taps that integrate an axis of n samples against a kernel, which lies at
// centre and reaches radius samples to each side. The kernel takes distances as fractions of that
// radius, and is scaled so that a constant keeps its value.
//
// Each sample stands for the cell around it, and the first and the last also for all that lies beyond.
// If sloped is false, the value is constant within a cell. Otherwise it is linear, with the monotonised
// central slope of van Leer (1977, J. Comput. Phys. 23). A step between two samples then stays a
// step midway between them, a gradient stays a gradient, and no new extreme arises.
func Reconstruction(centre, radius float64, kernel func(float64) float64, n int, sloped bool) Taps {
	// The midpoint rule takes at least this many points over the kernel's radius.
	const pointsPerRadius = 48
	inside := func(j int) int { return min(max(j, 0), n-1) }
	lo, hi := int(math.Round(centre-radius)), int(math.Round(centre+radius))
	first, last := inside(lo), inside(hi)
	if sloped {
		first, last = inside(first-1), inside(last+1) // A slope needs the samples on both sides.
	}

	weights, moments := make([]float64, last-first+1), make([]float64, last-first+1)
	var total float64
	for j := lo; j <= hi; j++ {
		from, to := max(float64(j)-0.5, centre-radius), min(float64(j)+0.5, centre+radius)
		points := math.Ceil((to - from) / radius * pointsPerRadius)
		for k := 0.5; k < points; k++ {
			x := from + (to-from)*k/points
			w := kernel((x-centre)/radius) * (to - from) / points
			total += w
			weights[inside(j)-first] += w
			moments[inside(j)-first] += w * (x - float64(j))
		}
	}

	t := Taps{First: first}
	for k, w := range weights {
		t.Weights = append(t.Weights, float32(w/total))
		if sloped && k > 0 && k < len(weights)-1 {
			t.Slopes = append(t.Slopes, float32(moments[k]/total))
		}
	}
	return t
}

// limitedSlopes sets each slope to the central difference of three values, but to no more than twice
// either one-sided difference, and to zero at an extreme.
func limitedSlopes(slopes, before, at, after []float32) {
	before, at, after = before[:len(slopes)], at[:len(slopes)], after[:len(slopes)]
	for i := range slopes {
		back, forward := at[i]-before[i], after[i]-at[i]
		slope := (back + forward) / 2
		switch {
		case back*forward <= 0:
			slope = 0
		case back*back > 9*forward*forward:
			slope = 2 * forward
		case forward*forward > 9*back*back:
			slope = 2 * back
		}
		slopes[i] = slope
	}
}
