package gathers

import (
	"math"

	"rtm.example/rtm/grid"
)

// addScaled returns a + s·b.
func addScaled(a grid.Point, s float64, b grid.Point) grid.Point {
	return grid.Point{a[0] + s*b[0], a[1] + s*b[1], a[2] + s*b[2]}
}

// principalComponent returns the leading unit eigenvector of a covariance matrix and its eigenvalue,
// by power iteration. A single reflector gives a matrix of rank one, for which one step is exact.
func principalComponent(c [3]grid.Point) (v grid.Point, value float64) {
	const iterations = 4
	largest := 0
	for a := range c {
		if c[a][a] > c[largest][largest] {
			largest = a
		}
	}
	v[largest] = 1
	for range iterations {
		v = grid.Point{c[0].Dot(v), c[1].Dot(v), c[2].Dot(v)}
		value = math.Sqrt(v.Dot(v))
		v = addScaled(grid.Point{}, 1/value, v)
	}
	return v, value
}
