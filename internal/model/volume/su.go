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

// ownAxes returns the axes of an SU file, if it has any. One that was converted from SEG-Y holds
// CDP coordinates in those bytes instead, and as floats these are minute.
func ownAxes(f *segy.File) (axes su.Axes, ok bool, err error) {
	if !f.Bare {
		return axes, false, nil
	}
	err = f.Scan(0, 1, func(_ int, h *segy.Header) error {
		axes = su.AxesOf(h)
		return nil
	})
	likely := func(v float32) bool { return v == 0 || 1e-5 < max(v, -v) && max(v, -v) < 1e9 }
	return axes, axes.D1 != 0 && likely(axes.D1) && likely(axes.F1) && likely(axes.D2) && likely(axes.F2), err
}

// describeSU describes a line by d1, f1, d2 and f2. SU has no third axis, so a cube needs model.shape and model.spacing.
func (d *Description) describeSU(f *segy.File, a su.Axes) error {
	typed := func(v float32) float64 { // 0.0075, not 0.007499999832
		exact, _ := strconv.ParseFloat(fmt.Sprint(v), 64)
		return exact
	}
	across := ruler{rsf.Axis{N: f.Traces, Origin: typed(a.F2), Step: typed(a.D2)}, "d2"}
	down := ruler{rsf.Axis{N: f.Samples, Origin: typed(a.F1), Step: typed(a.D1)}, "d1"}
	if n := d.Source.Shape; len(n) == 3 && n[0]*n[1] == f.Traces {
		d.Order = Order{Traces: f.Traces, StepX: n[1], StepY: 1}
		return d.measure([]ruler{{rsf.Axis{N: n[0]}, "third axis"}, {rsf.Axis{N: n[1]}, "third axis"}, down})
	}
	d.Order = Order{Traces: f.Traces, StepX: 1}
	return d.measure([]ruler{across, down})
}

// An suImage is what all the traces of an image share.
type suImage struct {
	grid    grid.Grid
	encoder segy.Encoder
	scalar  segy.Scalar
}

func newSUImage(g grid.Grid) (im suImage, err error) {
	if g.Dims != 2 {
		return im, fmt.Errorf("SU has no place for the geometry of a %dD image; end the name in .sgy", g.Dims)
	}
	millimetres := min(max(math.Round(1000*g.Spacing[grid.Z]), 1), math.MaxUint16) // d1 is what SU reads
	im = suImage{grid: g, encoder: su.EncoderFor(".su", g.Shape[grid.Z], int(millimetres))}
	if err := im.encoder.Check(); err != nil {
		return im, fmt.Errorf("%w; set a coarser output.spacing", err)
	}
	im.scalar, err = segy.FinestScalar(maxCoordinate(g))
	return im, err
}

func (im suImage) writeColumn(w io.Writer, i grid.Index, samples []float32) error {
	const depthRange = 130 // SU's identification code, with which its programs heed d1 and f1
	g, origin := im.grid, unturnedOrigin(im.grid)
	p, number := g.Frame.Map(g.Position(i)), i[grid.X]+1
	x, y := im.scalar.Store(p[grid.X]), im.scalar.Store(p[grid.Y])
	var h segy.Header
	su.Axes{D1: float32(g.Spacing[grid.Z]), F1: float32(origin[grid.Z]), D2: float32(g.Spacing[grid.X]), F2: float32(origin[grid.X])}.Store(&h)
	err := h.SetAll(map[segy.Field]int{
		segy.SequenceInLine: number, segy.CDP: number, segy.Identification: depthRange, segy.CoordinateUnits: 1,
		segy.CoordinateScalar: int(im.scalar), segy.SourceX: x, segy.SourceY: y, segy.ReceiverX: x, segy.ReceiverY: y,
	})
	if err != nil {
		return err
	}
	return im.encoder.WriteTrace(w, h, samples)
}
