package topography

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/interp"

	"rtm.example/rtm/grid"
)

// A Scatter collects scattered points of a surface, and interpolates them to the columns of a grid.
// It bins the points as they come, so its memory depends on the grid and not on their number.
type Scatter struct {
	grid grid.Grid
	// inside reports whether any point lies over the grid.
	inside bool

	// For a 3D grid, plane holds the least depth of the points nearest to each column, or unknown().
	plane []float32

	// For a 2D grid, line holds the least depth in each bin along x that has a point.
	line map[int]float32
	// distantBefore and distantAfter are the only bins of line that lie far beyond each end of the
	// grid. They are 0 if there is none.
	distantBefore, distantAfter int
}

// binsPerMetre is the resolution with which points are placed along a 2D line.
const binsPerMetre = 10

// unknown returns the depth of a column that has no point.
func unknown() float32 { return float32(math.Inf(1)) }

// NewScatter returns a Scatter over g with no points.
func NewScatter(g grid.Grid) *Scatter {
	if g.Dims == 2 {
		return &Scatter{grid: g, line: map[int]float32{}}
	}
	return &Scatter{grid: g, plane: slices.Repeat([]float32{unknown()}, g.Shape[grid.X]*g.Shape[grid.Y])}
}

// Add adds a point in the grid's local coordinates. Of the points in one bin, the highest counts.
func (s *Scatter) Add(p grid.Point) {
	g, z := s.grid, float32(p[grid.Z])
	x := math.Round(p[grid.X] / g.Spacing[grid.X])
	y := math.Round(p[grid.Y] / g.Spacing[grid.Y])
	insideX := 0 <= x && x < float64(g.Shape[grid.X])
	insideY := 0 <= y && y < float64(g.Shape[grid.Y])
	if g.Dims == 2 {
		s.inside = s.inside || insideX
		s.addAlongLine(p[grid.X], z)
		return
	}
	if insideX && insideY {
		s.inside = true
		k := int(x)*g.Shape[grid.Y] + int(y)
		s.plane[k] = min(s.plane[k], z)
	}
}

// addAlongLine adds a point in 2D. Of the points far beyond each end of the grid it keeps only the
// nearest, since no other can shape the surface over the grid.
func (s *Scatter) addAlongLine(x float64, z float32) {
	const margin = 10_000 // Raise needs all the points within this many metres of the ends.
	bin := int(math.Round(binsPerMetre * x))
	if x < -margin || x > s.grid.Extent()[grid.X]+margin {
		kept := &s.distantBefore
		if x > 0 {
			kept = &s.distantAfter
		}
		if *kept != 0 && *kept != bin {
			if math.Abs(float64(bin)) > math.Abs(float64(*kept)) {
				return
			}
			delete(s.line, *kept)
		}
		*kept = bin
	}
	if old, ok := s.line[bin]; !ok || z < old {
		s.line[bin] = z
	}
}

// Surface interpolates the points: linearly in 2D, and by Laplace's equation in 3D. Beyond the
// outermost points the surface is level. It returns false if the points do not reach the grid.
func (s *Scatter) Surface() (grid.Surface, bool) {
	g := s.grid
	if g.Dims == 2 {
		return s.profile()
	}
	if !s.inside {
		return grid.Surface{}, false
	}
	const sweeps = 60
	return grid.Surface{Grid: g, Depths: fillByLaplace(s.plane, g.Shape[grid.X], g.Shape[grid.Y], sweeps)}, true
}

// profile is Surface in 2D. There the points also reach the grid if some lie beyond each end.
func (s *Scatter) profile() (grid.Surface, bool) {
	points := s.lineProfile()
	xs, zs := points.distances, points.depths
	last := len(xs) - 1
	if !s.inside && (last < 0 || xs[0] > 0 || xs[last] < 0) {
		return grid.Surface{}, false
	}
	// Fit needs two points, so the last one is repeated. It never returns an error.
	var line interp.PiecewiseLinear
	_ = line.Fit(append(xs, xs[last]+1), append(zs, zs[last]))
	depths := make([]float32, s.grid.Shape[grid.X])
	for x := range depths {
		depths[x] = float32(line.Predict(float64(x) * s.grid.Spacing[grid.X]))
	}
	return grid.Surface{Grid: s.grid, Depths: depths}, true
}

// Raise adds those points of another Scatter that lie above the present surface of s.
func (s *Scatter) Raise(other *Scatter) {
	surface, _ := s.Surface()
	bins := s.grid
	bins.Spacing[grid.X] = 1.0 / binsPerMetre
	for bin, z := range other.line {
		if float64(z) < surface.Under(bins, grid.Index{bin}) {
			s.Add(grid.Point{float64(bin) / binsPerMetre, 0, float64(z)})
		}
	}
	for k, z := range other.plane {
		if surface.Depths != nil && z < surface.Depths[k] {
			s.plane[k] = z
		}
	}
}
