package volume

import (
	"fmt"
	"io"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/segy"
)

// A SEGYWriter writes the columns of a depth image as SEG-Y traces. SEG-Y has no depth axis, so
// the sample interval holds the depth step in millimetres, and the recording delay the first depth.
type SEGYWriter struct {
	image   Image
	encoder segy.Encoder
	// common holds the header fields that are the same in every trace.
	common segy.Header
	scalar segy.Scalar
	// Column i along x or y has the line number firstLine + i·lineStep.
	firstLine, lineStep [2]int
}

// NewSEGYWriter returns a writer for an image, or an error if SEG-Y cannot hold its geometry.
func NewSEGYWriter(image Image) (SEGYWriter, error) {
	g := image.Grid
	encoder, err := depthEncoder(g)
	if err != nil {
		return SEGYWriter{}, err
	}
	encoder.Sorting, encoder.Fold = segy.HorizontallyStacked, 1
	encoder.PositivePolarity = image.PositivePolarity
	s := SEGYWriter{image: image, encoder: encoder}
	s.firstLine, s.lineStep, _ = image.Lines.On(g)
	if err := s.common.SetStart(g.Frame.Origin[grid.Z]); err != nil {
		return SEGYWriter{}, fmt.Errorf("the first depth %w; round the depth in model.origin", err)
	}
	s.scalar, err = segy.FinestScalar(maxCoordinate(g))
	if err != nil {
		return SEGYWriter{}, fmt.Errorf("%w; move model.origin nearer to zero", err)
	}
	err = s.common.SetAll(map[segy.Field]int{
		segy.TraceInEnsemble:  1,
		segy.Identification:   1, // seismic data
		segy.CoordinateUnits:  1, // lengths
		segy.CoordinateScalar: int(s.scalar),
	})
	return s, err
}

// depthEncoder returns the encoder of traces on g, if SEG-Y can hold its depth step and its shape.
func depthEncoder(g grid.Grid) (segy.Encoder, error) {
	dz := g.Spacing[grid.Z]
	millimetres := math.Round(dz * 1000)
	whole := math.Abs(dz*1000-millimetres) < 1e-6
	if !whole || millimetres < minInterval || millimetres > math.MaxUint16 {
		return segy.Encoder{}, fmt.Errorf("SEG-Y holds a depth step of whole millimetres from 0.1 to 65.535 m, "+
			"not %.10g m; set output.spacing to such a step", dz)
	}
	encoder := segy.Encoder{Samples: g.Shape[grid.Z], Interval: int(millimetres)}
	if err := encoder.Check(); err != nil {
		return segy.Encoder{}, fmt.Errorf("%w; set a coarser output.spacing", err)
	}
	if shape := shapeOf(g); !isShape(shape) || g.Shape[grid.X]*g.Shape[grid.Y] > math.MaxInt32 {
		return segy.Encoder{}, fmt.Errorf("SEG-Y needs 2 samples on each axis and numbers at most %d traces, "+
			"but the image has the shape %s; change output.spacing", math.MaxInt32, formatList(shape))
	}
	return encoder, nil
}

// WithGathers returns a writer whose file has a gather of that many traces at each of its positions.
func (s SEGYWriter) WithGathers(traces int) SEGYWriter {
	s.encoder.Sorting, s.encoder.Fold = segy.CDPEnsemble, traces
	return s
}

// WriteHeaders writes the text and binary headers with which the file starts.
func (s SEGYWriter) WriteHeaders(w io.Writer) error {
	conventions := []string{
		"Depth volume. Sample interval: mm. Recording delay: first depth, m.",
		"Bytes: CDP X 181, CDP Y 185, scalar 71, inline 189, crossline 193.",
	}
	return s.encoder.WriteHeaders(w, slices.Concat(conventions, s.image.geometryNotes(), s.image.Notes))
}

// TraceHeader returns the header of the trace at column i, with its line numbers and map position.
func (s SEGYWriter) TraceHeader(i grid.Index) (segy.Header, error) {
	g := s.image.Grid
	position := g.Frame.Map(g.Position(i))
	number := i[grid.X]*g.Shape[grid.Y] + i[grid.Y] + 1
	inline := s.firstLine[grid.X] + i[grid.X]*s.lineStep[grid.X]
	crossline := s.firstLine[grid.Y] + i[grid.Y]*s.lineStep[grid.Y]
	if g.Dims == 2 { // Viewers show a 2D line as one inline.
		inline, crossline = crossline, inline
	}
	header := s.common
	err := header.SetAll(map[segy.Field]int{
		segy.SequenceInLine: number,
		segy.CDP:            number,
		segy.Inline:         inline,
		segy.Crossline:      crossline,
		segy.CDPX:           s.scalar.Store(position[grid.X]),
		segy.CDPY:           s.scalar.Store(position[grid.Y]),
	})
	return header, err
}

// WriteTrace writes one trace, which has a sample for each depth of the image.
func (s SEGYWriter) WriteTrace(w io.Writer, header segy.Header, samples []float32) error {
	return s.encoder.WriteTrace(w, header, samples)
}

func (s SEGYWriter) writeColumn(w io.Writer, i grid.Index, samples []float32) error {
	header, err := s.TraceHeader(i)
	if err != nil {
		return err
	}
	return s.WriteTrace(w, header, samples)
}
