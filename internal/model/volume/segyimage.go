package volume

import (
	"fmt"
	"io"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/segy"
)

// A segyImage is what all the traces of an image share.
type segyImage struct {
	Image
	encoder     segy.Encoder
	header      segy.Header
	scalar      segy.Scalar
	first, step [2]int // of the line numbers along x and y
}

func newSEGYImage(image Image) (im segyImage, err error) {
	im.Image = image
	g, dz := im.Grid, im.Grid.Spacing[grid.Z]
	im.first, im.step, _ = im.Lines.On(g)
	millimetres := math.Round(dz * 1000)
	if !(math.Abs(dz*1000-millimetres) < 1e-6) || millimetres < minInterval || millimetres > math.MaxUint16 {
		return im, fmt.Errorf("SEG-Y holds a depth step of whole millimetres from 0.1 to 65.535 m, not %.10g m; set output.spacing to such a step", dz)
	}
	im.encoder = segy.Encoder{Samples: g.Shape[grid.Z], Interval: int(millimetres)}
	if err := im.encoder.Check(); err != nil {
		return im, fmt.Errorf("%w; set a coarser output.spacing", err)
	}
	if shape := onAxes(g, g.Shape); !isShape(shape) || g.Shape[grid.X]*g.Shape[grid.Y] > math.MaxInt32 {
		return im, fmt.Errorf("SEG-Y needs 2 samples on each axis and numbers at most %d traces, but the image has the shape %s; change output.spacing", math.MaxInt32, list(shape))
	}
	if err := im.header.SetStart(g.Frame.Origin[grid.Z]); err != nil {
		return im, fmt.Errorf("the first depth %w; round the depth in model.origin", err)
	}
	if im.scalar, err = segy.FinestScalar(reach(g)); err != nil {
		return im, fmt.Errorf("%w; move model.origin nearer to zero", err)
	}
	return im, im.header.SetAll(map[segy.Field]int{segy.Identification: 1, segy.CoordinateUnits: 1, segy.CoordinateScalar: int(im.scalar)})
}

func (im segyImage) writeHeaders(w io.Writer) error {
	return im.encoder.WriteHeaders(w, slices.Concat([]string{
		"Depth volume. Sample interval: mm. Recording delay: first depth, m.",
		"Bytes: CDP X 181, CDP Y 185, scalar 71, inline 189, crossline 193.",
	}, im.geometry(), im.Notes))
}

func (im segyImage) writeColumn(w io.Writer, i grid.Index, samples []float32) error {
	h, err := im.locate(i)
	if err != nil {
		return err
	}
	return im.encoder.WriteTrace(w, h, samples)
}

// locate returns the header of a column's trace.
func (im segyImage) locate(i grid.Index) (segy.Header, error) {
	g := im.Grid
	p, number := g.Frame.Map(g.Position(i)), i[grid.X]*g.Shape[grid.Y]+i[grid.Y]+1
	inline, crossline := im.first[grid.X]+i[grid.X]*im.step[grid.X], im.first[grid.Y]+i[grid.Y]*im.step[grid.Y]
	if g.Dims == 2 { // viewers show a line as one inline
		inline, crossline = crossline, inline
	}
	err := im.header.SetAll(map[segy.Field]int{
		segy.SequenceInLine: number, segy.CDP: number, segy.Inline: inline, segy.Crossline: crossline,
		segy.CDPX: im.scalar.Store(p[grid.X]), segy.CDPY: im.scalar.Store(p[grid.Y]),
	})
	return im.header, err
}
