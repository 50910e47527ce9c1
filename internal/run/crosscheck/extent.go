package crosscheck

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/unit"
)

// The checks in this file compare the size of the model with the area of the survey and the length of
// its records. A run may use any part of a survey, so a small share of the model is no finding by itself.

// surveyBox returns the corners of the box around the stations, with the sources that the run leaves out.
func (in Inputs) surveyBox() (low, high grid.Point) {
	low, high = in.Survey.Shots[0].Low, in.Survey.Shots[0].High
	include := func(p grid.Point) {
		for a := range p {
			low[a], high[a] = min(low[a], p[a]), max(high[a], p[a])
		}
	}
	for _, s := range in.Survey.Shots {
		include(s.Low)
		include(s.High)
	}
	for _, source := range in.Survey.Omitted {
		include(source)
	}
	return low, high
}

// recordAndModelTimes returns when the longest record ends, and the vertical two-way time through the
// middle of the model, in seconds.
func (in Inputs) recordAndModelTimes() (record, model float64, err error) {
	for _, s := range in.Survey.Shots {
		record = max(record, s.End)
	}
	err = withColumns(in.Earth.Property, func(vp *columnReader) error {
		for _, v := range vp.column(vp.grid.Shape[grid.X]/2, vp.grid.Shape[grid.Y]/2)[1:] {
			if float64(v) >= in.Earth.Min { // Anything slower is air.
				model += 2 * vp.grid.Spacing[grid.Z] / float64(v)
			}
		}
		return nil
	})
	return record, model, err
}

// scaledSpacing formats the model's spacing as model.spacing takes it, with each step multiplied by the
// factor for its axis.
func (in Inputs) scaledSpacing(factors grid.Point) string {
	g := in.Earth.Volume.Grid
	var steps []string
	for _, a := range grid.Axes(g.Dims) {
		steps = append(steps, fmt.Sprintf("%.6g", factors[a]*g.Spacing[a]))
	}
	return "[" + strings.Join(steps, ", ") + "]"
}

// cureForFeet says how to read a model whose lengths are feet, either on all axes or on the horizontal ones.
func (in Inputs) cureForFeet(depthToo bool) string {
	factors := grid.Point{unit.Foot, unit.Foot, 1}
	if depthToo {
		if in.Config.Model.Spacing == nil {
			return `set model.length_units = "ft"`
		}
		factors[grid.Z] = unit.Foot
	}
	return "set model.spacing = " + in.scaledSpacing(factors) + ", and give model.origin in metres too"
}

// spacingInKilometres refuses a model that is far smaller than a wavelength along an axis whose step is
// under 0.1 m.
func spacingInKilometres(_ context.Context, in Inputs) error {
	const (
		coarsest, minWavelengths = 0.1, 0.1
		maxAspect                = 100 // A step that is this many times another is in another unit.
	)
	frequency := 0.0
	for _, key := range in.frequencyKeys() {
		frequency = max(frequency, key.top)
	}
	if in.Config.Model.TrustPlacement || frequency == 0 {
		return nil
	}
	g, wavelength := in.Earth.Volume.Grid, in.Earth.Min/frequency
	for _, a := range slices.Backward(grid.Axes(g.Dims)) {
		if g.Spacing[a] > coarsest || g.Extent()[a] > minWavelengths*wavelength {
			continue
		}
		factors := grid.Point{1, 1, 1}
		for b, h := range g.Spacing {
			if h < min(2, maxAspect*g.Spacing[a]) {
				factors[b] = 1000
			}
		}
		return fmt.Errorf("%s spans only %.3g m along %c, but a wavelength is %.3g m. If its step of %g is in "+
			"kilometres, set model.spacing = %s, and give model.origin in metres too. %s", nameOf(in.Earth.Property),
			g.Extent()[a], "xyz"[a], wavelength, g.Spacing[a], in.scaledSpacing(factors), confirmPlacement)
	}
	return nil
}

// depthStepOutOfScale finds a depth step in millimetres or kilometres, by a model that is hundreds of
// times deeper or shallower than the records reach.
func depthStepOutOfScale(_ context.Context, in Inputs) error {
	const (
		coarsest, finest   = 500, 1 // m; a step between these is never questioned
		doubtful, decisive = 30, 200
	)
	dz := in.Earth.Volume.Grid.Spacing[grid.Z]
	if !in.checksPlacement() || finest <= dz && dz <= coarsest {
		return nil
	}
	record, model, err := in.recordAndModelTimes()
	if err != nil {
		return err
	}
	const format = "%s has a depth step of %g m, so its bottom is at a two-way time of %.3g s, but the records end " +
		"at %.3g s. Its spacing may be %s; give it in metres in model.spacing. %s"
	name := nameOf(in.Earth.Property)
	const tooFine = "in kilometres, or in a SEG-Y sample interval that is not millimetres"
	switch {
	case dz > coarsest && model > doubtful*record:
		return fmt.Errorf(format, name, dz, model, record, "in millimetres or centimetres", confirmPlacement)
	case dz < finest && record > decisive*model:
		return fmt.Errorf(format, name, dz, model, record, tooFine, confirmPlacement)
	case dz < finest && record > doubtful*model:
		return doubt(format, name, dz, model, record, tooFine, confirmPlacement)
	}
	return nil
}

// isRoundSpacing reports whether a length in metres is, within a relative tolerance, a multiple of one of
// the steps in which bins are laid out.
func isRoundSpacing(h, tolerance float64) bool {
	isMultiple := func(step float64) bool { return math.Abs(h-step*math.Round(h/step)) <= tolerance*h }
	return isMultiple(2.5) || isMultiple(6.25)
}

// spacingInFeet warns of a model whose lengths seem to be feet. The survey then lies within the first 30%
// of each axis. So may a part of a survey, and more evidence is needed: either the spacing is a round number
// of metres in feet, or the survey fills that 30% and its records end long before the model does.
func spacingInFeet(_ context.Context, in Inputs) error {
	const (
		rounding  = 0.007 // 33 ft is 0.6% over 10 m.
		minFilled = 0.75
		maxRecord = 0.6 // of the model's two-way time
	)
	c, d := in.Config.Model, in.Earth.Volume
	unitKnown := c.LengthUnits != "auto" || c.Spacing == nil && (d.Feet || d.LengthUnitStated)
	if !in.checksPlacement() || unitKnown {
		return nil
	}
	low, high := in.surveyBox()
	extent, fills := d.Grid.Extent(), true
	for _, a := range horizontalAxes(d.Grid) {
		if high[a] > (1+rounding)*unit.Foot*extent[a] {
			return nil
		}
		fills = fills && high[a]-low[a] > minFilled*unit.Foot*extent[a]
	}
	record, model, err := in.recordAndModelTimes()
	if err != nil {
		return err
	}
	dx, dz := d.Grid.Spacing[grid.X], d.Grid.Spacing[grid.Z]
	converted := !isRoundSpacing(dx, 1e-6) && isRoundSpacing(dx*unit.Foot, rounding)
	if !converted && (!fills || record > maxRecord*model) {
		return nil
	}
	cure := in.cureForFeet(true)
	if converted && isRoundSpacing(dz, 1e-6) && !isRoundSpacing(dz*unit.Foot, rounding) {
		cure = fmt.Sprintf("%s. That keeps the depth step, which looks like metres; in feet it would be %.6g m",
			in.cureForFeet(false), dz*unit.Foot)
	}
	return doubt("the survey covers only the first %.0f%% of %s along x, as it would if its spacing of %.6g along x "+
		"were in feet. If it is, %s. %s", 100*high[grid.X]/extent[grid.X], nameOf(in.Earth.Property), dx,
		cure, confirmPlacement)
}

// outlineExchanged warns of a cube that the survey overruns along one axis, while along the other it ends
// about where it would if the cube had x and y exchanged. Coordinates in trace headers rule that out.
func outlineExchanged(_ context.Context, in Inputs) error {
	const minAspect, nearEnd, minFilled = 1.2, 0.8, 0.6
	d := in.Earth.Volume
	g := d.Grid
	if !in.checksPlacement() || g.Dims == 2 || in.Survey.Dropped == 0 || d.Source.HasHeaders() || d.Source.Path == "" {
		return nil
	}
	short, long := grid.X, grid.Y
	if g.Shape[short] > g.Shape[long] {
		short, long = long, short
	}
	_, high := in.surveyBox()
	filled := high[long] / (float64(g.Shape[short]-1) * g.Spacing[long])
	overruns := high[short] > nearEnd*g.Extent()[short]
	if float64(g.Shape[long]) < minAspect*float64(g.Shape[short]) || !overruns || filled < minFilled || filled > 1.01 {
		return nil
	}
	return doubt("the survey runs off %s along %c, and covers only %.0f%% of it along %c, as it would with x and y "+
		"exchanged. If they are, %s. %s", nameOf(in.Earth.Property), "xy"[short], 100*high[long]/g.Extent()[long],
		"xy"[long], orientation{exchanged: true}.cure(d), confirmPlacement)
}
