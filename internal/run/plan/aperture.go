package plan

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/model/earth"
)

// An Aperture says how far beyond its stations each shot is propagated and imaged.
type Aperture struct {
	Auto   bool    // as far as the shot's record can reach
	Metres float64 // otherwise

	// For Auto, the model is replaced by flat layers that are nowhere slower than it, and faster with depth.
	Thickness float64     // of a layer, m
	Speeds    []float64   // of each layer, m/s
	Delays    [][]float64 // [k][j] is the delay time of a head wave along layer k, for a station at the bottom of layer j < k
}

// autoFade is the cells beyond the reach of a record over which the automatic aperture fades out.
const autoFade = 12

// newAperture takes imaging.aperture, which is nil for "auto", and the depth of a cell of the propagation grid.
func newAperture(metres *float64, model earth.Model, dz float64) Aperture {
	if metres != nil {
		return Aperture{Metres: *metres}
	}
	const layers, margin = 64, 1.02 // waves on the grid may be slightly faster than the model's
	a := Aperture{Auto: true, Thickness: model.Volume.Grid.Extent()[grid.Z] / layers}
	for k := range layers {
		a.Speeds = append(a.Speeds, margin*model.FastestDownTo(float64(k+1)*a.Thickness+dz))
		delays, p := make([]float64, k), 1/a.Speeds[k]
		for j := k - 2; j >= 0; j-- {
			slowness := 1 / a.Speeds[j+1]
			delays[j] = delays[j+1] + a.Thickness*math.Sqrt(max(slowness*slowness-p*p, 0))
		}
		a.Delays = append(a.Delays, delays)
	}
	return a
}

// longestPath returns the most horizontal distance that a wave can cover in a time, on its way between stations at two depths.
// A path whose deepest layer has the speed V takes at least its horizontal length over V, plus the delay time of each station.
func (a Aperture) longestPath(seconds, sourceDepth, receiverDepth float64) (metres float64) {
	for k, speed := range a.Speeds {
		left := seconds
		for _, depth := range [...]float64{sourceDepth, receiverDepth} {
			if j := int(max(depth, 0) / a.Thickness); j < k {
				left -= a.Delays[k][j]
			}
		}
		metres = max(metres, speed*left)
	}
	return metres
}

// span returns the first and last position along a horizontal axis that a shot covers.
func (p *Plan) span(s survey.Shot, axis int) (low, high float64) {
	a := p.Aperture
	if !a.Auto {
		return s.Low[axis] - a.Metres, s.High[axis] + a.Metres
	}
	// A wave that is scattered beyond the last receiver goes from the source to that receiver, and twice the distance beyond.
	path := a.longestPath(s.End-p.Wavelet.Start(), s.Source[grid.Z], s.High[grid.Z])
	beyond := func(edge float64) float64 {
		return max(path-math.Abs(edge-s.Source[axis]), 0)/2 + autoFade*p.Scheme.Grid.Spacing[axis]
	}
	return s.Low[axis] - beyond(s.Low[axis]), s.High[axis] + beyond(s.High[axis])
}

// Taper returns the weight of a shot's image in the row from cell i. It falls to zero toward
// the sides where the aperture cuts the model; a step there would show as a seam in the stack.
func (p *Plan) Taper(s Shot, i grid.Index) float64 {
	const narrowest, widest = 4, 24 // cells
	g, weight := p.Scheme.Grid, 1.0
	for _, a := range [...]int{grid.X, grid.Y} {
		width := min(max(p.Aperture.Metres/g.Spacing[a]/2, narrowest), widest)
		if p.Aperture.Auto {
			width = autoFade
		}
		if s.Aperture.Min[a] > 0 {
			weight *= signal.Ramp(float64(i[a]-s.Aperture.Min[a]+1), 0, width)
		}
		if s.Aperture.Max[a] < g.Shape[a] {
			weight *= signal.Ramp(float64(s.Aperture.Max[a]-i[a]), 0, width)
		}
	}
	return weight
}
