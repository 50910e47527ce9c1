package earth_test

import (
	"fmt"
	"strings"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/earth"
)

func TestAWildVelocityIsNamedWithItsPlace(t *testing.T) {
	for _, g := range []grid.Grid{line(20, 11), cube(20, 3, 11)} {
		for _, unit := range []float64{1, 1000} {
			for _, wild := range []float64{1e6, 1e30, 12000, 15} {
				c := modelOf(t, "vp.npy", g, func(i grid.Index) float64 {
					if i == (grid.Index{17, 0, 9}) {
						return wild / unit
					}
					return onLand(i) / unit
				})
				verdict(t, c, "refusal|in 1 of|cell [17, |9] (x = ")
			}
		}
	}
}

func TestColumnsInAnotherUnitAreRefused(t *testing.T) {
	soft := underWater(1500, 1600, 10)
	for _, g := range []grid.Grid{line(30, 41), cube(30, 2, 41)} {
		for name, unit := range map[string]float64{"ft/s": foot, "km/s": 1000} {
			for _, x := range [][2]int{{0, 0}, {17, 17}, {20, 59}} {
				c := modelOf(t, "vp.npy", g, func(i grid.Index) float64 {
					if x[0] <= i[grid.X] && i[grid.X] <= x[1] {
						return soft(i) / unit
					}
					return soft(i)
				})
				for _, c.Units = range []string{"auto", "m/s"} {
					verdict(t, c, fmt.Sprint("refusal|mixes|", name, "|column"))
				}
			}
		}
	}
	// A vertical contact between two rocks may have the ratio of metres to feet by chance.
	verdict(t, modelOf(t, "vp.sgy", line(60, 41), step(grid.X, 30, 1500, 4920)), "silence")
}

func TestALoneCellFarFromItsNeighboursIsWarnedOf(t *testing.T) {
	for _, g := range []grid.Grid{line(20, 11), cube(20, 3, 11)} {
		with := func(odd float64) values {
			return func(i grid.Index) float64 {
				if i == (grid.Index{17, 0, 9}) {
					return odd
				}
				return onLand(i)
			}
		}
		for odd, phrases := range map[float64]string{7500: "warning|7500|cell [17, ", 500: "warning|500", 4500: "silence"} {
			verdict(t, modelOf(t, "vp.npy", g, with(odd)), phrases)
		}
		c := modelOf(t, "vp.npy", g, onLand)
		c.Density = file(t, "density.npy", g, with(9999))
		verdict(t, c, "warning|model.density|9999|cell [17, ")
	}
}

func TestAColumnUnlikeItsNeighboursIsNamed(t *testing.T) {
	marine := underWater(1500, 1600, 60)
	for _, g := range []grid.Grid{line(30, 41), cube(30, 5, 41)} {
		with := func(f values, first, last, top int, odd float64) values {
			return func(i grid.Index) float64 {
				if first <= i[grid.X] && i[grid.X] <= last && i[grid.Y] == g.Shape[grid.Y]/2 && i[grid.Z] >= top {
					return odd
				}
				return f(i)
			}
		}
		for _, c := range []struct {
			vp      values
			phrases string
		}{
			{with(marine, 17, 17, 0, 7000), "refusal|column|7000|cell [17, "},
			{with(marine, 17, 17, 0, 2200), "refusal|column|2200|cell [17, "},
			{with(marine, 17, 18, 0, 7000), "refusal|column|cell [17, "},
			{with(marine, 0, 0, 0, 7000), "refusal|column|cell [0, "},
			{with(onLand, 17, 17, 0, 5000), "warning|column|dyke"},
			{with(marine, 17, 17, 15, 5500), "silence"},
			{step(grid.X, 15, 2000, 3000), "silence"},
			{step(grid.X, 28, 1500, 3000), "silence"},
		} {
			verdict(t, modelOf(t, "vp.sgy", g, c.vp), c.phrases)
		}
	}
}

func TestOneWildThomsenValueIsNotCalledAPercentage(t *testing.T) {
	g := line(60, 41)
	c := shale(t, g, uniform)
	for odd, outcome := range map[float64]string{0.9: "warning", 5: "refusal"} {
		c.Epsilon = file(t, "epsilon.npy", g, func(i grid.Index) float64 {
			return map[bool]float64{true: odd, false: 0.2}[i == grid.Index{40, 0, 20}]
		})
		verdict(t, c, outcome+"|cell [40, 20]|neighbours")
		if m, err := earth.Load(t.Context(), c, 1); strings.Contains(fmt.Sprint(m.Warnings, err), "per cent") {
			t.Errorf("one cell of %g is called a percentage", odd)
		}
	}
}
