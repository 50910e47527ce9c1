package traveltime

import (
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/wave/physics"
)

// CrossLineMoveout returns the cross-line moveout of a trace whose receiver lies so many metres beside its source, across a 2D model's line.
// Given the time t of a reflection between the two stations as they are projected onto the line, it gives the time that was recorded:
//
//	√(t² + aside²/V²)
//
// where V is the RMS of the NMO speed along the two legs of that reflection. A trace that is read at those times keeps its
// midpoint. The formula is exact for any dip under a constant speed, and to second order in aside under flat layers.
//
// The column is the model at the midpoint, with dz metres between its samples from the local depth 0.
func CrossLineMoveout(column *physics.Properties, dz float64, source, receiver grid.Point, aside float64) func(t float64) float64 {
	var time, squares float64 // ∫dz/vp and ∫Vnmo² dz/vp, down both legs
	var times, speeds []float64
	offset := receiver[grid.X] - source[grid.X]
	for z := int(math.Floor(min(source[grid.Z], receiver[grid.Z]) / dz)); ; z++ {
		k, bottom := min(max(z, 0), len(column.VP)-1), float64(z+1)*dz
		path := min(max(bottom-source[grid.Z], 0), dz) + min(max(bottom-receiver[grid.Z], 0), dz)
		vp, stretch := float64(column.VP[k]), 1.0
		if column.Delta != nil {
			stretch += 2 * float64(column.Delta[k])
		}
		time, squares = time+path/vp, squares+path*vp*stretch
		if bottom > max(source[grid.Z], receiver[grid.Z]) {
			speed := math.Sqrt(squares / time)
			times, speeds = append(times, math.Hypot(time, offset/speed)), append(speeds, speed)
			if z >= len(column.VP)-1 {
				break
			}
		}
	}
	// At long offsets a deep reflection can overtake a shallow one. The deep one counts, since the shallow one is beyond its critical angle.
	for k := len(times) - 2; k >= 0; k-- {
		times[k] = min(times[k], times[k+1])
	}
	return func(t float64) float64 {
		k, _ := slices.BinarySearch(times, t)
		return min(t, 0) + math.Hypot(max(t, 0), aside/speeds[min(k, len(speeds)-1)])
	}
}
