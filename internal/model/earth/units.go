package earth

import (
	"errors"
	"fmt"
	"slices"

	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/rtm/config"
)

// checkFeet refuses velocities in ft/s on a grid whose lengths come from the file and were read as metres.
func checkFeet(d volume.Description, units string) (warnings []string, err error) {
	switch stated := d.Source.LengthUnits; {
	case units != "ft/s" || d.Feet || stated != "" && stated != auto:
		return nil, nil
	case d.LengthsFromFile:
		return nil, fmt.Errorf(`%s is in ft/s, but does not flag its lengths as feet, and would have %v. Set model.length_units to "ft", or to "m" if they are metres`, name(d), d.Grid)
	}
	return []string{fmt.Sprintf(`model.units = "ft/s" converts velocities only, and the grid is taken as %v. `+
		`If its lengths are feet, give model.spacing and model.origin in metres; model.length_units = "m" confirms that they are`, d.Grid)}, nil
}

// checkEffect refuses a key that describes a file, where the model has no such file.
func (m Model) checkEffect(c config.Model) error {
	all := []Property{m.Property, m.Density, m.Epsilon, m.Delta, m.Tilt, m.Azimuth}
	if len(c.Headers) > 0 && !slices.ContainsFunc(all, func(p Property) bool { return p.Volume.Source.HasHeaders() }) {
		return errors.New("model.headers would have no effect, since no model file is SEG-Y or SU; remove it")
	}
	if (c.LengthUnits == "ft" || c.LengthUnits == "km") && !slices.ContainsFunc(all, func(p Property) bool { return p.Volume.LengthsFromFile }) {
		return fmt.Errorf("model.length_units = %q would have no effect, since it converts the lengths in a file, and these come from model.spacing and model.origin; "+
			"give those in metres, and remove it", c.LengthUnits)
	}
	return nil
}
