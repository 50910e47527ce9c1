package plan

import (
	"fmt"
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/image/gathers"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/internal/sys/host"
	"rtm.example/rtm/rtm/config"
	"rtm.example/rtm/rtm/result"
)

// fewerGathersAdvice ends the refusals of gathers that are too large.
const fewerGathersAdvice = "use a larger gathers.every, a narrower gathers.x, " +
	"or fewer gathers.bins or gathers.azimuths"

// GatherSet returns the common-image gathers that a configuration asks for, or nil if it asks for
// none. Their positions are samples of the grid on which the image is written.
func GatherSet(c config.Config, image grid.Grid) (*gathers.Set, error) {
	g := c.GathersWanted()
	if g == nil {
		return nil, nil
	}
	first, last, step := g.Bins[0], g.Bins[1], g.Bins[2]
	bins := math.Round((last-first)/step) + 1
	traces := bins * float64(g.Azimuths)
	switch {
	case traces > gathers.MaxTraces:
		return nil, fmt.Errorf("gathers.bins = %v and gathers.azimuths = %d make %.0f traces in each gather, "+
			"and at most %d fit; raise the step, which is the last entry of gathers.bins, or take fewer azimuths",
			g.Bins, g.Azimuths, traces, gathers.MaxTraces)
	case image.Dims == 2 && g.Azimuths > 1:
		return nil, fmt.Errorf("gathers.azimuths = %d, but the model is 2D and has one azimuth; remove the key",
			g.Azimuths)
	case image.Dims == 2 && len(g.Y) > 0:
		return nil, fmt.Errorf("gathers.y = %v, but the model is 2D and has no y; use gathers.x", g.Y)
	}
	set := gathers.Set{
		Kind:       g.Kind,
		First:      first,
		Step:       step,
		Bins:       int(bins),
		Azimuths:   int(g.Azimuths),
		Laplacian:  c.Imaging.WithLaplacian(),
		Normalised: g.Kind == gathers.Angle && c.Imaging.IsReflectivity() && c.Imaging.Illumination,
	}
	for axis, limits := range [...][]float64{g.X, g.Y} {
		lines, err := gatherLines(image, axis, limits, int(g.Every))
		if err != nil {
			return nil, err
		}
		set.Lines[axis] = lines
	}
	if longest := max(image.Shape[grid.X], image.Shape[grid.Y]); int(g.Every) >= longest {
		return nil, fmt.Errorf("gathers.every = %d puts the second line outside the model, "+
			"whose image has %v samples; it counts samples, not metres, so lower it",
			g.Every, grid.PerAxis(image.Dims, image.Shape))
	}
	return &set, gathers.File{Set: set, Image: volume.Image{Grid: image}}.Check(g.File)
}

// gatherLines returns the samples of one axis that get gathers: one in every so many, between the
// samples nearest to the limits. The limits are gathers.x or gathers.y. They count from
// [grid.Grid.First], and are empty for the whole axis.
func gatherLines(image grid.Grid, axis int, limits []float64, every int) (gathers.Lines, error) {
	h := image.Spacing[axis]
	end := float64(image.Shape[axis] - 1)
	first, last := 0.0, end
	if len(limits) > 0 {
		start, _ := image.First(axis)
		from, to := (limits[0]-start)/h, (limits[1]-start)/h
		// A whole cell is allowed at the far end, where the image may stop short of the model.
		if from < -0.5 || to > end+1 {
			return gathers.Lines{}, fmt.Errorf("gathers.%c = [%.10g, %.10g] lies outside the model, "+
				"whose %[1]c runs from %.10[4]g to %.10g m; give positions within that",
				"xy"[axis], limits[0], limits[1], start, start+image.Extent()[axis])
		}
		first = min(max(math.Round(from), 0), end)
		last = min(max(math.Round(to), 0), end)
	}
	return gathers.Lines{First: int(first), Every: every, Count: int(last-first)/every + 1, Spacing: h}, nil
}

// checkGathers puts the size of the gathers in the summary. It refuses those that would be empty, or
// that their disk has no room for.
func (p *Plan) checkGathers(c config.Config) error {
	if err := p.checkGathersNotEmpty(c); err != nil {
		return err
	}
	set := p.Manifest.Gathers
	count := set.Lines[grid.X].Count * set.Lines[grid.Y].Count
	bytes := 4 * count * set.Traces() * p.OutputGrid.Shape[grid.Z]
	p.Summary.Gathers = &result.Gathers{Kind: set.Kind, Count: count, Traces: set.Traces(), Bytes: bytes}

	path := c.GathersWanted().File
	if free, _, err := host.Disk(path); err == nil && bytes > free {
		return fmt.Errorf("gathers.file, %s, would take %s for %d gathers of %d traces each, "+
			"and its disk has %s free; %s",
			path, formatBytes(bytes), count, set.Traces(), formatBytes(free), fewerGathersAdvice)
	}
	return nil
}

// checkGathersNotEmpty refuses bins that no trace falls in, and lines that are never imaged.
func (p *Plan) checkGathersNotEmpty(c config.Config) error {
	set, g := p.Manifest.Gathers, p.Scheme.Grid
	if set.Kind == gathers.Offset && set.First-set.Step/2 > p.farthestOffset() {
		return fmt.Errorf("gathers.bins = %v starts beyond every trace, since no offset exceeds %.0f m; "+
			"lower its first entry", c.Gathers.Bins, p.farthestOffset())
	}
	window, err := WindowBox(g, c.Imaging.Window)
	if err != nil {
		return err
	}
	if set.Within(g, window).Empty() {
		return fmt.Errorf("none of the gathers' lines, %.4g m apart along x, lies in imaging.window = %v; "+
			"widen it, lower gathers.every, or move the lines with gathers.x and gathers.y",
			float64(set.Lines[grid.X].Every)*p.OutputGrid.Spacing[grid.X], c.Imaging.Window)
	}
	return nil
}
