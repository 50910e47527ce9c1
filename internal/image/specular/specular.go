// Package specular estimates how much of a shot's illumination comes back in its traces.
//
// A shot illuminates far more of a reflector than its receivers record: a streamer sees only what lies
// behind the source, and a mute removes the wide angles. Dividing the stack by all the illumination
// would therefore dim it by a factor that changes with depth and with dip.
//
// [Rays] follows the specular reflection from a cell, through a model that varies only with depth, and says
// whether it reaches a live part of a trace. A [Table] sums that over the shots for several dips, and in the end
// divides the image by the recorded fraction.
package specular

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/spatial/r3"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/spread"
)

// LeastSquaredCosine is cos² 70°. The backscatter filter weakens a reflection by cos²θ, and that is not
// undone beyond this, because little but backscatter is left there.
const LeastSquaredCosine = 0.117

// A Shot holds what the estimate needs to know of one shot.
type Shot struct {
	// Grid is that of the mesh.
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

// Rays describes the specular reflections of one shot. It is safe for concurrent use.
type Rays struct {
	grid   grid.Grid
	source grid.Point
	live   func(offset, travelTime float64) float64
	// coverage is nil if no rays are followed, and everywhere then has the reflection uniform.
	coverage *coverage
	uniform  Level
	// depths has an entry for each depth of the grid from the index top down. Each is computed when it is first
	// needed, since without gathers only the depths of the nodes are.
	depths []func() *depthRays
	top    int
}

// Uniform returns the rays of a shot on a mesh whose receivers form no surface. That fraction of every reflection
// counts as recorded, at normal incidence.
func Uniform(mesh grid.Grid, recorded float64) *Rays {
	return &Rays{grid: mesh, uniform: Level{Covered: 1, Widest: 1, Recorded: recorded, squaredCosine: 1}}
}

// New prepares the estimate for a shot that has at least one receiver.
func New(s Shot) *Rays {
	var farthest, receiverDepth float64
	for _, p := range s.Receivers {
		farthest = max(farthest, math.Hypot(p[grid.X]-s.Source[grid.X], p[grid.Y]-s.Source[grid.Y]))
		receiverDepth += p[grid.Z] / float64(len(s.Receivers))
	}
	r := &Rays{grid: s.Grid, source: s.Source, live: s.Live, coverage: newCoverage(s), top: s.Top}
	dz := s.Grid.Spacing[grid.Z]
	var down, up leg
	for k, speeds := range s.Speeds {
		depth := float64(s.Top+k) * dz
		down.descend(speeds, min(depth-s.Source[grid.Z], dz))
		up.descend(speeds, min(depth-receiverDepth, dz))
		downHere, upHere := down.atLeast(speeds, dz), up.atLeast(speeds, dz)
		r.depths = append(r.depths, sync.OnceValue(func() *depthRays {
			rays := newDepthRays(s, downHere, upHere, speeds, max(farthest, dz))
			rays.widest = r.coverage.widest(s.Receivers, rays.fresnelRadius)
			return &rays
		}))
	}
	return r
}

// A Level describes the specular reflection from a level reflector at one cell.
type Level struct {
	// Covered is the fraction of its Fresnel zone that the receivers cover, and Recorded is the fraction that the
	// mutes and the end of the record then leave.
	Covered, Recorded float64
	// Widest is the most that the receivers cover of any Fresnel zone at this depth. It is under 1 for a spread
	// that is narrower than such a zone, as a few streamers are.
	Widest float64

	// squaredCosine is cos²θ of the reflection angle, and at least LeastSquaredCosine. time is the travel time
	// from the source, and reliability is that of depthRays.
	squaredCosine, time, reliability float64
}

// Level returns the reflection from a cell of the mesh, which must not lie above Shot.Top.
func (r *Rays) Level(cell grid.Index) Level {
	if r.coverage == nil {
		return r.uniform
	}
	p, d := r.grid.Position(cell), r.depths[cell[grid.Z]-r.top]()
	dx, dy := p[grid.X]-r.source[grid.X], p[grid.Y]-r.source[grid.Y]
	distance, onward := math.Hypot(dx, dy), d.up.spreading/d.down.spreading
	covered := r.coverage.fractionAround(p[grid.X]+onward*dx, p[grid.Y]+onward*dy, d.fresnelRadius)
	return Level{
		Covered:       covered,
		Recorded:      covered * (1 + d.reliability*(d.liveAt(distance)-1)),
		Widest:        d.widest,
		squaredCosine: 1 + d.reliability*(d.squaredCosine(distance)-1),
		time:          d.down.travelTime(distance),
		reliability:   d.reliability,
	}
}

// An incidence is the ray from the source to one cell.
type incidence struct {
	*depthRays
	// x and y are the cell's position, and ray is the unit vector along which the wave reaches it at the time.
	x, y float64
	ray  r3.Vec
	time float64
	// widening, times the square of the time on the way up, is how far along the spread the reflection moves
	// when the reflector turns by half a dipStep. That turns the ray by a whole one.
	widening float64
}

func (r *Rays) incidenceAt(cell grid.Index) incidence {
	p, d := r.grid.Position(cell), r.depths[cell[grid.Z]-r.top]()
	dx, dy := p[grid.X]-r.source[grid.X], p[grid.Y]-r.source[grid.Y]
	distance := math.Sqrt(dx*dx+dy*dy) + math.SmallestNonzeroFloat32
	sine := min(d.sine(distance), 1)
	return incidence{
		depthRays: d,
		x:         p[grid.X],
		y:         p[grid.Y],
		ray:       r3.Vec{X: sine * dx / distance, Y: sine * dy / distance, Z: math.Sqrt(1 - sine*sine)},
		time:      d.down.travelTime(distance),
		widening:  dipStep * d.up.rmsSpeed() / d.up.time,
	}
}

// dipping returns the recorded fraction times cos²θ, for a reflector with that unit normal. It is the mean over
// the dips within half a dipStep of that one.
func (r *Rays) dipping(in *incidence, normal r3.Vec) float64 {
	cosine := r3.Dot(in.ray, normal)
	ray := r3.Sub(in.ray, r3.Scale(2*cosine, normal))
	if ray.Z >= 0 {
		return 0
	}
	reach, upTime, returns := in.up.follow((ray.X*ray.X + ray.Y*ray.Y) / (in.speed * in.speed))
	if !returns {
		return 0
	}
	reach /= in.speed
	x, y := in.x+reach*ray.X, in.y+reach*ray.Y
	covered := r.coverage.fractionAround(x, y, max(in.fresnelRadius, in.widening*upTime*upTime))
	if covered == 0 {
		return 0
	}
	dx, dy := x-r.source[grid.X], y-r.source[grid.Y]
	return covered * cosine * cosine * r.live(math.Sqrt(dx*dx+dy*dy), in.time+upTime)
}
