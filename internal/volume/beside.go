package volume

import (
	"fmt"
	"math"

	"rtm.example/rtm/grid"
)

// DescribeBeside describes a source that accompanies the velocity model, whose grid is vp, and checks that it covers it.
// A SEG-Y, SU or RSF file has a grid of its own, and so has a .npy file if model.spacing is set. Other sources take vp's.
func DescribeBeside(s Source, vp grid.Grid) (Description, error) {
	s.Shape = nil
	describe := describeOn
	if s.Labelled() {
		describe = describeOwn
	}
	d, err := describe(s, vp)
	if err != nil {
		return Description{}, err
	}
	if fault := misfit(d.Grid, vp); fault != "" {
		return Description{}, fmt.Errorf("%s (%s) %s: it has %s, and model.vp %s. Export it over the same ground as model.vp, with its axes the same way",
			s.Key, s.Path, fault, extent(d.Grid), extent(vp))
	}
	if s.Spacing != nil && d.Grid.Shape != vp.Shape {
		d.Warnings = append(d.Warnings, fmt.Sprintf("%s (%s) has another shape than model.vp, but model.spacing applies to both, so it is read as %v. "+
			"If its spacing differs, give both as SEG-Y and remove model.spacing", s.Key, s.Path, d.Grid))
	}
	return d, nil
}

// describeOwn describes a file with a grid of its own. Where its headers do not arrange the traces, vp's shape may.
func describeOwn(s Source, vp grid.Grid) (Description, error) {
	d, err := Describe(s)
	if err == nil {
		return d, nil
	}
	s.Shape = onAxes(vp, vp.Shape)
	if d, again := Describe(s); again == nil {
		return d, nil
	}
	return Description{}, err
}

// describeOn describes a source with no geometry, giving it vp's spacing and frame.
func describeOn(s Source, vp grid.Grid) (Description, error) {
	keyed := s.Spacing != nil
	if formatOf(s.Path) != formatNpy {
		s.Shape = onAxes(vp, vp.Shape)
	}
	s.Spacing = grid.PerAxis(vp.Dims, vp.Spacing)
	d, err := Describe(s)
	if err != nil {
		return Description{}, fmt.Errorf("%w (unless it is SEG-Y, SU or RSF, it takes the grid of model.vp: %v)", err, vp)
	}
	if d.Grid.Shape != vp.Shape && !keyed {
		return Description{}, fmt.Errorf("%s (%s) has the shape %s and no spacing of its own, but model.vp has %v; resample it to that grid, or give it as SEG-Y or RSF",
			s.Key, s.Path, list(onAxes(d.Grid, d.Grid.Shape)), vp)
	}
	d.Grid.Frame = vp.Frame
	return d, nil
}

// misfit says why g cannot be resampled axis by axis over all of vp, or returns "". It allows one of g's cells of play.
func misfit(g, vp grid.Grid) string {
	if g.Dims != vp.Dims {
		return fmt.Sprintf("is %dD, and model.vp %dD", g.Dims, vp.Dims)
	}
	play := g.Spacing
	if g.Dims == 2 {
		play[grid.Y] = play[grid.X]
	}
	const rounding = 1.01
	first, fault := g.Frame.Local(vp.Frame.Origin), ""
	for _, a := range grid.Axes(g.Dims) {
		var along grid.Point
		along[a] = vp.Extent()[a]
		last := g.Frame.Local(vp.Frame.Map(along))
		for b := range last {
			if last[a] < first[a] || math.Abs(last[b]-first[b]-along[b]) > play[b]/2 {
				return "has axes that point another way"
			}
			if min(first[b], last[b]) < -rounding*play[b] || max(first[b], last[b]) > g.Extent()[b]+rounding*play[b] {
				fault = "does not cover model.vp"
			}
		}
	}
	return fault
}

// extent formats a grid with the map positions of its first and last samples.
func extent(g grid.Grid) string {
	first, last := g.Frame.Origin, g.Frame.Map(g.Extent())
	format := func(p grid.Point) string { return fmt.Sprintf("(%.1f, %.1f, %.1f)", p[grid.X], p[grid.Y], p[grid.Z]) }
	return fmt.Sprintf("%v from %s to %s", g, format(first), format(last))
}
