package volume

import (
	"fmt"
	"io"
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/atomicfile"
	"rtm.example/rtm/io/npy"
	"rtm.example/rtm/io/segy"
)

// slabCells bounds the memory that writing takes.
const slabCells = 4 << 20

// CheckWritable reports whether the format that path names can hold an image on g.
// It does not look at the file system.
func CheckWritable(path string, g grid.Grid) error {
	switch formatOf(path) {
	case formatNpy:
		return nil
	case formatSEGY:
		if _, err := newSEGYImage(g); err != nil {
			return fmt.Errorf("%s: %w, or write the image as .npy", path, err)
		}
		return nil
	}
	return fmt.Errorf("%s: images are written as SEG-Y or NumPy; end the name in .sgy, .segy or .npy", path)
}

// Write writes an image, whole or not at all. It calls fill with zeroed slabs of whole
// x planes, in ascending order. The notes go in a SEG-Y file's textual header.
func Write(path string, g grid.Grid, notes []string, fill func(grid.Block) error) error {
	if err := CheckWritable(path, g); err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		if formatOf(path) == formatNpy {
			return writeNpy(w, g, fill)
		}
		return writeSEGY(w, g, notes, fill)
	})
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

func writeNpy(w io.Writer, g grid.Grid, fill func(grid.Block) error) error {
	array, err := npy.NewWriter(w, onAxes(g, g.Shape))
	if err != nil {
		return err
	}
	if err := eachSlab(g, fill, func(b grid.Block) error { return array.Write(b.Data) }); err != nil {
		return err
	}
	return array.Close()
}

// A segyImage is what all the traces of an image share.
type segyImage struct {
	encoder segy.Encoder
	header  segy.Header
	scalar  segy.Scalar
}

func newSEGYImage(g grid.Grid) (im segyImage, err error) {
	dz := g.Spacing[grid.Z]
	millimetres := math.Round(dz * 1000)
	if !(math.Abs(dz*1000-millimetres) < 1e-6) || millimetres < minInterval || millimetres > math.MaxUint16 {
		return im, fmt.Errorf("SEG-Y holds a depth step of whole millimetres from 0.1 to 65.535 m, not %.10g m; set propagation.spacing to such a step", dz)
	}
	im.encoder = segy.Encoder{Samples: g.Shape[grid.Z], Interval: int(millimetres)}
	if err := im.encoder.Check(); err != nil {
		return im, fmt.Errorf("%w; set a coarser propagation.spacing", err)
	}
	if shape := onAxes(g, g.Shape); !isShape(shape) || g.Shape[grid.X]*g.Shape[grid.Y] > math.MaxInt32 {
		return im, fmt.Errorf("SEG-Y needs 2 samples on each axis and numbers at most %d traces, but the image has the shape %s; change propagation.spacing", math.MaxInt32, list(shape))
	}
	if err := im.header.SetStart(g.Frame.Origin[grid.Z]); err != nil {
		return im, fmt.Errorf("the first depth %w; round the depth in model.origin", err)
	}
	if im.scalar, err = segy.FinestScalar(reach(g)); err != nil {
		return im, fmt.Errorf("%w; move model.origin nearer to zero", err)
	}
	return im, im.header.SetAll(map[segy.Field]int{segy.Identification: 1, segy.CoordinateUnits: 1, segy.CoordinateScalar: int(im.scalar)})
}

// reach returns the largest magnitude of a map coordinate on g.
func reach(g grid.Grid) (far float64) {
	e := g.Extent()
	for _, corner := range [...]grid.Point{{}, {e[grid.X], 0}, {0, e[grid.Y]}, e} {
		p := g.Frame.Map(corner)
		far = max(far, math.Abs(p[grid.X]), math.Abs(p[grid.Y]))
	}
	return far
}

func writeSEGY(w io.Writer, g grid.Grid, notes []string, fill func(grid.Block) error) error {
	im, err := newSEGYImage(g)
	if err != nil {
		return err
	}
	text := append([]string{
		"Depth volume. Sample interval: mm. Recording delay: first depth, m.",
		"Bytes: CDP X 181, CDP Y 185, scalar 71, inline 189, crossline 193.",
	}, notes...)
	if err := im.encoder.WriteHeaders(w, text); err != nil {
		return err
	}
	return eachSlab(g, fill, func(b grid.Block) error {
		for i := range b.Box.Rows() {
			if err := im.writeColumn(w, g, i, b.Row(i, g.Shape[grid.Z])); err != nil {
				return err
			}
		}
		return nil
	})
}

func (im segyImage) writeColumn(w io.Writer, g grid.Grid, i grid.Index, samples []float32) error {
	p, number := g.Frame.Map(g.Position(i)), i[grid.X]*g.Shape[grid.Y]+i[grid.Y]+1
	inline, crossline := i[grid.X]+1, i[grid.Y]+1
	if g.Dims == 2 { // viewers show a line as one inline
		inline, crossline = crossline, inline
	}
	err := im.header.SetAll(map[segy.Field]int{
		segy.SequenceInLine: number, segy.CDP: number, segy.Inline: inline, segy.Crossline: crossline,
		segy.CDPX: im.scalar.Store(p[grid.X]), segy.CDPY: im.scalar.Store(p[grid.Y]),
	})
	if err != nil {
		return err
	}
	return im.encoder.WriteTrace(w, im.header, samples)
}
