package plan

import (
	"fmt"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/device/kernel"
)

// WindowBox returns the cells of g within imaging.window, whose positions are those of [grid.Grid.First].
func WindowBox(g grid.Grid, window [][2]float64) (grid.Box, error) {
	box := g.Box()
	if len(window) == 0 {
		return box, nil
	}
	if len(window) != g.Dims {
		return box, fmt.Errorf("imaging.window = %v has %d ranges, but the model is %dD; give one for each axis", window, len(window), g.Dims)
	}
	for i, a := range grid.Axes(g.Dims) {
		const rounding = 1e-3 // of a cell
		first, _ := g.First(a)
		lo := max(math.Ceil((window[i][0]-first)/g.Spacing[a]-rounding), 0)
		hi := min(math.Floor((window[i][1]-first)/g.Spacing[a]+rounding), float64(g.Shape[a]-1))
		if lo > hi {
			return box, fmt.Errorf("imaging.window = %v holds no sample of the image, whose %c runs from %.10g to %.10g m in steps of %.4g m; move or widen it",
				window, "xyz"[a], first, first+g.Extent()[a], g.Spacing[a])
		}
		box = box.Slab(a, int(lo), int(hi)+1)
	}
	return box, nil
}

// aim narrows the cells that are imaged, and leaves out the shots that cannot add to the window.
func (p *Plan) aim(window [][2]float64) error {
	const margin = 8 // cells that the image's filters read beyond the window
	g := p.Scheme.Grid
	if len(window) == 0 {
		return nil
	}
	box, err := WindowBox(g, window)
	if err != nil {
		return err
	}
	anyShot := p.Shot(0)
	p.ImagedCells = box.Grow(grid.Index{margin, margin, margin}).Grow(anyShot.Halo(p.ImagingCondition())).Intersect(g.Box())
	p.ImagedCells.Min[grid.Z] -= p.ImagedCells.Min[grid.Z] % kernel.Block // frames are packed in whole blocks
	all := len(p.Survey.Shots)
	p.Survey.Shots = slices.DeleteFunc(p.Survey.Shots, func(s survey.Shot) bool { return !p.reaches(s, box) })
	p.Summary.Shots, p.Summary.ShotsOutOfReach = len(p.Survey.Shots), all-len(p.Survey.Shots)
	if len(p.Survey.Shots) == 0 {
		return fmt.Errorf("none of the %d shots reaches imaging.window = %v, within imaging.aperture and the length of its traces; move the window, or raise the aperture or data.max_time", all, window)
	}
	return nil
}

// reaches reports whether a shot's aperture meets the box, and its source's fastest wave gets there in time.
func (p *Plan) reaches(s survey.Shot, box grid.Box) bool {
	g, squared := p.Scheme.Grid, 0.0
	lo, hi := g.Position(box.Min), g.Position(box.Max)
	for a, x := range s.Source {
		gap := max(lo[a]-x, x-hi[a], 0)
		squared += gap * gap
	}
	return !p.apertureCells(s).Intersect(box).Empty() && math.Sqrt(squared) <= p.Earth.Fastest*(s.End-p.Wavelet.Start())
}
