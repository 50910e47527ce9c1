package volume

import (
	"errors"
	"fmt"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/segy"
)

// minInterval is the smallest depth step believed, in millimetres. Smaller ones are usually metres.
const minInterval = 100

// columns is what the trace headers of a model say, in file order and in the file's unit of length.
type columns struct {
	inlines, crosslines []int32
	positions           []complex128
	unit                float64 // the coarsest step of a coordinate
	top                 float64 // first depth
	angular, projected  bool    // some position is flagged as an angle; some position cannot be one
}

func scanColumns(f *segy.File) (*columns, error) {
	c := &columns{inlines: make([]int32, f.Traces), crosslines: make([]int32, f.Traces), positions: make([]complex128, f.Traces)}
	return c, f.Scan(0, f.Traces, func(i int, h *segy.Header) error {
		x, y := h.Coordinate(segy.CDPX), h.Coordinate(segy.CDPY)
		c.inlines[i], c.crosslines[i], c.positions[i] = int32(h.Get(segy.Inline)), int32(h.Get(segy.Crossline)), complex(x, y)
		c.unit = max(c.unit, segy.Scalar(h.Get(segy.CoordinateScalar)).Apply(1))
		flagged, possible := h.Angular(x, y)
		c.angular, c.projected = c.angular || flagged, c.projected || !possible
		if i == 0 {
			c.top = h.Start()
		} else if h.Start() != c.top {
			return fmt.Errorf("trace %d starts at depth %g and the first at %g (bytes 109-110); export the model with one first depth", i+1, h.Start(), c.top)
		}
		return nil
	})
}

// fit places nx by ny columns on the map.
func (c *columns) fit(o Order, nx, ny int) (placement, error) {
	if !c.projected {
		return placement{}, errors.New("its coordinates are in degrees (bytes 89-90) and need projecting")
	}
	return lattice{nx, ny, func(x, y int) complex128 { return c.positions[o.trace(x, y)] }, c.unit}.fit()
}

// arrange returns the horizontal shape and the order of the traces. A model is 3D if both line
// numbers vary, unless it is a straight cut across the lines or model.shape says it is a cut.
// Without line numbers, a 3D model.shape arranges the traces with y fastest.
func (c *columns) arrange(keyed []int) ([]int, Order, error) {
	traces, inFileOrder := len(c.positions), Order{StepX: 1}
	straight := func() bool { _, err := c.fit(inFileOrder, traces, 1); return err == nil }
	xs, ys := numberingOf(c.inlines), numberingOf(c.crosslines)
	if xs.n > 1 && ys.n > 1 {
		if order, err := orderByLines(c.inlines, c.crosslines, xs, ys); err == nil || len(keyed) != 2 && !straight() {
			return []int{xs.n, ys.n}, order, err
		}
	}
	if len(keyed) == 3 && keyed[0]*keyed[1] == traces && !straight() {
		return []int{keyed[0], keyed[1]}, Order{StepX: keyed[1], StepY: 1}, nil
	}
	return []int{traces}, inFileOrder, nil
}

func (d *Description) describeSEGY() error {
	s := d.Source
	f, err := segy.Open(s.Path)
	if err != nil {
		return err
	}
	defer f.Close()
	c, err := scanColumns(f)
	if err != nil {
		return fmt.Errorf("scanning %s: %w", s.Path, err)
	}
	shape, order, err := c.arrange(s.Shape)
	if err != nil {
		return fmt.Errorf("%s: %w", s.Path, err)
	}
	shape = append(shape, f.Samples)
	if err := s.checkShape(shape, s.Path); err != nil {
		return err
	}
	d.Grid, d.Order, d.Feet, d.Warnings = unplaced(shape), order, f.Feet, f.Warnings
	if err := d.place(c, f.UnitLength()); err != nil {
		return err
	}
	if f.Interval < minInterval && s.Spacing == nil {
		return fmt.Errorf("%s: its sample interval is %g, too small for a depth step in millimetres; set model.spacing", s.Path, f.Interval)
	}
	d.Grid.Spacing[grid.Z], d.Grid.Frame.Origin[grid.Z] = f.Interval/1000*f.UnitLength(), c.top*f.UnitLength()
	d.Grid = s.override(d.Grid)
	return nil
}

// place sets the horizontal geometry from the headers, or leaves it to the keys if they can stand in.
func (d *Description) place(c *columns, metres float64) error {
	s, g := d.Source, &d.Grid
	p, err := c.fit(d.Order, g.Shape[grid.X], g.Shape[grid.Y])
	if err != nil && s.Spacing == nil {
		return fmt.Errorf("%s: %w; correct the headers, or set model.spacing and model.origin", s.Path, err)
	}
	warn := func(text string) { d.Warnings = append(d.Warnings, s.Path+": "+text) }
	if err == nil {
		p.place(g, metres)
		if c.angular {
			warn("its coordinates are flagged as degrees but are too large for that; reading them as lengths")
		}
		if s.override(*g).Frame.X != g.Frame.X {
			warn("model.spacing or model.origin lays this line along map x, though its headers give another direction")
		}
	} else if !errors.Is(err, errConstant) {
		warn(err.Error() + "; placing the traces by model.spacing and model.origin")
	}
	return nil
}
