package volume

import (
	"fmt"
	"io"
	"math"
	"strconv"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/rsf"
	"rtm.example/rtm/io/segy"
	"rtm.example/rtm/io/su"
)

// suAxes returns the header fields d1, f1, d2 and f2 of an SU file, and whether they are set. A file
// that was converted from SEG-Y holds integer CDP coordinates in those bytes, which read as tiny
// floating-point numbers.
func suAxes(f *segy.File) (axes su.Axes, ok bool, err error) {
	if !f.Bare {
		return su.Axes{}, false, nil
	}
	err = f.Scan(0, 1, func(_ int, h *segy.Header) error {
		axes = su.AxesOf(h)
		return nil
	})
	plausible := func(v float32) bool { return v == 0 || 1e-5 < max(v, -v) && max(v, -v) < 1e9 }
	ok = axes.D1 != 0 && plausible(axes.D1) && plausible(axes.F1) && plausible(axes.D2) && plausible(axes.F2)
	return axes, ok, err
}

// describeSU describes a line by d1, f1, d2 and f2. SU has no third axis, so a cube needs model.shape
// and model.spacing.
func (d *Description) describeSU(f *segy.File, a su.Axes) error {
	depth := headerAxis{rsf.Axis{N: f.Samples, Origin: shortestDecimal(a.F1), Step: shortestDecimal(a.D1)}, "d1"}
	if n := d.Source.Shape; len(n) == 3 && n[0]*n[1] == f.Traces {
		d.Order = Order{Traces: f.Traces, StepX: n[1], StepY: 1}
		x := headerAxis{rsf.Axis{N: n[0]}, "third axis"}
		y := headerAxis{rsf.Axis{N: n[1]}, "third axis"}
		return d.setGridFromAxes([]headerAxis{x, y, depth})
	}
	d.Order = Order{Traces: f.Traces, StepX: 1}
	x := headerAxis{rsf.Axis{N: f.Traces, Origin: shortestDecimal(a.F2), Step: shortestDecimal(a.D2)}, "d2"}
	return d.setGridFromAxes([]headerAxis{x, depth})
}

// shortestDecimal widens v to the number that a user typed, such as 0.0075 and not 0.007499999832.
func shortestDecimal(v float32) float64 {
	typed, _ := strconv.ParseFloat(fmt.Sprint(v), 64)
	return typed
}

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
