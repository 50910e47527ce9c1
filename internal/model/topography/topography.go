// Package topography makes the surface of the land over a model, from a file of elevations or from where the stations stand.
package topography

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/interp"

	"rtm.example/rtm/grid"
)

// A Scatter collects points of a surface over a grid, in memory that follows the grid and not their number.
type Scatter struct {
	grid   grid.Grid
	line   map[int]float32 // 2D: the least depth at each decimetre along the line
	plane  []float32       // 3D: the least depth nearest to each column, or +Inf
	beyond [2]int          // 2D: the key in line of the one distant point that is kept before the grid and after it, or 0
	inside bool            // some point is over the grid
}

// NewScatter returns a Scatter with no points.
func NewScatter(g grid.Grid) *Scatter {
	if g.Dims == 2 {
		return &Scatter{grid: g, line: map[int]float32{}}
	}
	return &Scatter{grid: g, plane: slices.Repeat([]float32{unknown()}, g.Shape[grid.X]*g.Shape[grid.Y])}
}

func unknown() float32 { return float32(math.Inf(1)) }

// Add adds a point in the grid's local coordinates. Of points that share a place, the highest counts.
func (s *Scatter) Add(p grid.Point) {
	g, z := s.grid, float32(p[grid.Z])
	x, y := math.Round(p[grid.X]/g.Spacing[grid.X]), math.Round(p[grid.Y]/g.Spacing[grid.Y])
	inside := 0 <= x && x < float64(g.Shape[grid.X]) && (g.Dims == 2 || 0 <= y && y < float64(g.Shape[grid.Y]))
	s.inside = s.inside || inside
	if g.Dims == 2 {
		s.addAlongLine(p[grid.X], z)
	} else if inside {
		k := int(x)*g.Shape[grid.Y] + int(y)
		s.plane[k] = min(s.plane[k], z)
	}
}

// addAlongLine adds a point in 2D. Of the points far beyond each end of the grid it keeps only
// the nearest, since no other can shape the surface over the grid.
func (s *Scatter) addAlongLine(x float64, z float32) {
	const margin = 10_000 // m; Raise needs all the points near the ends
	at := int(math.Round(10 * x))
	if x < -margin || x > s.grid.Extent()[grid.X]+margin {
		kept := &s.beyond[0]
		if x > 0 {
			kept = &s.beyond[1]
		}
		if *kept != 0 && *kept != at {
			if math.Abs(float64(at)) > math.Abs(float64(*kept)) {
				return
			}
			delete(s.line, *kept)
		}
		*kept = at
	}
	if old, ok := s.line[at]; !ok || z < old {
		s.line[at] = z
	}
}

// Surface interpolates the points: linearly along a line, and as a membrane over a plane.
// Beyond them it is level. It returns false if they do not reach the grid.
func (s *Scatter) Surface() (grid.Surface, bool) {
	g := s.grid
	if g.Dims == 3 {
		if !s.inside {
			return grid.Surface{}, false
		}
		const sweeps = 60
		return grid.Surface{Grid: g, Depths: membrane(s.plane, g.Shape[grid.X], g.Shape[grid.Y], sweeps)}, true
	}
	var xs, zs []float64
	for _, at := range slices.Sorted(maps.Keys(s.line)) {
		xs, zs = append(xs, float64(at)/10), append(zs, float64(s.line[at]))
	}
	if !s.inside && (len(xs) == 0 || xs[0] > 0 || xs[len(xs)-1] < 0) {
		return grid.Surface{}, false
	}
	var line interp.PiecewiseLinear
	_ = line.Fit(append(xs, xs[len(xs)-1]+1), append(zs, zs[len(zs)-1])) // it needs two points, and returns no error
	depths := make([]float32, g.Shape[grid.X])
	for x := range depths {
		depths[x] = float32(line.Predict(float64(x) * g.Spacing[grid.X]))
	}
	return grid.Surface{Grid: g, Depths: depths}, true
}

// Raise adds those of another Scatter's points that lie above the surface of s.
func (s *Scatter) Raise(by *Scatter) {
	surface, _ := s.Surface()
	fine := s.grid
	fine.Spacing[grid.X] = 0.1
	for at, z := range by.line {
		if float64(z) < surface.Under(fine, grid.Index{at}) {
			s.Add(grid.Point{float64(at) / 10, 0, float64(z)})
		}
	}
	for k, z := range by.plane {
		if surface.Depths != nil && z < surface.Depths[k] {
			s.plane[k] = z
		}
	}
}
