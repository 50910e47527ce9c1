package volume

import (
	"cmp"
	"fmt"
	"slices"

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
	axes, ok, err := ownAxes(f)
	if err != nil {
		return err
	}
	if ok && len(d.Source.Headers) == 0 {
		err = d.describeSU(f, axes)
	} else {
		err = d.describeSEGY(f)
	}
	if err != nil {
		return err
	}
	d.Storage, err = d.Source.storage(d.Grid.Dims)
	return err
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
	d.checkInterval(f, metres)
	d.Grid.Spacing[grid.Z], d.Grid.Frame.Origin[grid.Z] = f.Interval/1000*metres, c.top*metres
	d.LengthsFromFile = s.Spacing == nil || s.Origin == nil && d.Grid.Frame.Origin != grid.Point{}
	d.Grid = s.override(d.Grid)
	if g := d.Grid; a.xs.n > 0 {
		pitch := [2]float64{g.Spacing[grid.X] / float64(a.xs.step), g.Spacing[grid.Y] / float64(a.ys.step)}
		d.Lines = LineNumbers{Origin: g.Frame.Origin, First: [2]int{a.xs.first, a.ys.first}, Pitch: pitch}
	}
	if missing := a.order.missing(); missing > 0 {
		d.warn("its outline is ragged: %d of the positions of its %d inlines by %d crosslines have no trace, or a dead or zero one, and take the nearest trace",
			missing, a.xs.n, a.ys.n)
	}
	return nil
}

// checkInterval doubts a depth step on which the headers disagree. model.spacing settles it.
func (d *Description) checkInterval(f *segy.File, metres float64) {
	c := f.Conflict
	if c == nil {
		return
	}
	d.Warnings = slices.DeleteFunc(d.Warnings, func(w string) bool { return w == c.Warning })
	if d.Source.Spacing == nil && c.Other*max(metres, 1) >= minInterval {
		d.doubt("its binary header and its first trace header give the depth steps %g and %g m; "+
			"set model.spacing, with the right one last", f.Interval/1000*metres, c.Other/1000*metres)
	}
}
