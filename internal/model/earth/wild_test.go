package earth_test

import (
	"fmt"
	"testing"

	"rtm.example/rtm/grid"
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
