package inspect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/internal/plot/picture"
)

// A View chooses what of a file is drawn. The zero value is its middle.
type View struct {
	Record *int      // the field record of a gather
	At     []float64 // where the slices of a 3D volume cross, on the plot's own scales
}

// Figure draws a gather with its map and spectrum, or slices of a volume.
func (s *Summary) Figure(ctx context.Context, o Options, v View) (f picture.Figure, err error) {
	f = picture.Figure{Title: s.File, Notes: s.Warnings}
	gather := s.Headers != nil && s.Grid == nil
	switch {
	case v.At != nil && (gather || len(s.Shape) != 3 || len(v.At) != 3):
		err = fmt.Errorf("-at takes X,Y,Z in a 3D volume, and %s is not one or %v is not that; correct or remove it", s.File, v.At)
	case gather:
		f.Rows, err = s.gatherRows(ctx, o, v.Record)
	case v.Record != nil:
		err = fmt.Errorf("%s holds a volume, and no shots; remove -shot", s.File)
	default:
		f.Rows, err = s.volumeRows(o, v.At)
	}
	return f, err
}

func (s *Summary) volumeRows(o Options, at []float64) ([]picture.Row, error) {
	g, read, closer, err := s.openVolume(o)
	if err != nil {
		return nil, err
	}
	defer closer.Close()
	cell := grid.Index{g.Shape[grid.X] / 2, g.Shape[grid.Y] / 2, g.Shape[grid.Z] / 2}
	for a, v := range at {
		r := picture.GridRuler(g, a)
		i := math.Round((v - r.First) / g.Spacing[a])
		if !(i >= 0 && i < float64(g.Shape[a])) {
			return nil, fmt.Errorf("-at %g is outside %s, which runs from %.0f to %.0f on that axis", v, s.File, r.First, r.First+g.Extent()[a])
		}
		cell[a] = int(i)
	}
	plots, err := picture.Planes(g, cell, read)
	for i := range plots {
		p := &plots[i]
		if s.Kind == Velocity || s.Min >= 0 {
			p.Raster.Label, p.Raster.Low, p.Raster.High = "Value as stored", float64(s.Min), float64(s.Max)
		}
		if s.Grid == nil {
			cells := strings.NewReplacer("(m)", "(samples)", " m", "")
			p.Heading, p.Across.Label, p.Down.Label = cells.Replace(p.Heading), cells.Replace(p.Across.Label), cells.Replace(p.Down.Label)
		}
	}
	if s.Grid == nil { // it has no true shape
		return []picture.Row{{Plots: plots, Height: 560}}, err
	}
	return []picture.Row{{Plots: plots}}, err
}

// openVolume opens the file on its grid or, if it has none, on one of unit cells.
func (s *Summary) openVolume(o Options) (g grid.Grid, read func(grid.Block) error, closer io.Closer, err error) {
	if s.Grid != nil {
		v, err := volume.Open(s.described)
		if err != nil {
			return g, nil, nil, err
		}
		return *s.Grid, v.Read, v, nil
	}
	if dims := len(s.Shape); dims != 2 && dims != 3 {
		return g, nil, nil, errors.New("-plot draws arrays of two or three axes; give a raw file its -shape")
	}
	a, err := openArray(s.File, o.Model.Shape)
	g = grid.Grid{Dims: len(s.Shape), Shape: grid.FromAxes(slices.Clone(s.Shape)), Spacing: grid.Point{1, 1, 1}, Frame: grid.Aligned(grid.Point{})}
	return g, func(b grid.Block) error {
		return a.Read(b.Data, grid.PerAxis(g.Dims, b.Box.Min), grid.PerAxis(g.Dims, b.Box.Size()))
	}, a, err
}
