package earth

import (
	"context"
	"fmt"
	"regexp"

	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/internal/sys/unit"
)

// This file chooses the unit in which a velocity model is read. Programs copy a header along with its
// unit while they convert the values, so a stated unit is believed only if the values allow it.

const (
	auto = "auto"
	foot = unit.Foot
)

// minWaterPlanes is the number of planes of a subsample that prove a water layer. A single plane could
// be the top of a gradient.
const minWaterPlanes = 2

// velocityScale returns the factor to m/s of a model in those units, or 0 if they are unknown. For
// "auto" it goes by v, which is one of the model's values.
func velocityScale(units string, v float32) float64 {
	if units == auto {
		return metricScale(v)
	}
	return unit.Parse(units).FactorOf(unit.Velocity)
}

// metricScale returns 1000 for a value that is so small that it must be in km/s or g/cm³, and
// otherwise 1.
func metricScale(v float32) float64 {
	if v < 20 {
		return 1000
	}
	return 1
}

// resolveUnits returns the units in which to read a velocity model. They are those that model.units
// states, except that "auto" is resolved where the file states a unit or has its lengths in feet. If the
// file holds slowness, it sets vp to be converted as it is read.
func resolveUnits(ctx context.Context, vp *volume.Description, stated string) (string, error) {
	u := vp.Unit
	isVelocity := u.Quantity == unit.Velocity
	isMetric := isVelocity && u.Power == 1 && (u.Factor == 1 || u.Factor == 1000)
	if stated != auto || isMetric || !isVelocity && !vp.Feet {
		return stated, nil
	}
	l, err := readLayout(ctx, Property{Volume: *vp, Scale: 1}, 0)
	if err != nil {
		return "", err
	}
	if !isVelocity {
		return l.unitsOfFileInFeet(), nil
	}
	if u.InFeet && u.Power == 1 {
		return u.Name, l.checkNoMetricWater()
	}
	if deep := u.ToBase(l.coarse.planeMean(up(), 0)); leastMaximum < deep && deep < fastestRock {
		vp.Conversion, vp.Unit = u, unit.Parse("m/s")
	}
	return auto, nil
}

// startsWithSea reports whether a model has a layer of sea water at its top, in a unit of so many m/s.
func (l layout) startsWithSea(scale float64) bool {
	return l.coarse.leadingPlanes(down(), slowestSea/scale, fastestSea/scale) >= minWaterPlanes
}

// checkNoMetricWater refuses a model that states a unit in feet, but has water in a metric one.
func (l layout) checkNoMetricWater() error {
	for units, scale := range map[string]float64{"m/s": 1, "km/s": 1000} {
		if l.startsWithSea(scale) {
			return fmt.Errorf("%s states the unit %s, but starts with the velocity of sea water in %s. "+
				`Set model.units = %[3]q, or confirm the header with model.units = "ft/s" or "kft/s"`,
				nameOf(l.Description), l.Unit.Name, units)
		}
	}
	return nil
}

// unitsOfFileInFeet returns the unit of velocity of a file whose lengths are in feet, or "auto" if
// its values leave that open. They prove ft/s if they are too fast for rock in m/s. They prove a unit
// too if the top of the model has the velocity of sea water in it.
func (l layout) unitsOfFileInFeet() string {
	if bottom := l.coarse.planeMean(up(), 0); fastestRock < bottom && bottom < fastestRock/foot {
		return "ft/s"
	}
	for _, units := range []string{"ft/s", "kft/s", "m/s"} {
		if l.startsWithSea(velocityScale(units, 0)) {
			return units
		}
	}
	return auto
}

// notIntervalVelocity matches the labels of velocities that are averaged from the surface down.
var notIntervalVelocity = regexp.MustCompile(`(?i)\b(v?rms|v?nmo|stacking|average)\b`)

// headerWarnings warns if the header of a velocity model says that it holds something else, unless
// model.units confirms it.
func headerWarnings(vp volume.Description, stated string) []string {
	const remedy = "If it holds interval velocities, confirm their unit in model.units"
	switch {
	case stated != auto:
		return nil
	case vp.Unit.Name != "" && vp.Unit.Quantity != unit.Velocity:
		return []string{fmt.Sprintf("%s states the unit %.20q, which is not a known unit of velocity. %s",
			nameOf(vp), vp.Unit.Name, remedy)}
	case notIntervalVelocity.MatchString(vp.Label):
		return []string{fmt.Sprintf("%s is labelled %.40q, and such velocities need converting by the Dix formula. %s",
			nameOf(vp), vp.Label, remedy)}
	}
	return nil
}
