package volume

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/unit"
	"rtm.example/rtm/io/segy"
	"rtm.example/rtm/io/su"
)

// minInterval is the smallest sample interval that is taken for a depth step in millimetres. A
// smaller one was usually written in metres.
const minInterval = 100

// openTraces opens a SEG-Y or SU file whose traces have one length, and applies model.headers.
func (s Source) openTraces() (*segy.File, error) {
	f, err := su.OpenWith(s.Path, segy.Options{Format: s.SampleFormat})
	if errors.As(err, new(*segy.FormatError)) {
		return nil, fmt.Errorf("%w. If you know how the samples are stored, say so in model.sample_format", err)
	}
	if err != nil {
		return nil, err
	}
	if f.Uneven() {
		f.Close()
		return nil, fmt.Errorf("%s: its traces differ in length, but every column of a model must reach its bottom; "+
			"export it with %d samples in each", s.Path, f.Samples)
	}
	if err := f.Remap(s.Headers); err != nil {
		f.Close()
		return nil, fmt.Errorf("model.headers: %w", err)
	}
	return f, nil
}

// describeTraces describes a SEG-Y or SU file, in which each trace is a column of the model.
func (d *Description) describeTraces() error {
	f, err := d.Source.openTraces()
	if err != nil {
		return err
	}
	defer f.Close()
	d.Warnings = f.Warnings
	axes, hasAxes, err := suAxes(f)
	if err != nil {
		return err
	}
	if hasAxes && len(d.Source.Headers) == 0 {
		return d.describeSU(f, axes)
	}
	if err := d.describeSEGY(f); err != nil {
		return err
	}
	d.Storage, err = d.Source.storage(d.Grid.Dims)
	return err
}

// describeSEGY works out the grid from the line numbers and CDP coordinates in the trace headers.
func (d *Description) describeSEGY(f *segy.File) error {
	s := d.Source
	headers, err := scanTraceHeaders(f, s)
	if err != nil {
		return fmt.Errorf("scanning %s: %w", s.Path, err)
	}
	if headers.otherInterval != nil && s.Spacing == nil {
		return fmt.Errorf("%s: %w", s.Path, headers.otherInterval)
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
	d.Order, d.Weighted = a.order, headers.weighted
	d.setTransduction(headers.transduction)
	d.Feet = metres == unit.Foot
	if err := d.placeOnMap(headers, metres); err != nil {
		return err
	}
	if err := d.checkInterval(f, metres); err != nil {
		return err
	}
	d.checkDomain(f)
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
		spacing := d.Grid.Spacing
		spacing[grid.Z] = f.Interval * metres
		example := ""
		if f.Interval > 0 {
			example = fmt.Sprintf("if it is %g m, ", spacing[grid.Z])
			example += "set model.spacing = " + formatList(grid.PerAxis(d.Grid.Dims, spacing))
		}
		return fmt.Errorf("%s: its sample interval is %g, too small for a depth step in millimetres; %s",
			d.Source.Path, f.Interval, cmp.Or(example, "set model.spacing"))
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

// timeDomain matches the words by which a textual header describes a velocity model in time.
var timeDomain = regexp.MustCompile(
	`(?i)\b(twt|two.way.(travel.?)?time|time.domain|domain\W+time|(rms|nmo|stacking).velocit\w*)\b`)

// checkDomain warns if the textual header speaks of time and never of depth. The binary headers cannot
// tell the two apart, since a step of 4 ms is stored as one of 4 m is.
func (d *Description) checkDomain(f *segy.File) {
	text := strings.Join(f.Text, "\n")
	words := timeDomain.FindString(text)
	if words == "" || d.Source.Spacing != nil || strings.Contains(strings.ToLower(text), "depth") {
		return
	}
	d.addWarning("its textual header says %q, so it may be in time, with a step of %g ms. Convert such a model "+
		"to interval velocity in depth; if it is in depth, confirm that with model.spacing", words, f.Interval/1000)
}
