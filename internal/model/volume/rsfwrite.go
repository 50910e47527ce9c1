package volume

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/rsf"
)

// beginRSF writes the RSF header of an image, and returns the function that writes its samples.
func (im Image) beginRSF(w io.Writer) (slabWriter, error) {
	axes, notes := rsfAxes(im.Grid), slices.Concat(im.geometryNotes(), im.Notes)
	if im.Grid.Dims == 2 {
		array, err := rsf.NewWriter(w, axes, notes...)
		return writeAsArray(array), err
	}
	file, ok := w.(io.WriterAt)
	if !ok {
		return nil, errors.New("a 3D RSF image is not written in order, so it needs a file and not a stream")
	}
	var header bytes.Buffer
	if _, err := rsf.NewWriter(&header, axes, notes...); err != nil {
		return nil, err
	}
	if _, err := file.WriteAt(header.Bytes(), 0); err != nil {
		return nil, err
	}
	return writeWithYSlowest(io.NewOffsetWriter(file, int64(header.Len())), im.Grid.Shape), nil
}

// rsfAxes returns the axes of a grid in Madagascar's order: n1 is z, n2 is x and n3 is y.
func rsfAxes(g grid.Grid) (axes []rsf.Axis) {
	origin := axisOrigins(g)
	for _, a := range []int{grid.Z, grid.X, grid.Y}[:g.Dims] {
		axes = append(axes, rsf.Axis{
			N: g.Shape[a], Origin: origin[a], Step: g.Spacing[a], Label: axisNames[a : a+1], Unit: "m",
		})
	}
	return axes
}

// writeWithYSlowest writes slabs of x planes into an array of little-endian float32 whose axes are
// y, x and z. The columns of a slab that share a y are neighbours there, so they take one write.
func writeWithYSlowest(samples io.WriterAt, shape grid.Index) slabWriter {
	var columns []byte
	return func(b grid.Block) (err error) {
		for y := range shape[grid.Y] {
			columns = columns[:0]
			for top := range b.Box.Slab(grid.Y, y, y+1).Rows() {
				columns, err = binary.Append(columns, binary.LittleEndian, b.Row(top, shape[grid.Z]))
				if err != nil {
					return err
				}
			}
			firstColumn := y*shape[grid.X] + b.Box.Min[grid.X]
			if _, err := samples.WriteAt(columns, 4*int64(firstColumn*shape[grid.Z])); err != nil {
				return err
			}
		}
		return nil
	}
}

// axisOrigins returns the first value of each axis for RSF and SU, which cannot rotate their axes.
// That is the map position of the first sample, but a rotated grid starts at x = y = 0.
func axisOrigins(g grid.Grid) grid.Point {
	f := g.Frame
	if f.X != [2]float64{1, 0} || g.Dims == 3 && f.Y != [2]float64{0, 1} {
		return grid.Point{grid.Z: f.Origin[grid.Z]}
	}
	return f.Origin
}
