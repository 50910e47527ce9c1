package volume

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/packed"
	"rtm.example/rtm/io/npy"
)

// checkKeys checks the values of the keys that are set.
func (s Source) checkKeys() error {
	notFinite := func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }
	switch {
	case s.Shape != nil && !isShape(s.Shape):
		return fmt.Errorf("model.shape is %s; give [nx, nz] or [nx, ny, nz], each at least 2, for a volume that a file could hold", list(s.Shape))
	case slices.ContainsFunc(s.Spacing, func(h float64) bool { return h <= 0 || notFinite(h) }):
		return fmt.Errorf("model.spacing is %s; give positive lengths in metres", list(s.Spacing))
	case slices.ContainsFunc(s.Origin, notFinite):
		return fmt.Errorf("model.origin is %s; give a finite position in metres", list(s.Origin))
	}
	return nil
}

func isShape(shape []int) bool {
	_, fits := packed.Bytes(shape, 8)
	return (len(shape) == 2 || len(shape) == 3) && slices.Min(shape) >= 2 && fits
}

// list formats values as they are written in run.toml.
func list[T any](values []T) string { return strings.ReplaceAll(fmt.Sprint(values), " ", ", ") }

// checkShape checks the keys against the shape of the thing called name.
func (s Source) checkShape(shape []int, name string) error {
	axes := map[int]string{2: "[x, z]", 3: "[x, y, z]"}[len(shape)]
	switch {
	case !isShape(shape):
		return fmt.Errorf("%s has the shape %s; a model has the axes [x, z] or [x, y, z], with at least 2 samples on each", name, list(shape))
	case s.Shape != nil && !slices.Equal(s.Shape, shape):
		return fmt.Errorf("%s has the shape %s, but model.shape is %s; remove or correct model.shape", name, list(shape), list(s.Shape))
	case s.Spacing != nil && len(s.Spacing) != len(shape):
		return fmt.Errorf("%s is %dD, but model.spacing is %s; give it as %s", name, len(shape), list(s.Spacing), axes)
	case s.Origin != nil && len(s.Origin) != len(shape):
		return fmt.Errorf("%s is %dD, but model.origin is %s; give it as %s", name, len(shape), list(s.Origin), axes)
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

// override applies model.spacing and model.origin. With either, a 2D grid lies along map x.
func (s Source) override(g grid.Grid) grid.Grid {
	for k, a := range grid.Axes(g.Dims) {
		if s.Spacing != nil {
			g.Spacing[a] = s.Spacing[k]
		}
		if s.Origin != nil {
			g.Frame.Origin[a] = s.Origin[k]
		}
	}
	if g.Dims == 2 && (s.Spacing != nil || s.Origin != nil) {
		g.Frame = grid.Aligned(g.Frame.Origin)
	}
	return g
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

func (s Source) npyGrid() (grid.Grid, error) {
	f, err := npy.Open(s.Path)
	if err != nil {
		return grid.Grid{}, err
	}
	defer f.Close()
	return s.keyedGrid(append([]int{}, f.Shape()...), s.Path)
}

func (s Source) rawGrid() (grid.Grid, error) {
	f, err := packed.Open(s.Path)
	if err != nil {
		return grid.Grid{}, err
	}
	defer f.Close()
	if want, _ := packed.Bytes(s.Shape, 4); s.Shape != nil && f.Size != want {
		return grid.Grid{}, fmt.Errorf("%s has %d bytes, but model.shape %s of float32 needs %d; %s",
			s.Path, f.Size, list(s.Shape), want, sizeCause(s.Shape, want, f.Size))
	}
	return s.keyedGrid(s.Shape, "the raw file "+s.Path)
}

// sizeCause guesses why a raw file has size bytes and not the want that its shape needs.
func sizeCause(shape []int, want, size int64) string {
	traces := want / 4 / int64(shape[len(shape)-1])
	switch size {
	case 0:
		return "the file is empty, so copy it again"
	case 2 * want:
		return "it probably holds float64, so save it as float32 or as .npy"
	case want + 3600 + 240*traces:
		return "it is probably SEG-Y, so give it the extension .sgy"
	case want + 240*traces:
		return "it probably has SU trace headers, so strip them"
	case want + 8, want + 8*traces:
		return "it probably has Fortran record markers, so write it with stream access"
	}
	for k, n := range shape {
		if plane := want / int64(n); size%plane == 0 {
			fitting := slices.Clone(shape)
			fitting[k] = int(size / plane)
			return fmt.Sprintf("the shape %s would fit, so check model.shape", list(fitting))
		}
	}
	if size < want {
		return "check model.shape, and that the file is not truncated"
	}
	return "check model.shape, and that the file has no header"
}
