package traveltime

import (
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/wave/physics"
)

// CrossLineMoveout returns the moveout of a trace that has a cross-line offset: its receiver lies
// aside metres from its source, at right angles to the line of a 2D model.
//
// The returned function takes the time t of a reflection between the two stations as they are
// projected onto the line. It gives the time at which that reflection was recorded:
//
//	√(t² + aside²/V²)
//
// where V is the RMS of the NMO velocity along the reflection's two legs. A trace that is read at
// those times keeps its midpoint. The formula is exact for any dip under a constant velocity, and to
// second order in aside under flat layers.
//
// The column is the model at the midpoint. Its samples are dz metres apart, from the local depth 0.
func CrossLineMoveout(
	column *physics.Properties, dz float64, source, receiver grid.Point, aside float64,
) func(t float64) float64 {
	times, velocities := flatReflections(column, dz, source, receiver)

	// At long offsets a deep reflection can overtake a shallow one. The deep one then counts,
	// because the shallow one is beyond its critical angle.
	for k := len(times) - 2; k >= 0; k-- {
		times[k] = min(times[k], times[k+1])
	}
	return func(t float64) float64 {
		k, _ := slices.BinarySearch(times, t)
		v := velocities[min(k, len(velocities)-1)]
		return min(t, 0) + math.Hypot(max(t, 0), aside/v)
	}
}

// flatReflections returns the in-line time and the RMS velocity of a reflection from the bottom of
// each sample of the column that lies below both stations. The times follow the NMO hyperbola
// t² = t₀² + offset²/V², and a sample's own NMO velocity is vp·√(1 + 2δ) (Thomsen 1986).
func flatReflections(
	column *physics.Properties, dz float64, source, receiver grid.Point,
) (times, velocities []float64) {
	offset := receiver[grid.X] - source[grid.X]
	shallower, deeper := min(source[grid.Z], receiver[grid.Z]), max(source[grid.Z], receiver[grid.Z])
	last := len(column.VP) - 1

	// These are the integrals ∫dz/vp and ∫Vnmo² dz/vp, down both legs.
	var t0, squares float64
	for z := int(math.Floor(shallower / dz)); ; z++ {
		k := min(max(z, 0), last)
		bottom := float64(z+1) * dz
		path := min(max(bottom-source[grid.Z], 0), dz) + min(max(bottom-receiver[grid.Z], 0), dz)
		vp := float64(column.VP[k])
		nmoFactor := 1.0
		if column.Delta != nil {
			nmoFactor += 2 * float64(column.Delta[k])
		}
		t0 += path / vp
		squares += path * vp * nmoFactor
		if bottom > deeper {
			rms := math.Sqrt(squares / t0)
			times = append(times, math.Hypot(t0, offset/rms))
			velocities = append(velocities, rms)
			if z >= last {
				return times, velocities
			}
		}
	}
}
