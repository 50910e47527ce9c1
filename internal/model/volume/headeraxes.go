package volume

import (
	"cmp"
	"fmt"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/unit"
	"rtm.example/rtm/io/rsf"
)

// metresIn returns the length of a unit in metres, or 0 if the word is not a unit of length.
func metresIn(name string) float64 { return unit.Parse(name).FactorOf(unit.Length) }

// hasLabel reports whether an axis has one of the labels, in upper or lower case and with any unit.
func hasLabel(a rsf.Axis, labels ...string) bool {
	subject, _ := unit.InLabel(a.Label)
	return slices.Contains(labels, subject)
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
	var sharedUnit unit.Unit // A unit that is written for one axis serves those that have none.
	for _, h := range axes {
		shape = append(shape, h.N)
		if u := unit.Stated(h.Unit, h.Label); u.Quantity == unit.Length {
			sharedUnit = u
		}
	}
	if err := s.checkShape(shape, s.Path); err != nil {
		return err
	}
	g := unitGrid(shape)
	for k, a := range grid.Axes(g.Dims) {
		h, err := d.forward(axes[k], a)
		if err != nil {
			return fmt.Errorf("%s: %w", s.Path, err)
		}
		if keysSuffice := s.Spacing != nil && (s.Origin != nil || h.Origin == 0); keysSuffice {
			continue
		}
		u, err := s.unitOf(h, sharedUnit)
		if err != nil {
			return fmt.Errorf("%s: %w", s.Path, err)
		}
		metres := u.Factor
		g.Spacing[a] = snap(h.Step*metres, 1e-7*h.Step*metres)
		g.Frame.Origin[a] = snap(h.Origin*metres, 1e-6)
		d.LengthsFromFile = true
		d.LengthUnitStated = u.Name != ""
		d.Feet = d.Feet || u.InFeet
	}
	d.Grid = s.applyKeys(g)
	return nil
}

// forward returns a header's axis with a positive step. If its step is negative, the file is read backward
// along that axis of the grid. A negative vertical step may be that of depth or of elevation, so
// model.axes must confirm it.
func (d *Description) forward(h headerAxis, axis int) (headerAxis, error) {
	if h.Step >= 0 {
		return h, nil
	}
	s, stated := d.Source, d.Storage.Backward[axis]
	switch {
	case axis == grid.Z && !stated:
		return h, fmt.Errorf("%s is %g, so depth runs backward. If the file starts at the bottom, set %s = %q; "+
			"if that axis is elevation, write it as depth, with a positive %[1]s",
			h.stepName, h.Step, s.AxesKey(), d.Storage.Reversed(axis))
	case s.Axes != "" && !stated:
		return h, fmt.Errorf("%s is %g, so %c runs backward, but %s is %q; set %[4]s = %[6]q, or correct the header",
			h.stepName, h.Step, axisNames[axis], s.AxesKey(), s.Axes, d.Storage.Reversed(axis))
	}
	d.Storage.Backward[axis] = true
	h.Origin += float64(h.N-1) * h.Step
	h.Step = -h.Step
	return h, nil
}

// unitOf returns the unit of an axis, which is the shared one if it has none of its own. It refuses an
// axis whose step is missing or not a length, or whose unit is in doubt.
func (s Source) unitOf(h headerAxis, shared unit.Unit) (unit.Unit, error) {
	const ifMislabelled = "If only the header is wrong, set model.length_units"
	own, fromKey := unit.Stated(h.Unit, h.Label), unit.Parse(s.LengthUnits)
	labelledTime := own.Name == "" && hasLabel(h.Axis, "time", "t", "twt", "tau", "two-way time")
	switch {
	case h.Step == 0 && s.Spacing == nil:
		return own, fmt.Errorf("it gives no %s; set model.spacing, in metres", h.stepName)
	case fromKey.Quantity == unit.Length:
		return fromKey, nil
	case own.Quantity == unit.Length:
		return own, nil
	case own.Quantity == unit.Time || labelledTime:
		return own, fmt.Errorf("%s is in %.20q and not a length, so the model is in time; convert it to depth. %s",
			h.stepName, cmp.Or(own.Name, h.Label), ifMislabelled)
	case own.Name != "":
		return own, fmt.Errorf("the unit of %s is %.20q, which is not a length. %s",
			h.stepName, own.Name, ifMislabelled)
	case shared.Quantity == unit.Length:
		return shared, nil
	case 0 < h.Step && h.Step < 1:
		return own, fmt.Errorf("%s is %g with no unit, which is probably kilometres, or seconds in a model that "+
			`needs converting to depth; set model.length_units to "km", or to "m" if it is metres`, h.stepName, h.Step)
	}
	return unit.Unit{Factor: 1}, nil
}
