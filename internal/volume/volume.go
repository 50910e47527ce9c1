// Package volume reads models and writes images, choosing the format by the file's extension.
package volume

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/packed"
	"rtm.example/rtm/io/npy"
	"rtm.example/rtm/io/segy"
)

// A Source says where a model parameter comes from.
type Source struct {
	Key      string // the key that names it, such as "model.vp"
	Path     string // "" for a constant
	Constant float64

	// The keys model.shape, model.spacing and model.origin; nil when not set.
	Shape           []int
	Spacing, Origin []float64
}

// A Description is what one rank learns about a source, for every rank to [Open] it.
type Description struct {
	Source   Source
	Grid     grid.Grid
	Warnings []string
	Feet     bool  // the file flags its lengths as feet; Grid is in metres all the same
	Order    Order // of a SEG-Y file's traces
}

type format int

const (
	formatConstant format = iota
	formatRaw
	formatNpy
	formatSEGY
	formatUnread
)

func formatOf(path string) format {
	if path == "" {
		return formatConstant
	}
	switch strings.ToLower(filepath.Ext(path)) {
	case ".sgy", ".segy":
		return formatSEGY
	case ".npy":
		return formatNpy
	case ".su", ".rsf", ".hh":
		return formatUnread
	}
	return formatRaw
}

// Describe finds a source's grid, and checks everything but its values.
func Describe(s Source) (Description, error) {
	d := Description{Source: s}
	if err := s.checkKeys(); err != nil {
		return Description{}, err
	}
	var err error
	switch formatOf(s.Path) {
	case formatConstant:
		d.Grid, err = s.keyedGrid(s.Shape, "a constant")
	case formatRaw:
		d.Grid, err = s.rawGrid()
	case formatNpy:
		d.Grid, err = s.npyGrid()
	case formatSEGY:
		err = d.describeSEGY()
	default:
		err = fmt.Errorf("%s is in a format that is not read; convert it to SEG-Y (.sgy, .segy), NumPy (.npy) or raw little-endian float32", s.Path)
	}
	if err != nil {
		return Description{}, fmt.Errorf("%s: %w", s.Key, err)
	}
	return d, nil
}

// A Volume is an open source. It is safe for concurrent use.
type Volume struct {
	described Description
	read      func(grid.Block) error
	file      io.Closer // nil for a constant
}

// Open opens a described source, reading no more than its file headers.
func Open(d Description) (*Volume, error) {
	v := &Volume{described: d}
	var err error
	switch formatOf(d.Source.Path) {
	case formatConstant:
		v.read = v.fillConstant
	case formatRaw:
		err = v.openRaw()
	case formatNpy:
		err = v.openNpy()
	default:
		err = v.openSEGY()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.Source.Key, err)
	}
	return v, nil
}

// Read fills b, whose box must lie in the grid.
func (v *Volume) Read(b grid.Block) error {
	d := v.described
	if !b.Box.In(d.Grid.Box()) || len(b.Data) != b.Box.Cells() {
		return fmt.Errorf("%s: cannot read cells %v of %v into %d values", d.Source.Key, b.Box, d.Grid.Box(), len(b.Data))
	}
	if b.Box.Empty() {
		return nil
	}
	if err := v.read(b); err != nil {
		return fmt.Errorf("%s: %w", d.Source.Key, err)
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

func (v *Volume) openRaw() error {
	f, err := packed.Open(v.described.Source.Path)
	if err != nil {
		return err
	}
	g := v.described.Grid
	a := packed.Array{File: f, Type: packed.Type{Kind: packed.Float, Size: 4, Little: true}, Shape: onAxes(g, g.Shape)}
	size, _ := packed.Bytes(a.Shape, 4)
	return v.adopt(f, f.Size == size, windows(g, a.Read))
}

func (v *Volume) openNpy() error {
	f, err := npy.Open(v.described.Source.Path)
	if err != nil {
		return err
	}
	g := v.described.Grid
	return v.adopt(f, slices.Equal(f.Shape(), onAxes(g, g.Shape)), windows(g, f.Read))
}

func (v *Volume) openSEGY() error {
	f, err := segy.Open(v.described.Source.Path)
	if err != nil {
		return err
	}
	n := v.described.Grid.Shape
	return v.adopt(f, f.Traces == n[grid.X]*n[grid.Y] && f.Samples == n[grid.Z], func(b grid.Block) error {
		return v.described.Order.read(f, b)
	})
}

// adopt makes v read from an open file, if that still matches its description.
func (v *Volume) adopt(f io.Closer, matches bool, read func(grid.Block) error) error {
	if !matches {
		return errors.Join(fmt.Errorf("%s changed after it was checked; run again", v.described.Source.Path), f.Close())
	}
	v.file, v.read = f, read
	return nil
}

// windows reads blocks from an array that has only the grid's own axes.
func windows(g grid.Grid, read func(dst []float32, first, size []int) error) func(grid.Block) error {
	return func(b grid.Block) error { return read(b.Data, onAxes(g, b.Box.Min), onAxes(g, b.Box.Size())) }
}

// onAxes returns the entries of i for the grid's two or three axes.
func onAxes(g grid.Grid, i grid.Index) (list []int) {
	for _, a := range grid.Axes(g.Dims) {
		list = append(list, i[a])
	}
	return list
}
