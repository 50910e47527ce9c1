package unit_test

import (
	"math"
	"testing"

	"rtm.example/rtm/internal/sys/unit"
)

func TestFourOfEachUnitInItsBaseUnit(t *testing.T) {
	for name, want := range map[string]float64{
		"Metres": 4, "KM": 4000, "kft": 1219.2, "ms": 0.004, "µs": 4e-6, "m s-1": 4, "Feet per second": 1.2192,
		"m/ms": 4000, "s/km": 250, "US/FT": 76200, "s**2/m**2": 0.5, "(s/km)²": 500, "g/cm^3": 4000, "kg m-3": 4,
		"ppg": 479.3057, "Rad": 229.1831, "%": 0.04,
	} {
		if got := unit.Parse(name).ToBase(4); !(math.Abs(got/want-1) < 1e-6) {
			t.Errorf("4 %s is %g, want %g", name, got, want)
		}
	}
	for _, name := range []string{"", "mph", "m/m", "m2/s2", "km/"} {
		if u := unit.Parse(name); u.Quantity != unit.Unknown {
			t.Errorf("%q is taken for %+v", name, u)
		}
	}
}

func TestALabelIsSplitIntoSubjectAndUnit(t *testing.T) {
	for label, want := range map[string][2]string{
		"Depth (km)": {"depth", "km"}, "x_ft": {"x", "ft"}, "Velocity in m/s": {"velocity", "m/s"},
		"Elevation [ft MSL]": {"elevation", "ft"}, "X line": {"x line", ""}, "S": {"s", ""}, "": {"", ""},
	} {
		if subject, u := unit.InLabel(label); [2]string{subject, u.Name} != want {
			t.Errorf("%q has the subject %q and the unit %q", label, subject, u.Name)
		}
	}
}
