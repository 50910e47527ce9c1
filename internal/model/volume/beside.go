package volume

import (
	"fmt"
	"math"
	"slices"

	"rtm.example/rtm/grid"
)

// DescribeCompanion describes a source that accompanies the velocity model, whose grid is vp, and checks that it covers it.
// A SEG-Y, SU or RSF file has a grid of its own, and so has a .npy file with model.mixed_shapes. Other sources take vp's.
func DescribeCompanion(s Source, vp grid.Grid) (Description, error) {
	s.Shape = nil
	describe := describeOn
	if s.HasOwnAxes() {
		describe = describeOwn
	}
	d, err := describe(s, vp)
	if err != nil {
		return Description{}, err
	}
	if d.Grid.Shape != vp.Shape && !s.MixedShapes && (s.Spacing != nil || s.Origin != nil) {
		d = withOtherShape(d, vp)
	}
	if fault := misfit(d.Grid, vp); fault != "" {
		return Description{}, fmt.Errorf("%s (%s) %s: it has %s, and model.vp %s. Export it over the same ground as model.vp, with its axes the same way",
			s.Key, s.Path, fault, extent(d.Grid), extent(vp))
	}
	return d, nil
}

// withOtherShape settles the grid of a file that has another shape than vp, so that model.spacing and model.origin
// need not hold for it. Its own headers count if they agree with the keys, or span the same ground as vp.
func withOtherShape(keyed Description, vp grid.Grid) Description {
	s := keyed.Source
	s.Spacing, s.Origin, s.Azimuth = nil, nil, nil
	if own, err := Describe(s); err == nil {
		if sameGround(own.Grid, keyed.Grid, 0.01) {
			return keyed
		}
		if sameGround(own.Grid, vp, 1) {
			return own
		}
	}
	keyed.doubt("it has another shape than model.vp, but model.spacing and model.origin apply to both, so it would be read as %s. "+
		"If that is right, set model.mixed_shapes = true; if not, resample it to the grid of model.vp", extent(keyed.Grid))
	return keyed
}

// sameGround reports whether the corners of two grids lie within so many of the first one's cells of each other.
func sameGround(g, other grid.Grid, cells float64) bool {
	if g.Dims != other.Dims {
		return false
	}
	for _, corner := range [][2]grid.Point{{}, {g.Extent(), other.Extent()}} {
		at := g.Frame.Local(other.Frame.Map(corner[1]))
		for a := range at {
			if math.Abs(at[a]-corner[0][a]) > cells*g.Spacing[a] {
				return false
			}
		}
	}
	return true
}

// describeOwn describes a file with a grid of its own. Where its headers do not arrange the traces, vp's shape may.
func describeOwn(s Source, vp grid.Grid) (Description, error) {
	d, err := Describe(s)
	if err == nil {
		return d, nil
	}
	s.Shape = shapeOf(vp)
	if d, again := Describe(s); again == nil {
		return d, nil
	}
	return Description{}, err
}

// describeOn describes a source with no geometry, giving it vp's spacing and frame.
func describeOn(s Source, vp grid.Grid) (Description, error) {
	keyed := s.Spacing != nil
	if FormatOf(s.Path) != FormatNpy {
		s.Shape = shapeOf(vp)
	}
	s.Spacing = grid.PerAxis(vp.Dims, vp.Spacing)
	d, err := Describe(s)
	if err != nil {
		return Description{}, fmt.Errorf("%w (unless it is SEG-Y, SU or RSF, it takes the grid of model.vp: %v)", err, vp)
	}
	if stored, ok := reordered(d.Grid, vp); ok && s.Axes == "" && !s.MixedShapes {
		return Description{}, fmt.Errorf("%s (%s) looks transposed: it has the shape %s, and model.vp %s. "+
			"List its axes from the first to the last, as in %s = %q",
			s.Key, s.Path, formatList(shapeOf(d.Grid)), formatList(shapeOf(vp)), s.AxesKey(), stored)
	}
	if d.Grid.Shape != vp.Shape && !keyed {
		return Description{}, fmt.Errorf("%s (%s) has the shape %s and no spacing of its own, but model.vp has %v; resample it to that grid, or give it as SEG-Y or RSF",
			s.Key, s.Path, formatList(shapeOf(d.Grid)), vp)
	}
	d.Grid.Frame = vp.Frame
	return d, nil
}

// reordered returns the order of vp's axes that gives the shape of g, if that is another shape with the same lengths.
func reordered(g, vp grid.Grid) (stored Storage, ok bool) {
	if g.Dims != vp.Dims || g.Shape == vp.Shape {
		return Storage{}, false
	}
	left := grid.Axes(vp.Dims)
	for _, n := range shapeOf(g) {
		k := slices.IndexFunc(left, func(a int) bool { return vp.Shape[a] == n })
		if k < 0 {
			return Storage{}, false
		}
		stored.Axes = append(stored.Axes, left[k])
		left = slices.Delete(left, k, k+1)
	}
	return stored, true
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
