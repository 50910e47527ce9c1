package demo

import (
	"math"

	"rtm.example/rtm/grid"
)

// The demo's earth model is 6 km long, 4 km wide and 3 km deep. Water lies over layered sediments,
// which a salt diapir in the middle has pushed up. Lengths are in metres, and velocities in m/s.
const (
	seaFloorDepth = 200.0
	waterVelocity = 1500.0
	saltVelocity  = 4000.0
)

func (k Kind) grid() grid.Grid {
	frame := grid.Aligned(grid.Point{})
	if k.ThreeD {
		return grid.Grid{Dims: 3, Shape: grid.Index{241, 161, 121}, Spacing: grid.Point{25, 25, 25}, Frame: frame}
	}
	return grid.Grid{Dims: 2, Shape: grid.Index{1201, 1, 601}, Spacing: grid.Point{5, 1, 5}, Frame: frame}
}

// A point is a position in the model, with x and y measured from the axis of the diapir.
type point struct {
	x, y, z float64
	// interfaceWidth is the distance over which the true model's interfaces are smoothed. It is just
	// enough to keep a dipping interface from diffracting at each step of the grid.
	interfaceWidth float64
}

// locate converts a position on the grid to a point.
func (k Kind) locate(p grid.Point) point {
	if k.ThreeD {
		return point{x: p[grid.X] - 3000, y: p[grid.Y] - 2000, z: p[grid.Z], interfaceWidth: 15}
	}
	return point{x: p[grid.X] - 3000, z: p[grid.Z], interfaceWidth: 3}
}

// properties returns the function that fills each volume, by the stem of its file's name. "true" is
// the velocity for modelling. "vp" is the migration velocity, which holds what velocity analysis
// could recover: the trend of the sediments, and the salt with a smoothed edge. With TTI its sea
// floor is as sharp as the true one.
func (k Kind) properties() map[string]func(point) float64 {
	all := map[string]func(point) float64{
		"true": func(p point) float64 { return p.velocity(p.interfaceWidth, p.interfaceWidth, p.layerFactor()) },
		"vp":   func(p point) float64 { return p.velocity(22+p.interfaceWidth, 22+p.interfaceWidth, 1) },
	}
	if !k.TTI {
		return all
	}
	all["vp"] = func(p point) float64 { return p.velocity(p.interfaceWidth, 22+p.interfaceWidth, 1) }
	all["epsilon"], all["delta"] = inSediment(0.22), inSediment(0.08)
	// The axis of symmetry is normal to the layers.
	all["tilt"] = func(p point) float64 {
		x, y := p.layerNormal()
		if k.ThreeD {
			return degrees(math.Atan(math.Hypot(x, y)))
		}
		return degrees(math.Atan(x))
	}
	if k.ThreeD {
		all["azimuth"] = func(p point) float64 {
			x, y := p.layerNormal()
			return degrees(math.Atan2(y, x))
		}
	}
	return all
}

// velocity returns the velocity with the sea floor and the salt's edge smoothed over those widths.
// Outside the salt it is multiplied by layerFactor. The sediments start 200 m/s faster than water,
// and have a vertical gradient of 0.65 s⁻¹.
func (p point) velocity(floorWidth, saltWidth, layerFactor float64) float64 {
	belowFloor := p.z - seaFloorDepth
	v := (waterVelocity + smoothStep(belowFloor, floorWidth)*(200+0.65*belowFloor)) * layerFactor
	return v + smoothStep(p.distanceIntoSalt(), saltWidth)*(saltVelocity-v)
}

// restoredDepth returns the depth that the sediment at p would have without the diapir's uplift and
// the regional dip. It is constant along each layer.
func (p point) restoredDepth() float64 {
	depthFraction := min(max((p.z-seaFloorDepth)/2100, 0), 1)
	uplift := 330 * gaussian(math.Hypot(p.x, p.y)/1100) * math.Sin(math.Pi*depthFraction)
	return p.z + uplift - 0.03*p.x*p.z/3000
}

// layerFactor returns the factor by which the reflectors change the velocity trend. At each of them
// the velocity jumps by 14%, up and down in turn, and it returns to the trend on both sides.
func (p point) layerFactor() float64 {
	depth := p.restoredDepth()
	factor := 1.0
	sign := 1.0
	for _, reflector := range [...]float64{430, 680, 900, 1170, 1420, 1700, 1980, 2300, 2620} {
		if d := depth - reflector; math.Abs(d) < 400 {
			factor *= 1 + 0.14*sign*(smoothStep(d, p.interfaceWidth)-0.5)*gaussian(d/90)
		}
		sign = -sign
	}
	return factor
}

// layerNormal returns the x and y components of the normal to the layers, scaled so that its z
// component is 1. That normal is the gradient of restoredDepth.
func (p point) layerNormal() (x, y float64) {
	difference := func(dx, dy, dz float64) float64 {
		return point{x: p.x + dx, y: p.y + dy, z: p.z + dz}.restoredDepth() - p.restoredDepth()
	}
	z := difference(0, 0, 1)
	return difference(1, 0, 0) / z, difference(0, 1, 0) / z
}

// inSediment returns a property that has some value in the sediments, and is 0 in water and salt. It
// jumps at the sea floor and at the salt's edge.
func inSediment(value float64) func(point) float64 {
	return func(p point) float64 {
		if p.z <= seaFloorDepth || p.distanceIntoSalt() > 0 {
			return 0
		}
		return value
	}
}

// distanceIntoSalt returns about how far p is inside the salt. It is negative outside. The salt is
// an ellipsoid centred at a depth of 1350 m, narrower at the top, and with three shallow lobes.
func (p point) distanceIntoSalt() float64 {
	z := (p.z - 1350) / 520
	radius := 850 * (1 + 0.3*math.Tanh(z))
	lobes := 0.07 * math.Sin(3*math.Atan2(z, p.x/radius)+0.6) * gaussian(p.y/radius)
	return 600 * (1 + lobes - math.Hypot(math.Hypot(p.x, p.y)/radius, z))
}

// smoothStep rises from 0 to 1 as the distance goes from well below −width to well above width.
func smoothStep(distance, width float64) float64 { return 0.5 + 0.5*math.Tanh(distance/width) }

func gaussian(x float64) float64 { return math.Exp(-x * x) }

func degrees(radians float64) float64 { return radians * 180 / math.Pi }
