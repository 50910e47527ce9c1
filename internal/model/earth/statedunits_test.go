package earth_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/rtm/config"
)

const foot = 0.3048

// labelled writes f on a line as RSF, with lengths in units of so many metres, and more header entries.
func labelled(t *testing.T, metres float64, entries string, f values) *config.Property {
	g := line(60, 41)
	header := fmt.Appendf(nil, "n1=41 d1=%g n2=60 d2=%g o2=%g %s in=stdin\n\f\f\x04", 5/metres, 10/metres, 1000/metres, entries)
	b, _ := binary.Append(header, binary.LittleEndian, sample(g, f))
	path := filepath.Join(t.TempDir(), "p.rsf")
	if err := os.WriteFile(path, b, 0o666); err != nil {
		t.Fatal(err)
	}
	return &config.Property{Path: path}
}

// converted returns the values (f/unit)^power.
func converted(f values, unit, power float64) values {
	return func(i grid.Index) float64 { return math.Pow(f(i)/unit, power) }
}

func slowRock(i grid.Index) float64 { return float64(1200 + 20*i[grid.Z]) }
func hardRock(i grid.Index) float64 { return float64(5000 + 20*i[grid.Z]) }

func TestTheUnitsThatAHeaderStatesAreBelieved(t *testing.T) {
	for _, c := range []struct {
		entries             string
		metres, unit, power float64
	}{
		{`unit1=kft unit2=kft unit="kft/s"`, 1000 * foot, 1000 * foot, 1},
		{`unit1=KM unit2=KM unit="KFT/SEC"`, 1000, 1000 * foot, 1},
		{`unit1=Feet unit2=Feet unit="Feet/Second"`, foot, foot, 1},
		{`unit1=m unit2=m unit="ft/s"`, 1, foot, 1},
		{`unit1=ft unit2=ft unit="m/s"`, foot, 1, 1},
		{`unit1=kft unit="km/s"`, 1000 * foot, 1000, 1},
		{`unit1=cm unit2=cm unit="cm/s"`, 0.01, 0.01, 1},
		{`label1="Depth (ft)" label2="Distance [ft]" label="Velocity, ft/s"`, foot, foot, 1},
		{`label1="depth in km" label2="x_km" label="Vp (km s-1)"`, 1000, 1000, 1},
		{`unit="s/m"`, 1, 1, -1},
		{`unit="us/ft"`, 1, 1e6 * foot, -1},
		{`label="Slowness squared (s^2/km^2)"`, 1, 1000, -2},
	} {
		for _, vp := range []values{slowRock, hardRock} {
			keys := config.Default().Model
			keys.VP = *labelled(t, c.metres, c.entries, converted(vp, c.unit, c.power))
			t.Log(c.entries)
			m := load(t, keys)
			lo, hi := vp(grid.Index{}), vp(grid.Index{0, 0, 40})
			if math.Abs(m.Min-lo)+math.Abs(m.Max-hi) > 0.01 || m.Volume.Grid != line(60, 41) || len(m.Warnings) > 0 {
				t.Errorf("%s: got %g to %g m/s on %v, and %q", c.entries, m.Min, m.Max, m.Volume.Grid, m.Warnings)
			}
		}
	}
}

func TestAUnitThatTheValuesContradictIsNotBelieved(t *testing.T) {
	c := config.Default().Model
	marine := underWater(1500, 1600, 20)
	c.VP = *labelled(t, 1, `unit="km/s"`, marine)
	if m := load(t, c); m.Min != 1500 {
		t.Errorf("the slowest velocity is %g", m.Min)
	}
	for _, entries := range []string{`unit1=m unit="ft/s"`, `unit1=m unit="kft/s"`} {
		c.VP, c.Units = *labelled(t, 1, entries, marine), "auto"
		verdict(t, c, `refusal|ft/s|model.units = "m/s"`)
		c.Units = "m/s"
		verdict(t, c, "silence")
	}
	for _, entries := range []string{`unit="g/cc"`, `unit="mph"`, `label="RMS velocity"`} {
		c.VP, c.Units = *labelled(t, 1, entries, onLand), "auto"
		verdict(t, c, "warning|model.units")
		c.Units = "m/s"
		verdict(t, c, "silence")
	}
}

func TestTheOtherParametersMayStateTheirUnitsToo(t *testing.T) {
	c := shale(t, line(60, 41), uniform)
	c.Density = labelled(t, 1, `unit="LB/FT3"`, converted(onLand, 16.018463, 1))
	c.Epsilon = labelled(t, 1, `label="Epsilon (%)"`, step(grid.Z, 9, 0.5, 0.9))
	c.Delta = number(0)
	for entries, unit := range map[string]float64{`unit=Radians`: 180 / math.Pi, `label="Tilt (deg)"`: 1} {
		c.Tilt = labelled(t, 1, entries, converted(step(grid.Z, 9, 1, 3), unit, 1))
		m := load(t, c)
		if math.Abs(m.Density.Min-2000) > 0.01 || math.Abs(m.Epsilon.Max-0.009) > 1e-8 || math.Abs(m.Tilt.Max-3) > 1e-5 {
			t.Errorf("%s: got the density %g, epsilon %g and tilt %g", entries, m.Density.Min, m.Epsilon.Max, m.Tilt.Max)
		}
	}
}

func TestSlownessIsNamed(t *testing.T) {
	g := line(60, 41)
	marine := underWater(1500, 1600, 20)
	for _, c := range []struct {
		vp      values
		phrases string
	}{
		{converted(marine, 1000, -2), "like squared slowness"},
		{converted(marine, 1, -2), "like squared slowness"},
		{converted(marine, 1000, -1), "like slowness"},
		{converted(onLand, 1000, -2), "squared slowness"},
		{converted(func(i grid.Index) float64 { return float64(1000 + 50*i[grid.Z]) }, 1000, -1), "like slowness"},
	} {
		verdict(t, modelOf(t, "vp.npy", g, c.vp), "refusal|"+c.phrases)
	}
}

func TestAModelInTimeIsRefused(t *testing.T) {
	c := config.Default().Model
	for _, entries := range []string{`label1=Time`, `label1="TWT (ms)"`, `unit1=MS unit2=m`, `label1=Time unit2=m`} {
		c.VP, c.LengthUnits = *labelled(t, 1, entries, onLand), "auto"
		verdict(t, c, "refusal|in time|to depth|model.length_units")
		c.LengthUnits = "m"
		verdict(t, c, "silence")
	}
}
