package earth_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/rtm/config"
)

func isotropic(t *testing.T, g grid.Grid, vp values) config.Model {
	m := config.Default().Model
	m.VP = *file(t, "vp.rsf", g, vp)
	return m
}

// A Gaussian turns a step in slowness into the error function.
func TestSmoothingIsAGaussianInSlowness(t *testing.T) {
	g := cube(40, 40, 40)
	for axis, sigma := range [...]float64{60, 60, 20} {
		c := isotropic(t, g, step(axis, 20, 2000, 4000))
		c.Smooth = []float64{60, 20}
		medium := propertiesOf(t, c)(g, &physics.Properties{Box: g.Box()})
		for i := range g.Box().All() {
			share := (1 + math.Erf((float64(i[axis])-19.5)*g.Spacing[axis]/sigma/math.Sqrt2)) / 2
			if got, want := cell(medium, i)[0], 1/((1-share)/2000+share/4000); math.Abs(got/want-1) > 0.003 {
				t.Fatalf("across axis %d, cell %v has %g m/s, want %g", axis, i, got, want)
			}
		}
	}
}

func TestSmoothingKeepsTheWaterAndItsBottom(t *testing.T) {
	g := line(60, 60)
	sea := func(water, rock float64) values {
		return func(i grid.Index) float64 {
			if i[grid.Z] < 8+i[grid.X]/4 {
				return water + 0.1*float64(i[grid.Z])
			}
			return rock * step(grid.Z, 52, 1, 1.3)(i)
		}
	}
	c := isotropic(t, g, sea(1490, 1900))
	c.Density, c.Smooth = file(t, "density.rsf", g, sea(1020, 2100)), []float64{30}
	medium := propertiesOf(t, c)(g, &physics.Properties{Box: g.Box()})
	for i := range g.Box().Slab(grid.Z, 0, 32).All() { // out of reach of the deep step
		if got := cell(medium, i); math.Abs(got[0]-sea(1490, 1900)(i))+math.Abs(got[1]-sea(1020, 2100)(i)) > 0.01 {
			t.Fatalf("cell %v has %g m/s and %g kg/m³", i, got[0], got[1])
		}
	}
	if got := cell(medium, grid.Index{30, 0, 50}); got[0] < 2000 || got[1] < 2200 {
		t.Errorf("above the deep step are %g m/s and %g kg/m³, as if it were not smoothed", got[0], got[1])
	}
}

func TestSmoothedValuesDoNotDependOnTheBox(t *testing.T) {
	g, random := cube(70, 12, 20), rand.New(rand.NewPCG(1, 2))
	c := isotropic(t, g, func(i grid.Index) float64 { return step(grid.Z, 3+i[grid.Y]/3, 1500, 2000+1000*random.Float64())(i) })
	c.Smooth = []float64{25}
	read := propertiesOf(t, c)
	for _, to := range []grid.Grid{g, g.Respaced(grid.Point{14, 17, 4})} {
		whole := read(to, &physics.Properties{Box: to.Box()})
		var box grid.Box
		for k := range 100 {
			for a, n := range to.Shape[:1+2*(1-min(k%5, 1))] { // windows that differ only in x share planes
				box.Min[a] = random.IntN(n)
				box.Max[a] = box.Min[a] + 1 + random.IntN(n-box.Min[a])
			}
			part := read(to, &physics.Properties{Box: box})
			for i := range box.All() {
				if cell(part, i) != cell(whole, i) {
					t.Fatalf("cell %v has %v in %v, and %v in the whole", i, cell(part, i), box, cell(whole, i))
				}
			}
		}
	}
}

func TestASmoothingLengthInAnotherUnitIsNoticed(t *testing.T) {
	c := isotropic(t, line(60, 41), marine)
	for length, phrases := range map[float64]string{0.1: "refusal|almost nothing", 1e5: "refusal|give metres", 50: "silence"} {
		c.Smooth = []float64{length}
		verdict(t, c, phrases)
	}
}
