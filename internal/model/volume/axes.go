package volume

import (
	"cmp"
	"fmt"
	"strings"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/rsf"
)

const foot = 0.3048 // m

// metresIn returns the length of a unit, or 0 if the word is not one.
func metresIn(unit string) float64 {
	switch strings.TrimSuffix(strings.ToLower(unit), "s") {
	case "m", "meter", "metre":
		return 1
	case "km", "kilometer", "kilometre":
		return 1000
	case "ft", "feet", "foot":
		return foot
	case "kft":
		return 1000 * foot
	}
	return 0
}

// A ruler is one axis as an RSF or SU header gives it.
type ruler struct {
	rsf.Axis
	stepName string // such as "d1"
}

// measure sets the grid from one ruler for each of its axes, and from the keys.
func (d *Description) measure(rulers []ruler) error {
	s := d.Source
	var shape []int
	var shared string // a unit that is written once serves the axes without one
	for _, r := range rulers {
		shape = append(shape, r.N)
		if metresIn(r.Unit) > 0 {
			shared = r.Unit
		}
	}
	if err := s.checkShape(shape, s.Path); err != nil {
		return err
	}
	g := unplaced(shape)
	for k, a := range grid.Axes(g.Dims) {
		r := rulers[k]
		if s.Spacing != nil && r.Step >= 0 && (s.Origin != nil || r.Origin == 0) {
			continue
		}
		r.Unit = cmp.Or(r.Unit, shared)
		metres, err := s.unitOf(r)
		if err != nil {
			return fmt.Errorf("%s: %w", s.Path, err)
		}
		g.Spacing[a], g.Frame.Origin[a] = snap(r.Step*metres, 1e-7*r.Step*metres), snap(r.Origin*metres, 1e-6)
		d.LengthsFromFile, d.Feet = true, d.Feet || metres == foot || metres == 1000*foot
	}
	d.Grid = s.override(g)
	return nil
}

// unitOf returns the metres in a ruler's unit, if the ruler can be believed.
func (s Source) unitOf(r ruler) (float64, error) {
	metres := cmp.Or(metresIn(s.LengthUnits), metresIn(r.Unit))
	switch {
	case r.Step < 0:
		return 0, fmt.Errorf("%s is %g, so that axis runs backward; reverse it, as sfreverse and suflip do", r.stepName, r.Step)
	case r.Step == 0 && s.Spacing == nil:
		return 0, fmt.Errorf("it gives no %s; set model.spacing, in metres", r.stepName)
	case metres > 0:
		return metres, nil
	case r.Unit != "":
		return 0, fmt.Errorf("the unit of %s is %.20q, which is not a length; a model is in depth. If only the unit is wrong, set model.length_units", r.stepName, r.Unit)
	case 0 < r.Step && r.Step < 1:
		return 0, fmt.Errorf(`%s is %g with no unit, which is probably kilometres; set model.length_units to "km", or to "m" if it is metres`, r.stepName, r.Step)
	}
	return 1, nil
}
