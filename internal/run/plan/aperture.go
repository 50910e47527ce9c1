package plan

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/model/earth"
)

// An Aperture is the migration aperture: how far beyond its outermost stations each shot is propagated
// and imaged, along x and along y.
//
// The automatic aperture holds every point from which a wave can return within the record length T.
// To bound that, the model is replaced by flat layers that are nowhere slower than it, and that grow
// faster with depth. A path whose deepest layer is k, of velocity V_k, takes at least the time of a
// head wave along that layer. So it covers a horizontal distance of at most
//
//	L = max over k of V_k·(T − τ_k(source) − τ_k(receiver))
//	τ_k = Σ Δz·√(1/V_j² − 1/V_k²)
//
// where the delay time τ_k sums over the layers j between the station and layer k. A wave that is
// scattered at a distance a beyond a receiver at the offset x travels x + 2a horizontally, so
//
//	a = (L − x)/2
//
// to which the width of the image's taper is added.
type Aperture struct {
	// Auto chooses the automatic aperture.
	Auto bool
	// Metres is the aperture if Auto is not set.
	Metres float64

	// Thickness is Δz, the thickness of each layer in metres.
	Thickness float64
	// Speeds holds V_k, the velocity of each layer in m/s.
	Speeds []float64
	// Delays[k][j] is τ_k in seconds, for a station at the bottom of the layer j < k.
	Delays [][]float64
}

// autoTaperCells is the width of the taper that the automatic aperture adds beyond a record's reach.
const autoTaperCells = 12

// newAperture takes imaging.aperture, which is nil for "auto", and the depth spacing of the
// propagation grid.
func newAperture(metres *float64, model earth.Model, dz float64) Aperture {
	const (
		layers = 64
		margin = 1.02 // Waves on the grid may be slightly faster than the model says.
	)
	a := Aperture{Auto: metres == nil, Thickness: model.Volume.Grid.Extent()[grid.Z] / layers}
	if metres != nil {
		a.Metres = *metres
	}
	for k := range layers {
		a.Speeds = append(a.Speeds, margin*model.FastestDownTo(float64(k+1)*a.Thickness+dz))
		rayParameter := 1 / a.Speeds[k]
		delays := make([]float64, k)
		for j := k - 2; j >= 0; j-- {
			slowness := 1 / a.Speeds[j+1]
			verticalSlowness := math.Sqrt(max(slowness*slowness-rayParameter*rayParameter, 0))
			delays[j] = delays[j+1] + a.Thickness*verticalSlowness
		}
		a.Delays = append(a.Delays, delays)
	}
	return a
}

// longestPath returns L, the greatest horizontal distance that a wave can cover in that time on its
// way between stations at two depths.
func (a Aperture) longestPath(seconds, sourceDepth, receiverDepth float64) float64 {
	return a.longestPathFrom(0, seconds, sourceDepth, receiverDepth)
}

// longestPathFrom is like longestPath, for the paths that go down at least as far as one layer.
func (a Aperture) longestPathFrom(layer int, seconds float64, depths ...float64) (metres float64) {
	for k := layer; k < len(a.Speeds); k++ {
		remaining := seconds
		for _, depth := range depths {
			if j := int(max(depth, 0) / a.Thickness); j < k {
				remaining -= a.Delays[k][j]
			}
		}
		metres = max(metres, a.Speeds[k]*remaining)
	}
	return metres
}

// reach returns the greatest horizontal distance that a wave can cover in that time, between a station and a cell that
// lie at two depths. It is 0 if the wave cannot get to the cell's depth.
func (a Aperture) reach(seconds, stationDepth, cellDepth float64) float64 {
	deepest := min(int(max(stationDepth, cellDepth, 0)/a.Thickness), len(a.Speeds)-1)
	return a.longestPathFrom(deepest, seconds, stationDepth, cellDepth)
}

// apertureLimits returns the positions, in metres, at which a shot's aperture begins and ends along a
// horizontal axis.
func (p *Plan) apertureLimits(s survey.Shot, axis int) (low, high float64) {
	a := p.Aperture
	if !a.Auto {
		return s.Low[axis] - a.Metres, s.High[axis] + a.Metres
	}
	path := a.longestPath(s.End-p.Wavelet.Start(), s.Source[grid.Z], s.High[grid.Z])
	beyond := func(station float64) float64 {
		offset := math.Abs(station - s.Source[axis])
		return max(path-offset, 0)/2 + autoTaperCells*p.Scheme.Grid.Spacing[axis]
	}
	return s.Low[axis] - beyond(s.Low[axis]), s.High[axis] + beyond(s.High[axis])
}

// apertureCells returns the cells of the propagation grid that lie within a shot's aperture.
func (p *Plan) apertureCells(s survey.Shot) grid.Box {
	g := p.Scheme.Grid
	cells := g.Box()
	horizontalAxes := grid.Axes(g.Dims)[:g.Dims-1]
	for _, a := range horizontalAxes {
		low, high := p.apertureLimits(s, a)
		end := float64(g.Shape[a] - 1)
		first := min(max(math.Floor(low/g.Spacing[a]), 0), end)
		last := min(math.Ceil(high/g.Spacing[a]), end)
		cells = cells.Slab(a, int(first), int(last)+1)
	}
	return cells
}

// apertureTaperCells returns the width along x and y over which a shot's image fades out at the edge
// of its aperture. For a given aperture that is half of it, but between 4 and 24 cells.
func (p *Plan) apertureTaperCells() (widths [2]float64) {
	const narrowest, widest = 4, 24
	if p.Aperture.Auto {
		return [2]float64{autoTaperCells, autoTaperCells}
	}
	for a := range widths {
		widths[a] = min(max(p.Aperture.Metres/p.Scheme.Grid.Spacing[a]/2, narrowest), widest)
	}
	return widths
}
