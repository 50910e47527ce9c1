// Package specular estimates how much of a shot's illumination comes back in its traces.
//
// A shot illuminates far more of a reflector than its receivers record: a streamer sees only what lies
// behind the source, and a mute removes the wide angles. Dividing the stack by all the illumination
// would therefore dim it by a factor that changes with depth and with angle. This package follows the
// specular reflection from a level reflector at each cell, through a model that varies only with
// depth, and says whether it reaches a live part of a trace.
//
// The estimate depends on the geometry and the model alone, never on the traces' samples.
package specular

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/spread"
)

// LeastObliquity is cos² 70°. The backscatter filter weakens a reflection by cos²θ, and that is not
// undone beyond this, because little but backscatter is left there.
const LeastObliquity = 0.117

// A Shot holds what the estimate needs to know of one shot.
type Shot struct {
	Grid      grid.Grid
	Source    grid.Point
	Receivers []grid.Point
	// Spread is the surface that the receivers form.
	Spread *spread.Spread
	// Frequency is the wavelet's dominant frequency, in Hz.
	Frequency float64
	// Speeds holds the model under the shot, at each depth of the grid from the index Top down.
	Speeds []Speeds
	Top    int
	// Live returns the factor, from 0 to 1, that the mutes and the end of the record leave of an event
	// with that travel time at that offset.
	Live func(offset, travelTime float64) float64
}

// Speeds are the vertical and the normal-moveout velocity at one depth, in m/s.
type Speeds struct{ Vertical, NMO float64 }

// Reflections describes the specular reflections of one shot. It is safe for concurrent use.
type Reflections struct {
	grid   grid.Grid
	source grid.Point
	top    int
	ground *ground
	// rays has an entry for every knotSpacing-th depth.
	rays []rays
	// step is the horizontal distance in metres between the entries of the rays' tables.
	step float64
}

// knotSpacing is the number of cells between the depths at which the estimate is made. It is smooth,
// and is interpolated between them.
const knotSpacing = 4

// New prepares the estimate for a shot that has at least one receiver.
func New(s Shot) *Reflections {
	const distances = 256
	var farthest, receiverDepth float64
	for _, p := range s.Receivers {
		farthest = max(farthest, math.Hypot(p[grid.X]-s.Source[grid.X], p[grid.Y]-s.Source[grid.Y]))
		receiverDepth += p[grid.Z] / float64(len(s.Receivers))
	}
	r := &Reflections{
		grid:   s.Grid,
		source: s.Source,
		top:    s.Top,
		ground: newGround(s),
		step:   max(farthest/distances, s.Grid.Spacing[grid.X]/2),
	}
	count := int(farthest/r.step) + 2
	var down, up leg
	for k := 0; k < len(s.Speeds)+knotSpacing; k++ {
		speeds := s.Speeds[min(k, len(s.Speeds)-1)]
		dz := s.Grid.Spacing[grid.Z]
		depth := float64(s.Top+k) * dz
		down.descend(speeds, min(depth-s.Source[grid.Z], dz))
		up.descend(speeds, min(depth-receiverDepth, dz))
		if k%knotSpacing == 0 {
			r.rays = append(r.rays, traceRays(s, down.atLeast(speeds, dz), up.atLeast(speeds, dz), speeds, r.step, count))
		}
	}
	return r
}

// A Reflection describes the specular reflection from one cell.
type Reflection struct {
	// Covered is the share of it that reaches the receivers, from 0 to 1. Recorded is the share that the
	// mutes and the end of the record also leave, with their edges blurred.
	Covered, Recorded float32
	// Obliquity is cos²θ of its angle, and at least LeastObliquity.
	Obliquity float32
}

// Column fills in the reflections from the cells of a column, from the cell top downward. That cell
// must not lie above Shot.Top.
func (r *Reflections) Column(top grid.Index, reflections []Reflection) {
	p := r.grid.Position(top)
	r.columnAt(p[grid.X], p[grid.Y], top[grid.Z], reflections)
}

// columnAt is Column for any position in plan view, from the depth index first downward.
func (r *Reflections) columnAt(x, y float64, first int, reflections []Reflection) {
	dx, dy := x-r.source[grid.X], y-r.source[grid.Y]
	entry := math.Sqrt(dx*dx+dy*dy) / r.step
	at := func(knot int) Reflection {
		rays := &r.rays[knot]
		covered := r.ground.shareAround(x+rays.upOverDown*dx, y+rays.upOverDown*dy, rays.fresnelRadius)
		return Reflection{
			Covered:   float32(covered),
			Recorded:  float32(covered) * (1 + rays.trust*(interpolate(rays.live, entry)-1)),
			Obliquity: 1 + rays.trust*(interpolate(rays.obliquity, entry)-1),
		}
	}
	knot, past := (first-r.top)/knotSpacing, (first-r.top)%knotSpacing
	above, below := at(knot), at(knot+1)
	for z := range reflections {
		if past == knotSpacing {
			knot, past = knot+1, 0
			above, below = below, at(knot+1)
		}
		fraction := float32(past) / knotSpacing
		reflections[z] = Reflection{
			Covered:   above.Covered + fraction*(below.Covered-above.Covered),
			Recorded:  above.Recorded + fraction*(below.Recorded-above.Recorded),
			Obliquity: above.Obliquity + fraction*(below.Obliquity-above.Obliquity),
		}
		past++
	}
}

// interpolate reads a table linearly, and continues its last entry.
func interpolate(table []float32, position float64) float32 {
	i := int(position)
	if i >= len(table)-1 {
		return table[len(table)-1]
	}
	return table[i] + float32(position-float64(i))*(table[i+1]-table[i])
}
