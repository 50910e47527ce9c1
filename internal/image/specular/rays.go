package specular

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"rtm.example/rtm/internal/dsp/signal"
)

// A leg is the path between the stations and a reflector, described by its moveout t² = t₀² + d²/V² at the
// horizontal distance d.
type leg struct {
	// time is the one-way vertical time t₀, and spreading is V²·t₀ with the RMS velocity V.
	time, spreading float64
}

// descend lengthens the leg by a layer. A thickness below zero adds nothing.
func (l *leg) descend(s Speeds, thickness float64) {
	time := max(thickness, 0) / s.Vertical
	l.time += time
	l.spreading += s.NMO * s.NMO * time
}

// atLeast returns the leg, or one through a layer of that thickness if that is longer.
func (l leg) atLeast(s Speeds, thickness float64) leg {
	var shortest leg
	shortest.descend(s, thickness)
	if l.time < shortest.time {
		return shortest
	}
	return l
}

func (l leg) rmsSpeed() float64 { return math.Sqrt(l.spreading / l.time) }

func (l leg) travelTime(distance float64) float64 {
	return math.Sqrt(l.time*l.time + distance*distance*l.time/l.spreading)
}

// slowness returns the horizontal slowness d/(V²·t) of the ray that goes that far.
func (l leg) slowness(distance float64) float64 {
	return distance * l.time / (l.spreading * l.travelTime(distance))
}

// follow takes the square of a ray's horizontal slowness p. It returns the distance that the ray goes over p, and
// its travel time. It reports false if no ray is that steep.
func (l leg) follow(squaredSlowness float64) (reach, time float64, ok bool) {
	squaredCosine := 1 - squaredSlowness*l.spreading/l.time
	if squaredCosine <= 0 {
		return 0, 0, false
	}
	secant := 1 / math.Sqrt(squaredCosine)
	return l.spreading * secant, l.time * secant, true
}

// depthRays describes the reflections from one depth.
type depthRays struct {
	down, up leg
	// speed is the velocity at that depth, by which a ray's slowness gives its angle.
	speed float64
	// fresnelRadius is the distance along the spread over which a reflection fades at its edge, in metres.
	// widest is Level.Widest.
	fresnelRadius, widest float64
	// live holds Shot.Live of a level reflector, for cells at every step metres from the source.
	live [liveEntries]float64
	step float64
	// reliability goes from 1, where the rays apply, to 0, where every trace counts as live and at normal incidence.
	reliability float64
}

const liveEntries = 64

// newDepthRays takes the greatest offset of the shot, in metres.
func newDepthRays(s Shot, down, up leg, atReflector Speeds, farthest float64) depthRays {
	// A speed far above that of the overburden belongs to a body such as salt, which is no level layer and
	// does not bend all rays away from the vertical.
	const greatestContrast = 1.25
	// Reflections from beyond this many depths are muted or too oblique to count.
	const mostDepths = 6
	// With this factor, a square around the specular point gives a narrow spread about its true amplitude.
	const fresnelFactor = 0.53
	onward := up.spreading / down.spreading
	d := depthRays{
		down:          down,
		up:            up,
		speed:         min(atReflector.NMO, greatestContrast*down.rmsSpeed()),
		fresnelRadius: fresnelFactor * math.Sqrt((down.spreading+up.spreading)/s.Frequency),
		step:          min(farthest/(1+onward), mostDepths*down.rmsSpeed()*down.time) / (liveEntries - 1),
	}
	var weights [liveEntries]float64 // These hold what each distance adds to the recorded illumination.
	for i := range d.live {
		distance := float64(i) * d.step
		time := down.travelTime(distance)
		d.live[i] = s.Live(distance*(1+onward), time+up.travelTime(distance*onward))
		// The illumination falls as 1/t in 2D and as 1/t² in 3D, where a ring of cells grows with the distance.
		weights[i] = d.squaredCosine(distance) / time * math.Pow((distance+d.step/2)/time, float64(s.Grid.Dims-2))
	}
	meanLive := d.blurLive(weights[:])

	// Making up for what is not recorded would mostly amplify noise where the mutes leave little of a depth's
	// reflections, and within a wavelength of the stations, where rays mean nothing.
	const littleLive, enoughLive = 0.1, 0.4
	periodsBelow := min(down.time, up.time) * s.Frequency
	d.reliability = signal.Ramp(meanLive, littleLive, enoughLive) * signal.Ramp(periodsBelow, 0.5, 1.5)
	return d
}

// sine returns that of the incident ray's angle from the vertical (Walden 1991, Geophysical Prospecting 39).
func (d *depthRays) sine(distance float64) float64 { return d.speed * d.down.slowness(distance) }

func (d *depthRays) squaredCosine(distance float64) float64 {
	sine := d.sine(distance)
	return max(1-sine*sine, LeastSquaredCosine)
}

// liveAt interpolates the table live, and continues its last entry.
func (d *depthRays) liveAt(distance float64) float64 {
	position := min(distance/d.step, liveEntries-1)
	i := min(int(position), liveEntries-2)
	return d.live[i] + (position-float64(i))*(d.live[i+1]-d.live[i])
}

// blurLive replaces the table live by its running mean, over half a Fresnel radius and a third of the distance on
// each side. The time of a mute is known far better than the ray that it cuts, and a sharp edge would show as a
// fault. It returns the table's mean with those weights, and keeps that as far as it can.
func (d *depthRays) blurLive(weights []float64) (mean float64) {
	sharp := d.live
	for i := range d.live {
		reach := int(min(d.fresnelRadius/2/d.step+float64(i)/3, liveEntries))
		near := sharp[max(i-reach, 0):min(i+reach+1, liveEntries)]
		d.live[i] = floats.Sum(near) / float64(len(near))
	}
	before, after := floats.Dot(sharp[:], weights), floats.Dot(d.live[:], weights)
	if after > 0 {
		for i := range d.live {
			d.live[i] = min(d.live[i]*before/after, 1)
		}
	}
	return before / floats.Sum(weights)
}
