package gathers

import (
	"math"

	"rtm.example/rtm/grid"
)

func dot(a, b grid.Point) float64 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }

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
		v = grid.Point{dot(c[0], v), dot(c[1], v), dot(c[2], v)}
		value = math.Sqrt(dot(v, v))
		v = addScaled(grid.Point{}, 1/value, v)
	}
	return v, value
}
