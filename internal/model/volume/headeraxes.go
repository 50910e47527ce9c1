package volume

import (
	"cmp"
	"fmt"
	"strings"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/rsf"
)

const foot = 0.3048 // m

// metresIn returns the length of a unit in metres, or 0 if the word is not a unit of length.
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

// A headerAxis is one axis as an RSF or SU header gives it.
type headerAxis struct {
	rsf.Axis
	// stepName is what messages call the step, such as "d1".
	stepName string
}

// setGridFromAxes sets the grid from the header's axes, in the order x, y, z, and from the keys.
func (d *Description) setGridFromAxes(axes []headerAxis) error {
	s := d.Source
	var shape []int
	var sharedUnit string // A unit that is written for one axis serves those that have none.
	for _, h := range axes {
		shape = append(shape, h.N)
		if metresIn(h.Unit) > 0 {
			sharedUnit = h.Unit
		}
	}
	if err := s.checkShape(shape, s.Path); err != nil {
		return err
	}
	g := unitGrid(shape)
	for k, a := range grid.Axes(g.Dims) {
		h := axes[k]
		keysSuffice := s.Spacing != nil && (s.Origin != nil || h.Origin == 0)
		if keysSuffice && h.Step >= 0 {
			continue
		}
		h.Unit = cmp.Or(h.Unit, sharedUnit)
		metres, err := s.unitOf(h)
		if err != nil {
			return fmt.Errorf("%s: %w", s.Path, err)
		}
		g.Spacing[a] = snap(h.Step*metres, 1e-7*h.Step*metres)
		g.Frame.Origin[a] = snap(h.Origin*metres, 1e-6)
		d.LengthsFromFile = true
		d.Feet = d.Feet || metres == foot || metres == 1000*foot
	}
	d.Grid = s.applyKeys(g)
	return nil
}

// unitOf returns the length in metres of an axis's unit. It refuses an axis whose step is negative,
// missing or not a length, or whose unit is in doubt.
func (s Source) unitOf(h headerAxis) (float64, error) {
	metres := cmp.Or(metresIn(s.LengthUnits), metresIn(h.Unit))
	switch {
	case h.Step < 0:
		return 0, fmt.Errorf("%s is %g, so that axis runs backward; reverse it, as sfreverse and suflip do",
			h.stepName, h.Step)
	case h.Step == 0 && s.Spacing == nil:
		return 0, fmt.Errorf("it gives no %s; set model.spacing, in metres", h.stepName)
	case metres > 0:
		return metres, nil
	case h.Unit != "":
		return 0, fmt.Errorf("the unit of %s is %.20q, which is not a length; a model is in depth. "+
			"If only the unit is wrong, set model.length_units", h.stepName, h.Unit)
	case 0 < h.Step && h.Step < 1:
		return 0, fmt.Errorf("%s is %g with no unit, which is probably kilometres; "+
			`set model.length_units to "km", or to "m" if it is metres`, h.stepName, h.Step)
	}
	return 1, nil
}
