package plan

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/image/gathers"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/internal/sys/host"
	"rtm.example/rtm/rtm/config"
	"rtm.example/rtm/rtm/result"
)

// planImaging adds the imaging condition, the mirror, the gathers and the stack's manifest to a plan
// that has its grids.
func (p *Plan) planImaging(c config.Config) (err error) {
	p.ConditionName = c.Imaging.Condition
	if c.Imaging.Mirror {
		p.Mirror, err = p.mirror()
		if err != nil {
			return err
		}
	}
	set, err := GatherSet(c, p.OutputGrid)
	if err != nil {
		return err
	}
	p.Manifest = p.manifest(c, set)
	if set == nil {
		return nil
	}
	return p.checkGathers(c)
}

const fewerGathers = "use a larger gathers.every, a narrower gathers.x, or fewer gathers.bins or gathers.azimuths"

// checkGathers sizes the gathers, and refuses those that would be empty or that their disk has no room for.
func (p *Plan) checkGathers(c config.Config) error {
	set, g := p.Manifest.Gathers, p.Scheme.Grid
	if set.Kind == gathers.Offset && set.First-set.Step/2 > p.farthestOffset() {
		return fmt.Errorf("gathers.bins = %v starts beyond every trace, since no offset exceeds %.0f m; lower its first entry", c.Gathers.Bins, p.farthestOffset())
	}
	window, err := WindowBox(g, c.Imaging.Window)
	if err != nil {
		return err
	}
	if set.Within(g, window).Empty() {
		return fmt.Errorf("none of the gathers' lines, %.4g m apart along x, lies in imaging.window = %v; widen it, lower gathers.every, or move the lines with gathers.x and gathers.y",
			float64(set.Lines[grid.X].Every)*p.OutputGrid.Spacing[grid.X], c.Imaging.Window)
	}
	t := &result.Gathers{Kind: set.Kind, Count: set.Lines[grid.X].Count * set.Lines[grid.Y].Count, Traces: set.Traces()}
	t.Bytes, p.Summary.Gathers = 4*t.Count*t.Traces*p.OutputGrid.Shape[grid.Z], t
	path := c.GathersWanted().File
	if free, _, err := host.Disk(path); err == nil && t.Bytes > free {
		return fmt.Errorf("gathers.file, %s, would take %s for %d gathers of %d traces each, and its disk has %s free; %s",
			path, humanize.IBytes(uint64(t.Bytes)), t.Count, t.Traces, humanize.IBytes(uint64(free)), fewerGathers)
	}
	return nil
}

// GatherSet returns the gathers that a configuration asks for on the written image, or nil.
func GatherSet(c config.Config, image grid.Grid) (_ *gathers.Set, err error) {
	g := c.GathersWanted()
	if g == nil {
		return nil, nil
	}
	bins := math.Round((g.Bins[1]-g.Bins[0])/g.Bins[2]) + 1
	switch {
	case bins*float64(g.Azimuths) > gathers.MaxTraces:
		return nil, fmt.Errorf("gathers.bins = %v makes %.0f traces in each gather, and at most %d fit; its last entry is the step, so raise that", g.Bins, bins*float64(g.Azimuths), gathers.MaxTraces)
	case image.Dims == 2 && g.Azimuths > 1:
		return nil, fmt.Errorf("gathers.azimuths = %d, but the model is 2D and has one azimuth; remove the key", g.Azimuths)
	case image.Dims == 2 && len(g.Y) > 0:
		return nil, fmt.Errorf("gathers.y = %v, but the model is 2D and has no y; use gathers.x", g.Y)
	}
	s := gathers.Set{Kind: g.Kind, First: g.Bins[0], Step: g.Bins[2], Bins: int(bins), Azimuths: int(g.Azimuths), Laplacian: c.Imaging.WithLaplacian()}
	for a, span := range [...][]float64{g.X, g.Y} {
		if s.Lines[a], err = lines(image, a, span, int(g.Every)); err != nil {
			return nil, err
		}
	}
	if longest := max(image.Shape[grid.X], image.Shape[grid.Y]); int(g.Every) >= longest {
		return nil, fmt.Errorf("gathers.every = %d puts the second line outside the model, whose image has %v samples; it counts samples, not metres, so lower it",
			g.Every, grid.PerAxis(image.Dims, image.Shape))
	}
	return &s, gathers.File{Set: s, Image: volume.Image{Grid: image}}.Check(g.File)
}

// lines returns every so-manyth sample of an axis, from the one nearest to the start of a span, whose positions are those of [grid.Grid.First].
func lines(image grid.Grid, axis int, span []float64, every int) (gathers.Lines, error) {
	h, first, last := image.Spacing[axis], 0.0, float64(image.Shape[axis]-1)
	if len(span) > 0 {
		start, _ := image.First(axis)
		from, to := (span[0]-start)/h, (span[1]-start)/h
		if from < -0.5 || to > last+1 { // the image may end a part of a cell before the model
			return gathers.Lines{}, fmt.Errorf("gathers.%c = [%.10g, %.10g] lies outside the model, whose %[1]c runs from %.10[4]g to %.10g m; give positions within that",
				"xy"[axis], span[0], span[1], start, start+image.Extent()[axis])
		}
		first, last = min(max(math.Round(from), 0), last), min(max(math.Round(to), 0), last)
	}
	return gathers.Lines{First: int(first), Every: every, Count: int(last-first)/every + 1, Spacing: h}, nil
}
