package volume

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/unit"
	"rtm.example/rtm/io/npy"
	"rtm.example/rtm/io/raw"
	"rtm.example/rtm/io/segy"
)

// A Volume is a source that is open for reading. It is safe for concurrent use.
type Volume struct {
	description Description
	// readStored fills a block with the values in the file, which are not yet extended upward.
	readStored func(grid.Block) error
	// file is nil for a constant.
	file io.Closer
}

// An array is an open file in one of the formats that have no trace headers.
type array interface {
	Shape() []int
	Read(dst []float32, first, size []int) error
	Close() error
}

// Open opens a described source. It reads only the file headers, and fails if they no longer agree
// with the description.
func Open(d Description) (*Volume, error) {
	v := &Volume{description: d}
	var err error
	switch FormatOf(d.Source.Path) {
	case FormatConstant:
		v.readStored = v.fillConstant
	case FormatSU, FormatSEGY:
		err = v.openTraces()
	default:
		err = v.openArray()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.Source.Key, err)
	}
	for axis, backward := range d.Storage.Backward {
		if backward {
			v.readStored = reverseAxis(v.readStored, axis, d.storedShape()[axis])
		}
	}
	if d.Conversion.Quantity != unit.Unknown {
		v.readStored = convertFrom(d.Conversion, v.readStored)
	}
	return v, nil
}

// convertFrom wraps a reader of values in a unit, so that it gives them in the base unit.
func convertFrom(u unit.Unit, read func(grid.Block) error) func(grid.Block) error {
	return func(b grid.Block) error {
		if err := read(b); err != nil {
			return err
		}
		for i, v := range b.Data {
			b.Data[i] = float32(u.ToBase(float64(v)))
		}
		return nil
	}
}

// storedShape returns the shape of the grid together with the samples that the file holds below it.
func (d *Description) storedShape() grid.Index {
	n := d.Grid.Shape
	n[grid.Z] += d.SamplesBelow
	return n
}

func (v *Volume) openArray() error {
	d := &v.description
	path, shape := d.Source.Path, d.Storage.inFileOrder(d.storedShape())
	var f array
	var err error
	switch FormatOf(path) {
	case FormatNpy:
		f, err = npy.Open(path)
	case FormatRSF:
		f, err = openRSF(path)
	default:
		f, err = raw.Open(path, shape)
		if errors.As(err, new(*raw.SizeError)) {
			return v.errChanged()
		}
	}
	if err != nil {
		return err
	}
	if !slices.Equal(f.Shape(), shape) {
		return errors.Join(v.errChanged(), f.Close())
	}
	v.file = f
	v.readStored = func(b grid.Block) error { return d.Storage.readArray(f, b) }
	return nil
}

func (v *Volume) openTraces() error {
	d := &v.description
	f, err := d.Source.openTraces()
	if err != nil {
		return err
	}
	if f.Traces != d.Order.Traces || f.Samples != d.storedShape()[grid.Z] {
		return errors.Join(v.errChanged(), f.Close())
	}
	v.file = f
	v.readStored = func(b grid.Block) error { return d.Order.read(f, b, d.traceFactor(f)) }
	return nil
}

// traceFactor returns the function that gives the factor of each trace's samples, or nil if all are 1.
func (d *Description) traceFactor(f *segy.File) func(*segy.Header) float64 {
	switch {
	case d.Transduced:
		return func(h *segy.Header) float64 { return float64(f.WeightOf(h)) * velocityConstant(f, h) }
	case d.Weighted:
		return func(h *segy.Header) float64 { return float64(f.WeightOf(h)) }
	}
	return nil
}

func (v *Volume) errChanged() error {
	return fmt.Errorf("%s changed after it was checked; run again", v.description.Source.Path)
}

func (v *Volume) fillConstant(b grid.Block) error {
	for i := range b.Data {
		b.Data[i] = float32(v.description.Source.Constant)
	}
	return nil
}

// Read overwrites b with the values in its box, which must lie inside the grid.
func (v *Volume) Read(b grid.Block) error {
	d := &v.description
	if !b.Box.In(d.Grid.Box()) || len(b.Data) != b.Box.Cells() {
		return fmt.Errorf("%s: cannot read cells %v of %v into %d values",
			d.Source.Key, b.Box, d.Grid.Box(), len(b.Data))
	}
	if b.Box.Empty() {
		return nil
	}
	if err := v.readStored(b); err != nil {
		return fmt.Errorf("%s: %w", d.Source.Key, err)
	}
	if err := v.extendUpward(b); err != nil {
		return fmt.Errorf("%s: %w", d.Source.Key, err)
	}
	return nil
}

// extendUpward gives the cells of b that lie above the ground the first value under it.
func (v *Volume) extendUpward(b grid.Block) error {
	d := &v.description
	if d.Ground == nil {
		return nil
	}
	top, bottom := b.Box.Min[grid.Z], b.Box.Max[grid.Z]
	for i := range b.Box.Rows() {
		x, y := i[grid.X], i[grid.Y]
		ground := int(d.Ground[x*d.Grid.Shape[grid.Y]+y])
		if ground <= top {
			continue
		}
		column := b.Row(i, min(ground+1, bottom)-top)
		last := column[len(column)-1:]
		if ground >= bottom { // The value lies below the block, and needs a read of its own.
			cell := grid.Box{Min: grid.Index{x, y, ground}, Max: grid.Index{x + 1, y + 1, ground + 1}}
			if err := v.readStored(grid.Block{Box: cell, Data: last}); err != nil {
				return err
			}
		}
		for z := range column {
			column[z] = last[0]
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
