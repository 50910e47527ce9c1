package demo

import (
	"math"

	"rtm.example/rtm/grid"
)

// The demo's earth is 6 km long, 4 km wide and 3 km deep: water, then sediments that a salt diapir has pushed up.
const (
	seaFloor   = 200.0 // m
	waterSpeed = 1500.0
	saltSpeed  = 4000.0
)

func (k Kind) grid() grid.Grid {
	if k.ThreeD {
		return grid.Grid{Dims: 3, Shape: grid.Index{241, 161, 121}, Spacing: grid.Point{25, 25, 25}, Frame: grid.Aligned(grid.Point{})}
	}
	return grid.Grid{Dims: 2, Shape: grid.Index{1201, 1, 601}, Spacing: grid.Point{5, 1, 5}, Frame: grid.Aligned(grid.Point{})}
}

// A place is a position, with x and y measured from the diapir.
type place struct {
	x, y, z float64
	sharp   float64 // the width of a true interface, m: just enough to keep the grid's staircase from diffracting
}

func (k Kind) place(p grid.Point) place {
	if k.ThreeD {
		return place{p[grid.X] - 3000, p[grid.Y] - 2000, p[grid.Z], 15}
	}
	return place{p[grid.X] - 3000, 0, p[grid.Z], 3}
}

// properties returns the volumes by file name. vp is what a velocity builder would
// know of the true velocity: the sediments' trend, and the salt with a soft edge.
func (k Kind) properties() map[string]func(place) float64 {
	all := map[string]func(place) float64{
		"true": func(p place) float64 { return p.velocity(p.sharp, p.layering()) },
		"vp":   func(p place) float64 { return p.velocity(22+p.sharp, 1) },
	}
	if k.TTI {
		all["epsilon"] = func(p place) float64 { return 0.22 * p.shale() }
		all["delta"] = func(p place) float64 { return 0.12 * p.shale() }
		all["tilt"] = func(p place) float64 {
			x, y := p.lean()
			if k.ThreeD {
				x = math.Hypot(x, y)
			}
			return degrees(math.Atan(x))
		}
	}
	if k.TTI && k.ThreeD {
		all["azimuth"] = func(p place) float64 {
			x, y := p.lean()
			return degrees(math.Atan2(y, x))
		}
	}
	return all
}

func (p place) velocity(edge, layering float64) float64 {
	v := (waterSpeed + step(p.z-seaFloor, edge)*(200+0.65*(p.z-seaFloor))) * layering
	return v + step(p.inSalt(), edge)*(saltSpeed-v)
}

// age returns the depth at which the sediment here lies far from the diapir.
func (p place) age() float64 {
	uplift := 330 * bell(math.Hypot(p.x, p.y)/1100) * math.Sin(math.Pi*min(max((p.z-seaFloor)/2100, 0), 1))
	return p.z + uplift - 0.03*p.x*p.z/3000
}

// layering returns the factor by which thin layers change the trend: a jump up or down at each, which then fades.
func (p place) layering() float64 {
	factor, age := 1.0, p.age()
	for i, top := range [...]float64{430, 680, 900, 1170, 1420, 1700, 1980, 2300, 2620} {
		if d := age - top; math.Abs(d) < 400 {
			factor *= 1 + 0.14*float64(1-i%2*2)*(step(d, p.sharp)-0.5)*bell(d/90)
		}
	}
	return factor
}

// lean returns the horizontal part of the normal to the layers, over its vertical part.
func (p place) lean() (x, y float64) {
	change := func(dx, dy, dz float64) float64 { return place{x: p.x + dx, y: p.y + dy, z: p.z + dz}.age() - p.age() }
	return change(1, 0, 0) / change(0, 0, 1), change(0, 1, 0) / change(0, 0, 1)
}

// shale returns how anisotropic the rock is, from 0 in water and salt to 1.
func (p place) shale() float64 { return step(p.z-seaFloor-350, 120) * step(-p.inSalt()-100, 70) }

// inSalt returns about how far inside the salt a place is.
func (p place) inSalt() float64 {
	z := (p.z - 1350) / 520
	width := 850 * (1 + 0.3*math.Tanh(z)) // narrower at the top
	return 600 * (1 + 0.07*math.Sin(3*math.Atan2(z, p.x/width)+0.6)*bell(p.y/width) - math.Hypot(math.Hypot(p.x, p.y)/width, z))
}

func step(distance, width float64) float64 { return 0.5 + 0.5*math.Tanh(distance/width) }
func bell(x float64) float64               { return math.Exp(-x * x) }
func degrees(radians float64) float64      { return radians * 180 / math.Pi }
