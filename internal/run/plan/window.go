package plan

import (
	"fmt"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/dsp/separable"
)

// WindowBox returns the cells of g within imaging.window, or all of them if that is empty. The
// window's positions count from [grid.Grid.First].
func WindowBox(g grid.Grid, window [][2]float64) (grid.Box, error) {
	const tolerance = 1e-3 // A limit within this fraction of a cell from a sample includes it.
	box := g.Box()
	if len(window) == 0 {
		return box, nil
	}
	if len(window) != g.Dims {
		return box, fmt.Errorf("imaging.window = %v has %d ranges, but the model is %dD; give one for each axis",
			window, len(window), g.Dims)
	}
	for i, a := range grid.Axes(g.Dims) {
		start, _ := g.First(a)
		first := max(math.Ceil((window[i][0]-start)/g.Spacing[a]-tolerance), 0)
		last := min(math.Floor((window[i][1]-start)/g.Spacing[a]+tolerance), float64(g.Shape[a]-1))
		if first > last {
			return box, fmt.Errorf("imaging.window = %v holds no sample of the image, "+
				"whose %c runs from %.10g to %.10g m in steps of %.4g m; move or widen it",
				window, "xyz"[a], start, start+g.Extent()[a], g.Spacing[a])
		}
		box = box.Slab(a, int(first), int(last)+1)
	}
	return box, nil
}

// restrictToWindow narrows the imaged cells to imaging.window, and drops the shots that cannot
// contribute to it.
func (p *Plan) restrictToWindow(window [][2]float64) error {
	const margin = 8 // The filters of the stack read this many cells beyond the window.
	if len(window) == 0 {
		return nil
	}
	g := p.Scheme.Grid
	box, err := WindowBox(g, window)
	if err != nil {
		return err
	}
	if _, err := WindowBox(p.OutputGrid, window); err != nil {
		return err
	}
	anyShot := p.Shot(0)
	halo := anyShot.Halo(p.ImagingCondition())
	for a, h := range g.Spacing {
		// The image is resampled before it is cut to the window.
		halo[a] += margin + separable.ResamplingReach(p.OutputGrid.Spacing[a]/h)
	}
	p.ImagedCells = box.Grow(halo).Intersect(g.Box())

	before := len(p.Survey.Shots)
	p.Survey.Shots = slices.DeleteFunc(p.Survey.Shots, func(s survey.Shot) bool { return !p.canIlluminate(s, box) })
	if len(p.Survey.Shots) == 0 {
		return fmt.Errorf("none of the %d shots reaches imaging.window = %v, within imaging.aperture and "+
			"the length of its traces; move the window, or raise the aperture or data.max_time", before, window)
	}
	p.Summary.Shots = len(p.Survey.Shots)
	p.Summary.ShotsOutOfReach = before - len(p.Survey.Shots)
	return nil
}

// canIlluminate reports whether a shot's aperture meets the box, and a wave at the model's fastest
// velocity would get there from the source within the record length.
func (p *Plan) canIlluminate(s survey.Shot, box grid.Box) bool {
	if p.apertureCells(s).Intersect(box).Empty() {
		return false
	}
	low, high := p.Scheme.Grid.Position(box.Min), p.Scheme.Grid.Position(box.Max)
	squaredDistance := 0.0
	for a, x := range s.Source {
		gap := max(low[a]-x, x-high[a], 0)
		squaredDistance += gap * gap
	}
	return math.Sqrt(squaredDistance) <= p.Earth.Fastest*(s.End-p.Wavelet.Start())
}
