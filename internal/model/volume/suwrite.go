package volume

import (
	"fmt"
	"io"
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/segy"
	"rtm.example/rtm/io/su"
)

// An suWriter writes the columns of a 2D image as SU traces.
type suWriter struct {
	grid    grid.Grid
	encoder segy.Encoder
	scalar  segy.Scalar
}

// newSUWriter returns a writer for an image on g, or an error if SU cannot hold its geometry.
func newSUWriter(g grid.Grid) (suWriter, error) {
	if g.Dims != 2 {
		return suWriter{}, fmt.Errorf("SU has no place for the geometry of a %dD image; end the name in .sgy", g.Dims)
	}
	// The sample interval may be rounded, since SU's programs take the depth step from d1.
	millimetres := min(max(math.Round(1000*g.Spacing[grid.Z]), 1), math.MaxUint16)
	encoder := su.EncoderFor(".su", g.Shape[grid.Z], int(millimetres))
	if err := encoder.Check(); err != nil {
		return suWriter{}, fmt.Errorf("%w; set a coarser output.spacing", err)
	}
	scalar, err := segy.FinestScalar(maxCoordinate(g))
	return suWriter{grid: g, encoder: encoder, scalar: scalar}, err
}

func (s suWriter) writeColumn(w io.Writer, i grid.Index, samples []float32) error {
	const depthRange = 130 // With this identification code, SU's programs use d1 and f1.
	g := s.grid
	origin := axisOrigins(g)
	var h segy.Header
	su.Axes{
		D1: float32(g.Spacing[grid.Z]), F1: float32(origin[grid.Z]),
		D2: float32(g.Spacing[grid.X]), F2: float32(origin[grid.X]),
	}.Store(&h)
	position := g.Frame.Map(g.Position(i))
	x, y := s.scalar.Store(position[grid.X]), s.scalar.Store(position[grid.Y])
	number := i[grid.X] + 1
	err := h.SetAll(map[segy.Field]int{
		segy.SequenceInLine:   number,
		segy.CDP:              number,
		segy.TraceInEnsemble:  1,
		segy.Identification:   depthRange,
		segy.CoordinateUnits:  1, // lengths
		segy.CoordinateScalar: int(s.scalar),
		segy.SourceX:          x,
		segy.SourceY:          y,
		segy.ReceiverX:        x,
		segy.ReceiverY:        y,
	})
	if err != nil {
		return err
	}
	return s.encoder.WriteTrace(w, h, samples)
}
