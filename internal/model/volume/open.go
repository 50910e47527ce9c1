package volume

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/npy"
	"rtm.example/rtm/io/raw"
	"rtm.example/rtm/io/su"
)

// A Volume is an open source. It is safe for concurrent use.
type Volume struct {
	described Description
	read      func(grid.Block) error
	file      io.Closer // nil for a constant
}

// An array is a file of one of the formats without trace headers.
type array interface {
	Shape() []int
	Read(dst []float32, first, size []int) error
	Close() error
}

// Open opens a described source, reading no more than its file headers.
func Open(d Description) (*Volume, error) {
	v, path := &Volume{described: d}, d.Source.Path
	var err error
	switch FormatOf(path) {
	case FormatConstant:
		v.read = v.fillConstant
	case FormatRaw:
		if err = v.adoptArray(raw.Open(path, v.stored())); errors.As(err, new(*raw.SizeError)) {
			err = v.changed()
		}
	case FormatNpy:
		err = v.adoptArray(npy.Open(path))
	case FormatRSF:
		err = v.adoptArray(openRSF(path))
	default:
		err = v.openTraces()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.Source.Key, err)
	}
	if d.Storage.Upward {
		v.read = downward(v.read, d.Grid.Shape[grid.Z]+d.SamplesBelow)
	}
	return v, nil
}

// Read fills b, whose box must lie in the grid.
func (v *Volume) Read(b grid.Block) error {
	d := &v.described
	if !b.Box.In(d.Grid.Box()) || len(b.Data) != b.Box.Cells() {
		return fmt.Errorf("%s: cannot read cells %v of %v into %d values", d.Source.Key, b.Box, d.Grid.Box(), len(b.Data))
	}
	if b.Box.Empty() {
		return nil
	}
	err := v.read(b)
	if err == nil && d.Ground != nil {
		err = v.extendUpward(b)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", d.Source.Key, err)
	}
	return nil
}

// extendUpward gives the cells above the ground the value of the first rock below them.
func (v *Volume) extendUpward(b grid.Block) error {
	top, bottom, ny := b.Box.Min[grid.Z], b.Box.Max[grid.Z], v.described.Grid.Shape[grid.Y]
	for i := range b.Box.Rows() {
		ground := int(v.described.Ground[i[grid.X]*ny+i[grid.Y]])
		if ground <= top {
			continue
		}
		air := b.Row(i, min(ground+1, bottom)-top)
		rock := air[len(air)-1:]
		if ground >= bottom {
			cell := grid.Box{Min: grid.Index{i[grid.X], i[grid.Y], ground}, Max: grid.Index{i[grid.X] + 1, i[grid.Y] + 1, ground + 1}}
			if err := v.read(grid.Block{Box: cell, Data: rock}); err != nil {
				return err
			}
		}
		for z := range air {
			air[z] = rock[0]
		}
	}
	return nil
}

// Close closes the volume's file.
func (v *Volume) Close() error {
	if v.file == nil {
		return nil
	}
	return v.file.Close()
}

func (v *Volume) fillConstant(b grid.Block) error {
	for i := range b.Data {
		b.Data[i] = float32(v.described.Source.Constant)
	}
	return nil
}

func (v *Volume) changed() error {
	return fmt.Errorf("%s changed after it was checked; run again", v.described.Source.Path)
}

// stored returns the shape of the whole array in the file.
func (v *Volume) stored() []int {
	n := v.described.Grid.Shape
	n[grid.Z] += v.described.SamplesBelow
	return v.described.Storage.inFile(n)
}

// adoptArray makes v read from a file that was just opened, if that still matches its description.
func (v *Volume) adoptArray(f array, err error) error {
	if err != nil {
		return err
	}
	if !slices.Equal(f.Shape(), v.stored()) {
		return errors.Join(v.changed(), f.Close())
	}
	v.file, v.read = f, func(b grid.Block) error { return v.described.Storage.readArray(f, b) }
	return nil
}

func (v *Volume) openTraces() error {
	d := &v.described
	f, err := su.OpenAny(d.Source.Path)
	if err != nil {
		return err
	}
	if f.Traces != d.Order.Traces || f.Samples != d.Grid.Shape[grid.Z]+d.SamplesBelow {
		return errors.Join(v.changed(), f.Close())
	}
	v.file, v.read = f, func(b grid.Block) error { return d.Order.read(f, b) }
	return nil
}

// onAxes returns the entries of i for the grid's two or three axes.
func shapeOf(g grid.Grid) []int { return grid.PerAxis(g.Dims, g.Shape) }
