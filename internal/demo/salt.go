package demo

import (
	"math"

	"rtm.example/rtm/grid"
)

// The demo's earth is 6 km by 3 km: water, then sediments that a salt diapir has pushed up.
const (
	seaFloor     = 200.0 // m
	waterSpeed   = 1500.0
	saltSpeed    = 4000.0
	saltX, saltZ = 3000.0, 1350.0 // its centre
)

func earthGrid() grid.Grid {
	return grid.Grid{Dims: 2, Shape: grid.Index{1201, 1, 601}, Spacing: grid.Point{5, 1, 5}, Frame: grid.Aligned(grid.Point{})}
}

// velocity returns the true velocity at a position or, if smooth, what a velocity
// builder would know of it: the sediments' trend, and the salt with a soft edge.
func velocity(x, z float64, smooth bool) float64 {
	edge := 3.0 // m; just enough to keep the grid's staircase from diffracting
	if smooth {
		edge = 25
	}
	step := func(distance float64) float64 { return 0.5 + 0.5*math.Tanh(distance/edge) }
	v := waterSpeed + step(z-seaFloor)*(200+0.65*(z-seaFloor))
	if !smooth {
		uplift := 330 * math.Exp(-math.Pow((x-saltX)/1100, 2)) * math.Sin(math.Pi*min(max((z-seaFloor)/2100, 0), 1))
		depth := z + uplift - 0.03*(x-saltX)*z/3000
		for i, top := range []float64{430, 680, 900, 1170, 1420, 1700, 1980, 2300, 2620} {
			v *= 1 + 0.07*float64(1-i%2*2)*(step(depth-top)-0.5)*math.Exp(-math.Pow((depth-top)/90, 2))*2
		}
	}
	return v + step(saltDistance(x, z))*(saltSpeed-v)
}

// saltDistance returns about how far inside the salt a position is.
func saltDistance(x, z float64) float64 {
	dx, dz := (x-saltX)/850, (z-saltZ)/520
	dx /= 1 + 0.3*math.Tanh(dz) // narrower at the top
	angle := math.Atan2(dz, dx)
	return 600 * (1 + 0.07*math.Sin(3*angle+0.6) - math.Hypot(dx, dz))
}
