package specular

import (
	"gonum.org/v1/gonum/floats"

	"math"

	"rtm.example/rtm/internal/dsp/signal"
)

// A leg is the path between the stations and a reflector, described by its moveout.
type leg struct {
	// time is the one-way vertical time t₀, and moveout is V²·t₀ with the RMS velocity V.
	time, moveout float64
}

// descend lengthens the leg by a layer. A thickness below zero adds nothing.
func (l *leg) descend(s Speeds, thickness float64) {
	time := max(thickness, 0) / s.Vertical
	l.time += time
	l.moveout += s.NMO * s.NMO * time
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

// travelTime returns the time to a point at that horizontal distance, by the hyperbola t² = t₀² + d²/V².
func (l leg) travelTime(distance float64) float64 {
	return math.Sqrt(l.time*l.time + distance*distance*l.time/l.moveout)
}

// rays describes the reflections from one depth.
type rays struct {
	down leg
	// upOverDown is the horizontal length of a ray's way up, over that of its way down.
	upOverDown float64
	// fresnelRadius is the distance along the spread over which a reflection fades at its edge, in metres.
	fresnelRadius float64
	// These tables hold Shot.Live and cos²θ, by the horizontal distance from the source to the cell.
	live, obliquity []float32
	// trust goes from 1, where the tables apply, to 0, where every trace counts as live and at normal incidence.
	trust float32
}

// traceRays fills in the tables for that many distances, step metres apart. The angle follows from the
// slope of the moveout (Walden 1991, Geophysical Prospecting 39): sin θ = v·d/(V²·t).
func traceRays(s Shot, down, up leg, atReflector Speeds, step float64, count int) rays {
	r := rays{
		down:          down,
		upOverDown:    up.moveout / down.moveout,
		fresnelRadius: math.Sqrt((down.moveout+up.moveout)/s.Frequency) / 2,
		live:          make([]float32, count),
		obliquity:     make([]float32, count),
	}
	// A speed far above that of the overburden belongs to a body such as salt, which is no level layer and
	// does not bend all rays away from the vertical.
	const greatestContrast = 1.25
	speed := min(atReflector.NMO, greatestContrast*math.Sqrt(down.moveout/down.time))
	weights := make([]float64, count) // These hold what each distance adds to the recorded illumination.
	for i := range count {
		d := float64(i) * step
		time := down.travelTime(d)
		sine := speed * d * down.time / (down.moveout * time)
		r.obliquity[i] = float32(max(1-sine*sine, LeastObliquity))
		r.live[i] = float32(s.Live(d*(1+r.upOverDown), time+up.travelTime(d*r.upOverDown)))

		// The illumination falls as 1/t in 2D and as 1/t² in 3D, where a ring of cells grows with d.
		if d*(1+r.upOverDown) <= step*float64(count) {
			weights[i] = float64(r.obliquity[i]) / time * math.Pow((d+step/2)/time, float64(s.Grid.Dims-2))
		}
	}
	liveShare := weightedMean(r.live, weights)
	r.live = blurred(r.live, r.fresnelRadius/step)
	if blurredShare := weightedMean(r.live, weights); blurredShare > 0 {
		for i := range r.live {
			r.live[i] = min(r.live[i]*float32(liveShare/blurredShare), 1)
		}
	}

	// Making up for what is not recorded would mostly amplify noise where the mutes leave little of a depth's
	// reflections, and within a wavelength of the stations, where rays mean nothing.
	const littleLive, enoughLive = 0.1, 0.4
	periodsBelow := min(down.time, up.time) * s.Frequency
	r.trust = float32(signal.Ramp(liveShare, littleLive, enoughLive) * signal.Ramp(periodsBelow, 0.5, 1.5))
	return r
}

func weightedMean(table []float32, weights []float64) (mean float64) {
	for i, v := range table {
		mean += float64(v) * weights[i]
	}
	return mean / floats.Sum(weights)
}

// blurred returns the running mean of a table, over radius entries and a third of the distance on each side.
// The time of a mute is known far better than the ray that it cuts, and a sharp edge would show as a fault.
func blurred(table []float32, radius float64) []float32 {
	sums := make([]float64, len(table)+1)
	for i, v := range table {
		sums[i+1] = sums[i] + float64(v)
	}
	smooth := make([]float32, len(table))
	for i := range smooth {
		reach := int(radius + float64(i)/3)
		first, end := max(i-reach, 0), min(i+reach+1, len(table))
		smooth[i] = float32((sums[end] - sums[first]) / float64(end-first))
	}
	return smooth
}
