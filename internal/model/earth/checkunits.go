package earth

import (
	"fmt"
	"math"
	"strings"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/internal/sys/unit"
)

// checkMetric refuses velocities that model.units = "auto" would take as metric, if there is evidence
// that they are in feet.
func checkMetric(d volume.Description, s summary) error {
	evidence := evidenceOfFeet(d, s)
	headerConfirms := d.Unit.Power == 1 && d.Unit.FactorOf(unit.Velocity) == s.scale
	if evidence == "" || headerConfirms {
		return nil
	}
	if s.scale != 1 {
		return fmt.Errorf("%s holds %s, which may be km/s or thousands of ft/s: %s. "+
			`Set model.units = "kft/s", or confirm km/s with model.units = "km/s"`, nameOf(d), formatRange(s), evidence)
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
	lengthsStated := d.LengthUnitStated || d.Source.LengthUnits != "" && d.Source.LengthUnits != auto
	if !unit.Parse(units).InFeet || d.Feet || lengthsStated {
		return nil, nil
	}
	if d.LengthsFromFile {
		return nil, fmt.Errorf("%s is in %s, but does not flag its lengths as feet, and would have %v. "+
			`Set model.length_units to "ft", or to "m" if they are metres`, nameOf(d), units, d.Grid)
	}
	return []string{fmt.Sprintf("model.units = %q converts velocities only, and the grid is taken as %v. "+
		"If its lengths are feet, give model.spacing and model.origin in metres; "+
		`model.length_units = "m" confirms that they are`, units, d.Grid)}, nil
}

// isRock reports whether a range of velocities in m/s is that of rock.
func isRock(slowest, fastest float64) bool {
	return slowest > slowestMedium && fastest >= leastMaximum && fastest <= fastestRock
}

// guessUnits names the first common unit in which the values would be those of rock, and says what
// to do about it. It returns "" if there is none.
func guessUnits(s summary) string {
	lo, hi := float64(s.min), float64(s.max)
	for _, units := range []string{"m/s", "km/s", "ft/s", "kft/s"} {
		u := unit.Parse(units)
		if !isRock(lo*u.Factor, hi*u.Factor) {
			continue
		}
		advice := fmt.Sprintf("They look like %s: set model.units = %q", units, units)
		if u.InFeet {
			advice += ", and model.length_units for its lengths"
		}
		return advice
	}
	if isRock(lo/100, hi/100) {
		return "They look like cm/s: convert model.vp to m/s"
	}
	return guessSlowness(s)
}

// guessSlowness is [guessUnits] for the units of slowness and of squared slowness. If several would
// give rock, it names them all, unless one of them gives sea water too.
func guessSlowness(s summary) string {
	var forms []string
	for _, units := range []string{"s/m", "s/km", "µs/m", "µs/ft", "s²/m²", "s²/km²"} {
		u := unit.Parse(units)
		slowest := u.ToBase(float64(s.max))
		if !isRock(slowest, u.ToBase(float64(s.min))) {
			continue
		}
		form := map[int]string{-1: "slowness in ", -2: "squared slowness in "}[u.Power] + units
		if slowestSea <= slowest && slowest <= fastestSea {
			forms = []string{form}
			break
		}
		forms = append(forms, form)
	}
	if forms == nil {
		return ""
	}
	return "They look like " + strings.Join(forms, ", or ") + ": convert model.vp to m/s"
}
