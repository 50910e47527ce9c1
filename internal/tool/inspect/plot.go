package inspect

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/internal/plot/picture"
)

// A View chooses which part of a file is drawn. The zero value chooses the middle.
type View struct {
	// Record is the field record number of a gather.
	Record *int
	// At is the point where the three slices of a 3D volume cross, in the units of the plot's axes.
	At []float64
}

// Figure draws a gather with its stations and spectrum, or slices of a volume.
func (s *Summary) Figure(ctx context.Context, o Options, v View) (f picture.Figure, err error) {
	f = picture.Figure{Title: s.File, Notes: s.Warnings}
	gather := s.Headers != nil && s.Grid == nil
	switch {
	case v.At != nil && (gather || len(s.Shape) != 3 || len(v.At) != 3):
		err = fmt.Errorf("-at takes X,Y,Z in a 3D volume, and %s is not one or %v is not that; "+
			"correct or remove it", s.File, v.At)
	case gather:
		f.Rows, err = s.gatherRows(ctx, o, v.Record)
	case v.Record != nil:
		err = fmt.Errorf("%s holds a volume, and no shots; remove -shot", s.File)
	default:
		f.Rows, err = s.volumeRows(o, v.At)
	}
	return f, err
}

// volumeRows draws a 2D volume, or three slices of a 3D volume through a point.
func (s *Summary) volumeRows(o Options, at []float64) ([]picture.Row, error) {
	g, v, err := s.openVolume(o)
	if err != nil {
		return nil, err
	}
	defer v.Close()
	cell, err := s.cellAt(g, at)
	if err != nil {
		return nil, err
	}
	plots, err := picture.Planes(g, cell, v.Read)
	if err != nil {
		return nil, err
	}
	if s.Kind == Velocity || s.Min >= 0 {
		for i := range plots {
			p := &plots[i]
			p.Raster.Label = "Value as stored"
			p.Raster.Low, p.Raster.High = float64(s.Min), float64(s.Max)
		}
	}
	if s.Grid != nil {
		return []picture.Row{{Plots: plots}}, nil
	}
	// Without a spacing, the axes count samples and the plots have no true aspect ratio.
	inSamples := strings.NewReplacer("(m)", "(samples)", " m", "")
	for i := range plots {
		p := &plots[i]
		p.Heading = inSamples.Replace(p.Heading)
		p.Across.Label = inSamples.Replace(p.Across.Label)
		p.Down.Label = inSamples.Replace(p.Down.Label)
	}
	return []picture.Row{{Plots: plots, Height: 560}}, nil
}

// cellAt returns the cell that is nearest to a point, or the middle cell if the point is nil.
func (s *Summary) cellAt(g grid.Grid, at []float64) (grid.Index, error) {
	cell := grid.Index{g.Shape[grid.X] / 2, g.Shape[grid.Y] / 2, g.Shape[grid.Z] / 2}
	for axis, position := range at {
		first := picture.GridRuler(g, axis).First
		i := math.Round((position - first) / g.Spacing[axis])
		if !(i >= 0 && i < float64(g.Shape[axis])) { // The negation also catches NaN.
			return cell, fmt.Errorf("-at %g is outside %s, which runs from %.0f to %.0f on that axis",
				position, s.File, first, first+g.Extent()[axis])
		}
		cell[axis] = int(i)
	}
	return cell, nil
}

// A blockReader is an open volume.
type blockReader interface {
	Read(grid.Block) error
	Close() error
}

// arrayBlocks makes a [blockReader] of an array that has two or three axes.
type arrayBlocks struct{ array }

func (a arrayBlocks) Read(b grid.Block) error {
	dims := len(a.Shape())
	return a.array.Read(b.Data, grid.PerAxis(dims, b.Box.Min), grid.PerAxis(dims, b.Box.Size()))
}

// openVolume opens the file on its own grid or, if it has none, on a grid of unit cells.
func (s *Summary) openVolume(o Options) (grid.Grid, blockReader, error) {
	if s.Grid != nil {
		v, err := volume.Open(s.description)
		return *s.Grid, v, err
	}
	dims := len(s.Shape)
	if dims != 2 && dims != 3 {
		return grid.Grid{}, nil, errors.New("-plot draws arrays of two or three axes; give a raw file its -shape")
	}
	g := grid.Grid{
		Dims: dims, Shape: grid.FromAxes(slices.Clone(s.Shape)),
		Spacing: grid.Point{1, 1, 1}, Frame: grid.Aligned(grid.Point{}),
	}
	a, err := openArray(s.File, o.Model.Shape)
	return g, arrayBlocks{a}, err
}
