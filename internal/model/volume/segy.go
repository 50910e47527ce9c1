package volume

import (
	"cmp"
	"fmt"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/segy"
	"rtm.example/rtm/io/su"
)

// minInterval is the smallest sample interval that is taken for a depth step in millimetres. A
// smaller one was usually written in metres.
const minInterval = 100

// describeTraces describes a SEG-Y or SU file, in which each trace is a column of the model.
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
	axes, hasAxes, err := suAxes(f)
	if err != nil {
		return err
	}
	if hasAxes && len(d.Source.Headers) == 0 {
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

// describeSEGY works out the grid from the line numbers and CDP coordinates in the trace headers.
func (d *Description) describeSEGY(f *segy.File) error {
	s := d.Source
	headers, err := scanTraceHeaders(f, s.Positive)
	if err != nil {
		return fmt.Errorf("scanning %s: %w", s.Path, err)
	}
	a, err := headers.arrange(s)
	if err != nil {
		return fmt.Errorf("%s: %w", s.Path, err)
	}
	shape := append(a.shape, f.Samples)
	if err := s.checkShape(shape, s.Path); err != nil {
		return err
	}
	metres := cmp.Or(metresIn(s.LengthUnits), f.UnitLength())
	d.Grid = unitGrid(shape)
	d.Order = a.order
	d.Feet = metres == foot
	if err := d.placeOnMap(headers, metres); err != nil {
		return err
	}
	if err := d.checkInterval(f, metres); err != nil {
		return err
	}
	d.Grid.Spacing[grid.Z] = f.Interval / 1000 * metres
	d.Grid.Frame.Origin[grid.Z] = headers.firstDepth * metres
	d.LengthsFromFile = s.Spacing == nil || s.Origin == nil && d.Grid.Frame.Origin != grid.Point{}
	d.Grid = s.applyKeys(d.Grid)
	d.Lines = a.lines(d.Grid)
	if holes := a.order.holes(); holes > 0 {
		d.addWarning("its outline is ragged: %d of the positions of its %d inlines by %d crosslines have no trace, "+
			"or a dead or zero one, and take the nearest trace", holes, a.inlines.n, a.crosslines.n)
	}
	return nil
}

// lines returns the line numbers of the arrangement on its grid g, or the zero value if it has none.
func (a arrangement) lines(g grid.Grid) LineNumbers {
	if a.inlines.n == 0 {
		return LineNumbers{}
	}
	return LineNumbers{
		Origin: g.Frame.Origin,
		First:  [2]int{a.inlines.first, a.crosslines.first},
		Pitch: [2]float64{
			g.Spacing[grid.X] / float64(a.inlines.step),
			g.Spacing[grid.Y] / float64(a.crosslines.step),
		},
	}
}

// checkInterval refuses a sample interval that is too small for a depth step, and records an
// ambiguity if the headers give two possible ones. Setting model.spacing answers both.
func (d *Description) checkInterval(f *segy.File, metres float64) error {
	needed := d.Source.Spacing == nil
	if needed && f.Interval*max(metres, 1) < minInterval {
		return fmt.Errorf("%s: its sample interval is %g, too small for a depth step in millimetres; "+
			"set model.spacing", d.Source.Path, f.Interval)
	}
	conflict := f.Conflict
	if conflict == nil {
		return nil
	}
	d.Warnings = slices.DeleteFunc(d.Warnings, func(w string) bool { return w == conflict.Warning })
	if needed && conflict.Other*max(metres, 1) >= minInterval {
		d.addAmbiguity("its binary header and its first trace header give the depth steps %g and %g m; "+
			"set model.spacing, with the right one last", f.Interval/1000*metres, conflict.Other/1000*metres)
	}
	return nil
}
