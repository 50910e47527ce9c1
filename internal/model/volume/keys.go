package volume

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/packed"
	"rtm.example/rtm/io/npy"
	"rtm.example/rtm/io/raw"
)

// checkKeys checks the values of the keys that are set.
func (s Source) checkKeys() error {
	notFinite := func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }
	switch {
	case s.Shape != nil && !isShape(s.Shape):
		return fmt.Errorf("model.shape is %s; give [nx, nz] or [nx, ny, nz], each at least 2, for a volume that a file could hold", formatList(s.Shape))
	case slices.ContainsFunc(s.Spacing, func(h float64) bool { return h <= 0 || notFinite(h) }):
		return fmt.Errorf("model.spacing is %s; give positive lengths in metres", formatList(s.Spacing))
	case slices.ContainsFunc(s.Origin, notFinite):
		return fmt.Errorf("model.origin is %s; give a finite position in metres", formatList(s.Origin))
	}
	return nil
}

func isShape(shape []int) bool {
	_, fits := packed.Bytes(shape, 8)
	return (len(shape) == 2 || len(shape) == 3) && slices.Min(shape) >= 2 && fits
}

// list formats values as they are written in run.toml.
func formatList[T any](values []T) string { return strings.ReplaceAll(fmt.Sprint(values), " ", ", ") }

// checkShape checks the keys against the shape of the thing called name.
func (s Source) checkShape(shape []int, name string) error {
	axes := map[int]string{2: "[x, z]", 3: "[x, y, z]"}[len(shape)]
	switch {
	case !isShape(shape):
		return fmt.Errorf("%s has the shape %s; a model has the axes [x, z] or [x, y, z], with at least 2 samples on each", name, formatList(shape))
	case s.Shape != nil && !slices.Equal(s.Shape, shape):
		return fmt.Errorf("%s has the shape %s, but model.shape is %s; remove or correct model.shape", name, formatList(shape), formatList(s.Shape))
	case s.Spacing != nil && len(s.Spacing) != len(shape):
		return fmt.Errorf("%s is %dD, but model.spacing is %s; give it as %s", name, len(shape), formatList(s.Spacing), axes)
	case s.Origin != nil && len(s.Origin) != len(shape) && (s.Azimuth == nil || len(s.Origin) != 3):
		return fmt.Errorf("%s is %dD, but model.origin is %s; give it as %s", name, len(shape), formatList(s.Origin), axes)
	}
	return nil
}

// unplaced returns a grid of the given shape with unit spacing at the map's origin.
func unplaced(shape []int) grid.Grid {
	g := grid.Grid{Dims: len(shape), Shape: grid.Index{1, 1, 1}, Spacing: grid.Point{1, 1, 1}, Frame: grid.Aligned(grid.Point{})}
	for k, a := range grid.Axes(g.Dims) {
		g.Shape[a] = shape[k]
	}
	return g
}

// override applies model.spacing, model.origin and model.azimuth. A line that its headers turn keeps
// its direction. With only the first two keys, any other 2D grid lies exactly along map x.
func (s Source) override(g grid.Grid) grid.Grid {
	keepsDirection := turned(g)
	if s.Spacing != nil {
		g.Spacing = grid.FromAxes(s.Spacing)
	}
	for k, v := range s.Origin {
		g.Frame.Origin[grid.Axes(len(s.Origin))[k]] = v
	}
	if f := &g.Frame; s.Azimuth != nil {
		hand := math.Copysign(1, f.X[0]*f.Y[1]-f.X[1]*f.Y[0])
		east, north := math.Sincos(*s.Azimuth * math.Pi / 180)
		east, north = snap(east, 1e-12), snap(north, 1e-12)
		f.X, f.Y = [2]float64{east, north}, [2]float64{0 - hand*north, 0 + hand*east}
	} else if g.Dims == 2 && !keepsDirection && (s.Spacing != nil || s.Origin != nil) {
		*f = grid.Aligned(f.Origin)
	}
	return g
}

// bearing returns a direction on the map in degrees clockwise from north.
func bearing(axis [2]float64) float64 {
	return math.Mod(math.Atan2(axis[0], axis[1])*180/math.Pi+360, 360)
}

// keyedGrid returns the grid of a source that carries no geometry of its own.
func (s Source) keyedGrid(shape []int, name string) (grid.Grid, error) {
	if shape == nil {
		return grid.Grid{}, fmt.Errorf("%s has no shape of its own; set model.shape to [nx, nz] or [nx, ny, nz], and model.spacing", name)
	}
	if err := s.checkShape(shape, name); err != nil {
		return grid.Grid{}, err
	}
	if s.Spacing == nil {
		return grid.Grid{}, fmt.Errorf("%s has no spacing of its own; set model.spacing, in metres", name)
	}
	return s.override(unplaced(shape)), nil
}

func (d *Description) describeNpy() error {
	s := d.Source
	f, err := npy.Open(s.Path)
	if err != nil {
		return err
	}
	defer f.Close()
	shape := append([]int{}, f.Shape()...)
	if isShape(shape) { // keyedGrid explains any other
		if d.Storage, err = s.storage(len(shape)); err != nil {
			return err
		}
		shape = inGridOrder(d.Storage, shape)
	}
	d.Grid, err = s.keyedGrid(shape, s.Path)
	return err
}

func (d *Description) describeRaw() error {
	s := d.Source
	_, err := os.Stat(s.Path)
	if err != nil {
		return err
	}
	if s.Shape != nil {
		f, err := raw.Open(s.Path, s.Shape)
		if errors.As(err, new(*raw.SizeError)) {
			err = fmt.Errorf("%w. Check the file and model.shape", err)
		}
		if err != nil {
			return err
		}
		defer f.Close()
	}
	if d.Grid, err = s.keyedGrid(s.Shape, "the raw file "+s.Path); err != nil {
		return err
	}
	d.Storage, err = s.storage(d.Grid.Dims)
	return err
}
