package volume

import (
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/npy"
	"rtm.example/rtm/io/raw"
)

// These are the numbers of cells that are written at a time, which bound the memory that takes. A slab stays in
// the processor's cache, except for RSF, where each slab takes a write for every y.
const slabCells, rsfSlabCells = 1 << 18, 4 << 20

// An Image describes a volume that is to be written. It holds everything but the values.
type Image struct {
	Grid grid.Grid
	// Lines holds the model's line numbers. SEG-Y keeps them if the grid's columns lie on them.
	Lines LineNumbers
	// Notes go into the text header of SEG-Y or RSF.
	Notes []string
	// PositivePolarity says that an increase in impedance, or in pressure, is a positive value.
	// SEG-Y records that.
	PositivePolarity bool
}

// CheckWritable returns an error if the format that path names cannot hold an image on g. It does
// not look at the file system.
func CheckWritable(path string, g grid.Grid) error {
	var err error
	switch FormatOf(path) {
	case FormatNpy, FormatRSF:
		return nil
	case FormatSEGY:
		_, err = NewSEGYWriter(Image{Grid: g})
	case FormatSU:
		_, err = newSUWriter(g)
	default:
		return checkRawName(path)
	}
	if err != nil {
		return fmt.Errorf("%s: %w, or write the image as .rsf or .npy", path, err)
	}
	return nil
}

// checkRawName allows only a few extensions for a raw image. Any unknown one is read as raw, but a
// typing mistake in the name of an output should not lose the image's geometry.
func checkRawName(path string) error {
	if slices.Contains([]string{".bin", ".raw", ".f32"}, strings.ToLower(filepath.Ext(path))) {
		return nil
	}
	return fmt.Errorf("%s: end an image's name in .sgy, .segy, .su, .rsf, .hh or .npy, "+
		"or in .bin, .raw or .f32 for raw float32", path)
}

// Encoder returns a function that writes the image in the format that path names. That function
// calls fill with zeroed slabs of whole x planes, in ascending order. For a 3D image in RSF, its
// writer must also be an [io.WriterAt].
func (im Image) Encoder(path string, fill func(grid.Block) error) func(io.Writer) error {
	return func(w io.Writer) error {
		if err := CheckWritable(path, im.Grid); err != nil {
			return err
		}
		write, err := im.begin(FormatOf(path), w)
		if err != nil {
			return err
		}
		if FormatOf(path) == FormatRSF {
			return eachSlab(im.Grid, rsfSlabCells, fill, write)
		}
		return eachSlab(im.Grid, slabCells, fill, write)
	}
}

// Caveat returns what a user must know in order to read the image from a file of this name, and the
// file itself does not say. It returns "" if there is nothing.
func (im Image) Caveat(path string) string {
	g, format := im.Grid, FormatOf(path)
	_, _, linesKept := im.Lines.On(g)
	switch {
	case format == FormatRaw:
		return fmt.Sprintf("%s is little-endian float32 with z fastest: %v", filepath.Base(path), g)
	case format == FormatSEGY && 1000*g.Spacing[grid.Z] > math.MaxInt16:
		return fmt.Sprintf("segyio and older readers take a depth step of %.6g m for a negative one; "+
			"for them, keep that of output.spacing under 32.768 m", g.Spacing[grid.Z])
	case format == FormatSEGY && im.Lines != LineNumbers{} && !linesKept:
		return fmt.Sprintf("the image's lines are numbered from 1, since they lie between the model's; "+
			"to keep those, make output.spacing multiples of %.6g and %.6g m along x and y",
			im.Lines.Pitch[grid.X], im.Lines.Pitch[grid.Y])
	}
	return ""
}

// A slabWriter writes the next slab of whole x planes to a file.
type slabWriter func(grid.Block) error

// begin writes the headers of the file, and returns the function that writes its samples.
func (im Image) begin(format Format, w io.Writer) (slabWriter, error) {
	switch format {
	case FormatSEGY:
		s, err := NewSEGYWriter(im)
		if err != nil {
			return nil, err
		}
		return writeAsTraces(w, s.writeColumn), s.WriteHeaders(w)
	case FormatSU:
		s, err := newSUWriter(im.Grid)
		return writeAsTraces(w, s.writeColumn), err
	case FormatRSF:
		return im.beginRSF(w)
	case FormatNpy:
		a, err := npy.NewWriter(w, shapeOf(im.Grid))
		return writeAsArray(a), err
	default:
		a, err := raw.NewWriter(w, shapeOf(im.Grid))
		return writeAsArray(a), err
	}
}

func writeAsArray(array interface{ Write([]float32) error }) slabWriter {
	return func(b grid.Block) error { return array.Write(b.Data) }
}

func writeAsTraces(w io.Writer, writeColumn func(io.Writer, grid.Index, []float32) error) slabWriter {
	return func(b grid.Block) error {
		for i := range b.Box.Rows() {
			if err := writeColumn(w, i, b.Row(i, b.Box.Max[grid.Z])); err != nil {
				return err
			}
		}
		return nil
	}
}

// eachSlab fills and writes the slabs of g, which have about that many cells, one after another.
func eachSlab(g grid.Grid, cells int, fill func(grid.Block) error, write slabWriter) error {
	nx := g.Shape[grid.X]
	planeCells := g.Shape[grid.Y] * g.Shape[grid.Z]
	planes := max(1, min(nx, cells/planeCells))
	data := make([]float32, planes*planeCells)
	for x := 0; x < nx; x += planes {
		box := g.Box().Slab(grid.X, x, min(x+planes, nx))
		slab := grid.Block{Box: box, Data: data[:box.Cells()]}
		clear(slab.Data)
		if err := fill(slab); err != nil {
			return err
		}
		if err := write(slab); err != nil {
			return err
		}
	}
	return nil
}

// geometryNotes returns two lines for a text header, which say in words where the image lies.
func (im Image) geometryNotes() []string {
	g, origin := im.Grid, im.Grid.Frame.Origin
	axes := fmt.Sprintf("azimuth of x %.6g", grid.Azimuth(g.Frame.X))
	if g.Dims == 3 {
		axes += fmt.Sprintf(", of y %.6g", grid.Azimuth(g.Frame.Y))
	}
	return []string{
		strings.ReplaceAll(g.String(), "×", "x") + "; " + axes,
		fmt.Sprintf("First sample at map x %.2f, y %.2f, depth %.6g m", origin[grid.X], origin[grid.Y], origin[grid.Z]),
	}
}
