package volume

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/packed"
)

// checkKeys checks the values of model.shape, model.spacing and model.origin, where they are set.
func (s Source) checkKeys() error {
	notFinite := func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }
	switch {
	case s.Shape != nil && !isShape(s.Shape):
		return fmt.Errorf("model.shape is %s; give [nx, nz] or [nx, ny, nz], each at least 2, "+
			"for a volume that a file could hold", formatList(s.Shape))
	case slices.ContainsFunc(s.Spacing, func(h float64) bool { return h <= 0 || notFinite(h) }):
		return fmt.Errorf("model.spacing is %s; give positive lengths in metres", formatList(s.Spacing))
	case slices.ContainsFunc(s.Origin, notFinite):
		return fmt.Errorf("model.origin is %s; give a finite position in metres", formatList(s.Origin))
	}
	return nil
}

// isShape reports whether a model can have a shape. It needs two or three axes of at least two
// samples, and a size that does not overflow.
func isShape(shape []int) bool {
	_, fits := packed.Bytes(shape, 8)
	return (len(shape) == 2 || len(shape) == 3) && slices.Min(shape) >= 2 && fits
}

// shapeOf returns the shape of a grid as [nx, nz] or [nx, ny, nz].
func shapeOf(g grid.Grid) []int { return grid.PerAxis(g.Dims, g.Shape) }

// formatList formats values as they are written in run.toml.
func formatList[T any](values []T) string { return strings.ReplaceAll(fmt.Sprint(values), " ", ", ") }

// checkShape checks that the keys agree with the shape of a source, which messages call name.
func (s Source) checkShape(shape []int, name string) error {
	dims := len(shape)
	axes := map[int]string{2: "[x, z]", 3: "[x, y, z]"}[dims]
	// A 2D line that has an azimuth may start anywhere on the map, so its origin may have a y.
	originFits := len(s.Origin) == dims || s.Azimuth != nil && len(s.Origin) == 3
	switch {
	case !isShape(shape):
		return fmt.Errorf("%s has the shape %s; a model has the axes [x, z] or [x, y, z], "+
			"with at least 2 samples on each", name, formatList(shape))
	case s.Shape != nil && !slices.Equal(s.Shape, shape):
		return fmt.Errorf("%s has the shape %s, but model.shape is %s; remove or correct model.shape",
			name, formatList(shape), formatList(s.Shape))
	case s.Spacing != nil && len(s.Spacing) != dims:
		return fmt.Errorf("%s is %dD, but model.spacing is %s; give it as %s", name, dims, formatList(s.Spacing), axes)
	case s.Origin != nil && !originFits:
		return fmt.Errorf("%s is %dD, but model.origin is %s; give it as %s", name, dims, formatList(s.Origin), axes)
	}
	return nil
}

// unitGrid returns a grid of that shape with a spacing of 1 m, at the origin of the map.
func unitGrid(shape []int) grid.Grid {
	g := grid.Grid{
		Dims:    len(shape),
		Shape:   grid.Index{1, 1, 1},
		Spacing: grid.Point{1, 1, 1},
		Frame:   grid.Aligned(grid.Point{}),
	}
	for k, a := range grid.Axes(g.Dims) {
		g.Shape[a] = shape[k]
	}
	return g
}

// applyKeys overrides the geometry of g with model.spacing, model.origin and model.azimuth.
//
// Without an azimuth, a 2D line that its headers clearly rotate keeps its direction. Any other 2D
// line is laid exactly along map x if one of the other two keys is set.
func (s Source) applyKeys(g grid.Grid) grid.Grid {
	rotated := isRotatedLine(g)
	if s.Spacing != nil {
		g.Spacing = grid.FromAxes(s.Spacing)
	}
	for k, v := range s.Origin {
		g.Frame.Origin[grid.Axes(len(s.Origin))[k]] = v
	}
	switch {
	case s.Azimuth != nil:
		g.Frame = withAzimuth(g.Frame, *s.Azimuth)
	case g.Dims == 2 && !rotated && (s.Spacing != nil || s.Origin != nil):
		g.Frame = grid.Aligned(g.Frame.Origin)
	}
	return g
}

// withAzimuth rotates a frame so that its x axis points that many degrees clockwise from north. The
// y axis stays on the same side of it.
func withAzimuth(f grid.Frame, degrees float64) grid.Frame {
	handedness := math.Copysign(1, f.X[0]*f.Y[1]-f.X[1]*f.Y[0])
	east, north := math.Sincos(degrees * math.Pi / 180)
	east, north = snap(east, 1e-12), snap(north, 1e-12)
	f.X = [2]float64{east, north}
	f.Y = [2]float64{0 - handedness*north, 0 + handedness*east} // The zeros keep −0 out of the frame.
	return f
}

// gridFromKeys returns the grid of a source that has no geometry of its own, and which messages
// call name.
func (s Source) gridFromKeys(shape []int, name string) (grid.Grid, error) {
	if shape == nil {
		return grid.Grid{}, fmt.Errorf("%s has no shape of its own; "+
			"set model.shape to [nx, nz] or [nx, ny, nz], and model.spacing", name)
	}
	if err := s.checkShape(shape, name); err != nil {
		return grid.Grid{}, err
	}
	if s.Spacing == nil {
		return grid.Grid{}, fmt.Errorf("%s has no spacing of its own; set model.spacing, in metres", name)
	}
	return s.applyKeys(unitGrid(shape)), nil
}
