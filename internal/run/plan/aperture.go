package plan

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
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

// apertureCells returns the cells of the propagation grid that lie within a shot's aperture.
func (p *Plan) apertureCells(s survey.Shot) grid.Box {
	g := p.Scheme.Grid
	cells := g.Box()
	for _, a := range grid.Axes(g.Dims)[:g.Dims-1] {
		low, high := p.span(s, a)
		end := float64(g.Shape[a] - 1)
		first := min(max(math.Floor(low/g.Spacing[a]), 0), end)
		last := min(math.Ceil(high/g.Spacing[a]), end)
		cells = cells.Slab(a, int(first), int(last)+1)
	}
	return cells
}

// apertureTaperCells returns the width along x and y over which a shot's image fades out at the
// edge of its aperture.
func (p *Plan) apertureTaperCells() (widths [2]float64) {
	const narrowest, widest = 4, 24
	for a := range widths {
		widths[a] = autoFade
		if !p.Aperture.Auto {
			widths[a] = min(max(p.Aperture.Metres/p.Scheme.Grid.Spacing[a]/2, narrowest), widest)
		}
	}
	return widths
}
