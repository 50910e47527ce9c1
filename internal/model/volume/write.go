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

// slabCells bounds the memory that writing takes.
const slabCells = 4 << 20

// An Image is all that a file says of a volume but its values.
type Image struct {
	Grid  grid.Grid
	Lines LineNumbers // kept in SEG-Y, if the grid's columns lie on them
	Notes []string    // for the text header of SEG-Y or RSF
}

// CheckWritable reports whether the format that path names can hold an image on g.
// It does not look at the file system.
func CheckWritable(path string, g grid.Grid) (err error) {
	switch FormatOf(path) {
	case FormatNpy, FormatRSF:
	case FormatSEGY:
		_, err = NewSEGYWriter(Image{Grid: g})
	case FormatSU:
		_, err = newSUImage(g)
	default: // any name is read as raw, but a slip in an output's name should not cost the geometry
		if !slices.Contains([]string{".bin", ".raw", ".f32"}, strings.ToLower(filepath.Ext(path))) {
			return fmt.Errorf("%s: end an image's name in .sgy, .segy, .su, .rsf, .hh or .npy, or in .bin, .raw or .f32 for raw float32", path)
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w, or write the image as .rsf or .npy", path, err)
	}
	return nil
}

// Encoder returns what writes the image in the format that path names.
// That calls fill with zeroed slabs of whole x planes, in ascending order.
func (im Image) Encoder(path string, fill func(grid.Block) error) func(io.Writer) error {
	return func(w io.Writer) error {
		if err := CheckWritable(path, im.Grid); err != nil {
			return err
		}
		write, err := im.begin(FormatOf(path), w)
		if err != nil {
			return err
		}
		return eachSlab(im.Grid, fill, write)
	}
}

// Caveat returns what a user needs to know of the image that a file of this name does not say, or "".
func (im Image) Caveat(path string) string {
	g, f := im.Grid, FormatOf(path)
	_, _, kept := im.Lines.On(g)
	switch {
	case f == FormatRaw:
		return fmt.Sprintf("%s is little-endian float32 with z fastest: %v", filepath.Base(path), g)
	case f == FormatSEGY && 1000*g.Spacing[grid.Z] > math.MaxInt16:
		return fmt.Sprintf("segyio and older readers take a depth step of %.6g m for a negative one; for them, keep that of output.spacing under 32.768 m", g.Spacing[grid.Z])
	case f == FormatSEGY && im.Lines != LineNumbers{} && !kept:
		return fmt.Sprintf("the image's lines are numbered from 1, since they lie between the model's; to keep those, make output.spacing multiples of %.6g and %.6g m along x and y",
			im.Lines.Pitch[grid.X], im.Lines.Pitch[grid.Y])
	}
	return ""
}

// begin writes the file's headers, and returns what writes a slab.
func (im Image) begin(f Format, w io.Writer) (func(grid.Block) error, error) {
	shape := shapeOf(im.Grid)
	switch f {
	case FormatSEGY:
		s, err := NewSEGYWriter(im)
		if err != nil {
			return nil, err
		}
		return byColumn(w, s.writeColumn), s.WriteHeaders(w)
	case FormatSU:
		s, err := newSUImage(im.Grid)
		return byColumn(w, s.writeColumn), err
	case FormatRSF:
		return bySlab(im.rsfWriter(w))
	case FormatNpy:
		return bySlab(npy.NewWriter(w, shape))
	}
	return bySlab(raw.NewWriter(w, shape))
}

func bySlab(array interface{ Write([]float32) error }, err error) (func(grid.Block) error, error) {
	return func(b grid.Block) error { return array.Write(b.Data) }, err
}

func byColumn(w io.Writer, write func(io.Writer, grid.Index, []float32) error) func(grid.Block) error {
	return func(b grid.Block) error {
		for i := range b.Box.Rows() {
			if err := write(w, i, b.Row(i, b.Box.Max[grid.Z])); err != nil {
				return err
			}
		}
		return nil
	}
}

func eachSlab(g grid.Grid, fill, write func(grid.Block) error) error {
	nx, plane := g.Shape[grid.X], g.Shape[grid.Y]*g.Shape[grid.Z]
	planes := max(1, min(nx, slabCells/plane))
	data := make([]float32, planes*plane)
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

// geometry says in words where the image lies.
func (im Image) geometryNotes() []string {
	g, o := im.Grid, im.Grid.Frame.Origin
	axes := fmt.Sprintf("azimuth of x %.6g", bearing(g.Frame.X))
	if g.Dims == 3 {
		axes += fmt.Sprintf(", of y %.6g", bearing(g.Frame.Y))
	}
	return []string{
		strings.ReplaceAll(g.String(), "×", "x") + "; " + axes,
		fmt.Sprintf("First sample at map x %.2f, y %.2f, depth %.6g m", o[grid.X], o[grid.Y], o[grid.Z]),
	}
}

// reach returns the largest magnitude of a map coordinate on g.
func maxCoordinate(g grid.Grid) (far float64) {
	e := g.Extent()
	for _, corner := range [...]grid.Point{{}, {e[grid.X], 0}, {0, e[grid.Y]}, e} {
		p := g.Frame.Map(corner)
		far = max(far, math.Abs(p[grid.X]), math.Abs(p[grid.Y]))
	}
	return far
}
