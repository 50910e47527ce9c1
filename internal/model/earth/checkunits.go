package earth

import (
	"context"
	"fmt"
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
)

const (
	auto = "auto"
	foot = 0.3048 // m
)

// velocityScale returns the factor to m/s of a model in those units, or 0 if they are unknown. For
// "auto" it goes by v, which is one of the model's values.
func velocityScale(units string, v float32) float64 {
	if units == auto {
		return metricScale(v)
	}
	return map[string]float64{"m/s": 1, "km/s": 1000, "ft/s": foot}[units]
}

// metricScale returns 1000 for a value that is so small that it must be in km/s or g/cm³, and
// otherwise 1.
func metricScale(v float32) float64 {
	if v < 20 {
		return 1000
	}
	return 1
}

// velocityUnits returns the units in which to read a velocity model. They are those that model.units
// states, except that "auto" is resolved for a file that declares feet, where that can be done.
func velocityUnits(ctx context.Context, vp volume.Description, stated string) (string, error) {
	switch {
	case stated != auto:
		return stated, nil
	case vp.Unit == "ft/s":
		return vp.Unit, nil
	case vp.Feet:
		return unitsOfFileInFeet(ctx, vp)
	}
	return auto, nil
}

// unitsOfFileInFeet returns the unit of velocity of a file whose lengths are in feet, or "auto" if
// its values leave that open. They prove ft/s if they are too fast for rock in m/s. They prove either
// unit if the top of the model has the velocity of sea water in it.
func unitsOfFileInFeet(ctx context.Context, d volume.Description) (string, error) {
	l, err := readLayout(ctx, Property{Volume: d, Scale: 1}, 0)
	if err != nil {
		return "", err
	}
	const minWaterPlanes = 2 // A single plane could be the top of a gradient.
	bottom := l.coarse.planeMean(up(), 0)
	switch {
	case fastestRock < bottom && bottom < fastestRock/foot:
		return "ft/s", nil
	case l.coarse.leadingPlanes(down(), slowestSea/foot, fastestSea/foot) >= minWaterPlanes:
		return "ft/s", nil
	case l.coarse.leadingPlanes(down(), slowestSea, fastestSea) >= minWaterPlanes:
		return "m/s", nil
	}
	return auto, nil
}

// checkMetric refuses velocities that model.units = "auto" would take as metric, if there is evidence
// that they are in feet.
func checkMetric(d volume.Description, s summary) error {
	evidence := evidenceOfFeet(d, s)
	if evidence == "" {
		return nil
	}
	if s.scale != 1 {
		return fmt.Errorf("%s holds %s, which may be km/s or thousands of ft/s: %s. "+
			`Confirm km/s with model.units = "km/s", or convert the file to m/s`, nameOf(d), formatRange(s), evidence)
	}
	return fmt.Errorf("%s holds %s, which may be m/s or ft/s: %s. "+
		`Set model.units = "ft/s", or confirm m/s with model.units = "m/s"`, nameOf(d), formatRange(s), evidence)
}

// evidenceOfFeet says why velocities that could be metric may be in feet, or returns "".
func evidenceOfFeet(d volume.Description, s summary) string {
	const (
		waterInFeet   = 4500 // Water has about 4900 ft/s, so a model in feet is rarely slower.
		fastestCrust  = 7600 // m/s
		thinnestCrust = 5000 // m
	)
	slowest, fastest := s.scaledRange()
	isWhole := func(v float64) bool { return math.Abs(v-math.Round(v)) < 0.01 }
	switch {
	case d.Feet && (s.scale == 1 || slowest > waterInFeet):
		return "the file's lengths are feet"
	case slowest == fastest && !isWhole(slowest) && isWhole(slowest*foot):
		return "that is a round number of m/s in feet"
	case slowest < fastest && slowest > waterInFeet:
		return "only hard rock is that fast throughout"
	case slowest < fastest && fastest > fastestCrust && d.Grid.Extent()[grid.Z] < thinnestCrust:
		return "only the mantle is that fast"
	}
	return ""
}

// checkLengthUnits questions a grid that was taken to be in metres although the velocities are in
// ft/s. It refuses one whose lengths come from the file, and warns of one that comes from the keys.
func checkLengthUnits(d volume.Description, units string) (warnings []string, err error) {
	lengthsStated := d.Source.LengthUnits != "" && d.Source.LengthUnits != auto
	if units != "ft/s" || d.Feet || lengthsStated {
		return nil, nil
	}
	if d.LengthsFromFile {
		return nil, fmt.Errorf("%s is in ft/s, but does not flag its lengths as feet, and would have %v. "+
			`Set model.length_units to "ft", or to "m" if they are metres`, nameOf(d), d.Grid)
	}
	return []string{fmt.Sprintf(`model.units = "ft/s" converts velocities only, and the grid is taken as %v. `+
		"If its lengths are feet, give model.spacing and model.origin in metres; "+
		`model.length_units = "m" confirms that they are`, d.Grid)}, nil
}

// guessUnits names the first common unit in which the values would be those of rock, and says what
// to do about it.
func guessUnits(s summary) string {
	lo, hi := float64(s.min), float64(s.max)
	isRock := func(slowest, fastest float64) bool {
		return slowest > slowestMedium && fastest >= leastMaximum && fastest <= fastestRock
	}
	for _, units := range []string{"m/s", "km/s", "ft/s"} {
		scale := velocityScale(units, 0)
		if !isRock(lo*scale, hi*scale) {
			continue
		}
		advice := fmt.Sprintf("They look like %s: set model.units = %q", units, units)
		if units == "ft/s" {
			advice += ", and model.length_units for its lengths"
		}
		return advice
	}
	isSlowness := func(factor float64) bool { return isRock(factor/hi, factor/lo) }
	const convert = ": convert model.vp to m/s"
	switch {
	case isRock(lo/100, hi/100):
		return "They look like cm/s" + convert
	case isRock(lo*1000*foot, hi*1000*foot):
		return "They look like thousands of ft/s" + convert
	case isSlowness(1), isSlowness(1e3), isSlowness(1e6), isSlowness(1e6 * foot): // s/m, s/km, µs/m, µs/ft
		return "They look like slowness" + convert
	case isRock(1/math.Sqrt(hi), 1/math.Sqrt(lo)):
		return "They look like squared slowness" + convert
	}
	return "Check that model.vp is a velocity model, in one unit throughout and free of null values"
}
