package earth_test

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/earth"
	"rtm.example/rtm/internal/wave/physics"
)

// slope is air down to index x/2 of line(60, 41), over rock that gets faster with depth.
func slope(air, unit float64) values {
	return func(i grid.Index) float64 {
		return unit * step(grid.Z, i[grid.X]/2, air, 2000+10*float64(i[grid.Z]))(i)
	}
}

func elevations(t *testing.T, table string) string {
	path := filepath.Join(t.TempDir(), "surface.txt")
	if err := os.WriteFile(path, []byte(table), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAirIsRefusedOrReplacedByTheRockBelow(t *testing.T) {
	g := line(60, 41)
	for _, air := range []float64{0, 340, math.NaN(), -999.25} {
		for _, unit := range []float64{1, 1e-3} {
			c := isotropic(t, g, slope(air, unit))
			verdict(t, c, "refusal|model.surface")
			c.Surface, c.Density = elevations(t, "1000 2.5\n1590 -142\n"), file(t, "density.rsf", g, slope(1.2, 1))
			verdict(t, c, "silence")
			if m := load(t, c); math.Abs(m.Slowest-2000) > 0.01 {
				t.Errorf("with air of %g the slowest velocity is %g", air, m.Slowest)
			}
			medium := propertiesOf(t, c)(g, &physics.Properties{Box: g.Box()})
			for i := range g.Box().All() {
				if got, want := cell(medium, i), 2000+10*float64(max(i[grid.Z], i[grid.X]/2)); math.Abs(got[0]-want)+math.Abs(got[1]-want) > 0.01 {
					t.Fatalf("with air of %g, cell %v has %v, want %g", air, i, got[:2], want)
				}
			}
		}
	}
}

func TestASurfaceOnAnotherDatumIsNoticed(t *testing.T) {
	c := isotropic(t, line(60, 41), slope(340, 1))
	for table, phrases := range map[string]string{
		"1000 400\n1590 255\n":   "refusal|z = -400 to -255 m|data.datum",
		"1000 -200\n1590 -345\n": "refusal|data.datum",
		"1000 40\n1590 -105\n":   "refusal|rises above|data.datum|model.trust_surface",
		"1000 2.5\n1590 -105\n":  "warning|holds air up to|data.datum",
	} {
		c.Surface = elevations(t, table)
		verdict(t, c, phrases)
	}
}

func TestMaxDepthHidesWhatLiesBelow(t *testing.T) {
	g := line(60, 41)
	c := isotropic(t, g, step(grid.Z, 21, 2000, 5500))
	c.Density = file(t, "density.rsf", g, step(grid.Z, 21, 2000, math.NaN()))
	m, err := earth.Loader{MaxDepth: new(98.0)}.Load(t.Context(), c, 1)
	if err != nil || m.Fastest != 2000 || m.Volume.Grid.Shape[grid.Z] != 21 || m.Fingerprint()["propagation.max_depth"] != "100" {
		t.Errorf("got %v up to %g m/s, %v", m.Volume.Grid, m.Fastest, err)
	}
	if _, err := (earth.Loader{MaxDepth: new(3.0)}).Load(t.Context(), c, 1); err == nil {
		t.Error("a depth in kilometres was taken")
	}
}
