package volume

import (
	"cmp"
	"errors"
	"fmt"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/segy"
	"rtm.example/rtm/io/su"
)

// minInterval is the smallest depth step believed, in millimetres. Smaller ones are usually metres.
const minInterval = 100

// describeTraces describes a SEG-Y or SU file.
func (d *Description) describeTraces() error {
	f, err := su.OpenAny(d.Source.Path)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := f.Remap(d.Source.Headers); err != nil {
		return fmt.Errorf("model.headers: %w", err)
	}
	d.Warnings = f.Warnings
	switch axes, ok, err := ownAxes(f); {
	case err != nil:
		return err
	case ok && len(d.Source.Headers) == 0:
		return d.describeSU(f, axes)
	}
	return d.describeSEGY(f)
}

func (d *Description) describeSEGY(f *segy.File) error {
	s := d.Source
	c, err := scanColumns(f, s.Positive)
	if err != nil {
		return fmt.Errorf("scanning %s: %w", s.Path, err)
	}
	a, err := c.arrange(s)
	if err != nil {
		return fmt.Errorf("%s: %w", s.Path, err)
	}
	shape := append(a.shape, f.Samples)
	if err := s.checkShape(shape, s.Path); err != nil {
		return err
	}
	metres := cmp.Or(metresIn(s.LengthUnits), f.UnitLength())
	d.Grid, d.Order, d.Feet = unplaced(shape), a.order, metres == foot
	if err := d.place(c, metres); err != nil {
		return err
	}
	if f.Interval*max(metres, 1) < minInterval && s.Spacing == nil {
		return fmt.Errorf("%s: its sample interval is %g, too small for a depth step in millimetres; set model.spacing", s.Path, f.Interval)
	}
	d.Grid.Spacing[grid.Z], d.Grid.Frame.Origin[grid.Z] = f.Interval/1000*metres, c.top*metres
	d.Measured = s.Spacing == nil || s.Origin == nil && d.Grid.Frame.Origin != grid.Point{}
	d.Grid = s.override(d.Grid)
	if g := d.Grid; a.xs.n > 0 {
		pitch := [2]float64{g.Spacing[grid.X] / float64(a.xs.step), g.Spacing[grid.Y] / float64(a.ys.step)}
		d.Lines = grid.Lines{Origin: g.Frame.Origin, First: [2]int{a.xs.first, a.ys.first}, Pitch: pitch}
	}
	if missing := a.order.missing(); missing > 0 {
		d.warn("its outline is ragged: %d of the positions of its %d inlines by %d crosslines have no trace, or a dead or zero one, and take the nearest trace",
			missing, a.xs.n, a.ys.n)
	}
	return nil
}

// place sets the horizontal geometry from the headers, or leaves it to the keys if they can stand in.
func (d *Description) place(c *columns, metres float64) error {
	s, g := d.Source, &d.Grid
	p, err := c.fit(d.Order, g.Shape[grid.X], g.Shape[grid.Y])
	if err != nil && s.Spacing == nil {
		return fmt.Errorf("%s: %w; give their first bytes in [model.headers] if they are elsewhere, as cdp_x, cdp_y, inline and crossline, "+
			"or set model.spacing, model.origin and model.azimuth", s.Path, err)
	}
	if err == nil {
		p.place(g, metres)
		if c.angular {
			d.warn("its coordinates are flagged as degrees but are too large for that; reading them as lengths")
		}
		if s.Azimuth == nil && s.override(*g).Frame.X != g.Frame.X {
			d.warn("model.spacing or model.origin lays this line along map x, though its headers give another direction; set model.azimuth = %.6g to keep that", bearing(g.Frame.X))
		}
	} else if !errors.Is(err, errConstant) {
		d.warn("%v; placing the traces by model.spacing and model.origin", err)
	}
	return nil
}
