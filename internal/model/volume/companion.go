package volume

import (
	"fmt"
	"math"
	"slices"

	"rtm.example/rtm/grid"
)

// DescribeCompanion describes a parameter that accompanies the velocity model, such as density, and
// checks that it covers the velocity's grid vp.
//
// A SEG-Y, SU or RSF file has a grid of its own, and so has a .npy file if model.mixed_shapes is
// set. Every other source takes the grid vp.
func DescribeCompanion(s Source, vp grid.Grid) (Description, error) {
	s.Shape = nil
	describe := describeOnVelocityGrid
	if s.HasOwnAxes() {
		describe = describeOnOwnGrid
	}
	d, err := describe(s, vp)
	if err != nil {
		return Description{}, err
	}
	if d.Grid.Shape != vp.Shape && !s.MixedShapes && (s.Spacing != nil || s.Origin != nil) {
		d = chooseKeysOrHeaders(d, vp)
	}
	if fault := coverageFault(d.Grid, vp); fault != "" {
		return Description{}, fmt.Errorf("%s (%s) %s: it has %s, and model.vp %s. "+
			"Export it over the same ground as model.vp, with its axes the same way",
			s.Key, s.Path, fault, formatExtent(d.Grid), formatExtent(vp))
	}
	return d, nil
}

// chooseKeysOrHeaders decides the grid of a file whose shape is not that of vp. The keys
// model.spacing and model.origin, which gave the description fromKeys, may be meant only for vp.
// They hold if the file's headers agree with them. The headers hold if they span the same volume as
// vp. Otherwise the grid is ambiguous.
func chooseKeysOrHeaders(fromKeys Description, vp grid.Grid) Description {
	s := fromKeys.Source
	s.Spacing, s.Origin, s.Azimuth = nil, nil, nil
	fromHeaders, err := Describe(s)
	if err == nil && sameExtent(fromHeaders.Grid, fromKeys.Grid, 0.01) {
		return fromKeys
	}
	if err == nil && sameExtent(fromHeaders.Grid, vp, 1) {
		return fromHeaders
	}
	fromKeys.addAmbiguity("it has another shape than model.vp, but model.spacing and model.origin apply to both, "+
		"so it would be read as %s. If that is right, set model.mixed_shapes = true; "+
		"if not, resample it to the grid of model.vp", formatExtent(fromKeys.Grid))
	return fromKeys
}

// sameExtent reports whether two grids have their first samples, and their last ones, at the same
// places. The tolerance is in cells of g.
func sameExtent(g, other grid.Grid, tolerance float64) bool {
	near := func(own, others grid.Point) bool {
		p := g.Frame.Local(other.Frame.Map(others))
		for a := range p {
			if math.Abs(p[a]-own[a]) > tolerance*g.Spacing[a] {
				return false
			}
		}
		return true
	}
	return g.Dims == other.Dims && near(grid.Point{}, grid.Point{}) && near(g.Extent(), other.Extent())
}

// describeOnOwnGrid describes a file that has a grid of its own. If its headers do not arrange its
// traces into one, it tries the shape of vp.
func describeOnOwnGrid(s Source, vp grid.Grid) (Description, error) {
	d, firstErr := Describe(s)
	if firstErr == nil {
		return d, nil
	}
	s.Shape = shapeOf(vp)
	d, err := Describe(s)
	if err != nil {
		return Description{}, firstErr
	}
	return d, nil
}

// describeOnVelocityGrid describes a source that has no geometry, and gives it the spacing and the
// frame of vp.
func describeOnVelocityGrid(s Source, vp grid.Grid) (Description, error) {
	spacingStated := s.Spacing != nil
	if FormatOf(s.Path) != FormatNpy {
		s.Shape = shapeOf(vp)
	}
	s.Spacing = grid.PerAxis(vp.Dims, vp.Spacing)
	d, err := Describe(s)
	if err != nil {
		return Description{}, fmt.Errorf("%w (unless it is SEG-Y, SU or RSF, it takes the grid of model.vp: %v)",
			err, vp)
	}
	shape := formatList(shapeOf(d.Grid))
	if storage, ok := transposition(d.Grid, vp); ok && s.Axes == "" && !s.MixedShapes {
		return Description{}, fmt.Errorf("%s (%s) looks transposed: it has the shape %s, and model.vp %s. "+
			"List its axes from the first to the last, as in %s = %q",
			s.Key, s.Path, shape, formatList(shapeOf(vp)), s.AxesKey(), storage)
	}
	if d.Grid.Shape != vp.Shape && !spacingStated {
		return Description{}, fmt.Errorf("%s (%s) has the shape %s and no spacing of its own, but model.vp has %v; "+
			"resample it to that grid, or give it as SEG-Y or RSF", s.Key, s.Path, shape, vp)
	}
	d.Grid.Frame = vp.Frame
	return d, nil
}

// transposition returns the order of vp's axes that gives the shape of g. It returns false unless
// the two shapes differ and have the same lengths.
func transposition(g, vp grid.Grid) (Storage, bool) {
	if g.Dims != vp.Dims || g.Shape == vp.Shape {
		return Storage{}, false
	}
	var storage Storage
	unused := grid.Axes(vp.Dims)
	for _, n := range shapeOf(g) {
		k := slices.IndexFunc(unused, func(a int) bool { return vp.Shape[a] == n })
		if k < 0 {
			return Storage{}, false
		}
		storage.Axes = append(storage.Axes, unused[k])
		unused = slices.Delete(unused, k, k+1)
	}
	return storage, true
}

// coverageFault says why g cannot be resampled, axis by axis, to all of vp. It returns "" if it can.
// The grid g may fall short by one of its cells.
func coverageFault(g, vp grid.Grid) string {
	if g.Dims != vp.Dims {
		return fmt.Sprintf("is %dD, and model.vp %dD", g.Dims, vp.Dims)
	}
	cell := g.Spacing
	if g.Dims == 2 {
		cell[grid.Y] = cell[grid.X]
	}
	const rounding = 1.01
	fault := ""
	// Each edge of vp runs from first to last, in the coordinates of g.
	first := g.Frame.Local(vp.Frame.Origin)
	for _, a := range grid.Axes(g.Dims) {
		var edge grid.Point
		edge[a] = vp.Extent()[a]
		last := g.Frame.Local(vp.Frame.Map(edge))
		for b := range last {
			if last[a] < first[a] || math.Abs(last[b]-first[b]-edge[b]) > cell[b]/2 {
				return "has axes that point another way"
			}
			tolerance := rounding * cell[b]
			if min(first[b], last[b]) < -tolerance || max(first[b], last[b]) > g.Extent()[b]+tolerance {
				fault = "does not cover model.vp"
			}
		}
	}
	return fault
}

// formatExtent formats a grid with the map positions of its first and last samples.
func formatExtent(g grid.Grid) string {
	format := func(p grid.Point) string {
		return fmt.Sprintf("(%.1f, %.1f, %.1f)", p[grid.X], p[grid.Y], p[grid.Z])
	}
	return fmt.Sprintf("%v from %s to %s", g, format(g.Frame.Origin), format(g.Frame.Map(g.Extent())))
}
