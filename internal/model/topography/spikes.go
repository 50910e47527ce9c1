package topography

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"rtm.example/rtm/grid"
)

// This file finds points that stand far above or below all those around them. Many programs write 0 for
// a missing elevation, so such a point at 0 is a null value. Any other may be a real pinnacle or shaft.

// A profile holds the points of a surface along one line, in the order of their distance along it.
type profile struct{ distances, depths []float64 }

// standsOut reports whether point k is a spike. A null may be one of up to three adjacent points of one
// depth, and may end the profile.
func (p profile) standsOut(k int, isNull bool) bool {
	const (
		minPoints   = 8  // A table with fewer was typed.
		minHeight   = 50 // m
		minContrast = 5  // to the relief of the two points on each side
	)
	widest, minSlope := 1, 2.0
	if isNull {
		widest, minSlope = 3, 0.5
	}
	n, z := len(p.depths), p.depths[k]
	first, end := k, k+1
	for first > 0 && p.depths[first-1] == z && end-first <= widest {
		first--
	}
	for end < n && p.depths[end] == z && end-first <= widest {
		end++
	}
	if n < minPoints || end-first > widest || !isNull && (first == 0 || end == n) {
		return false
	}
	highest, lowest, gap := math.Inf(1), math.Inf(-1), 0.0
	for _, i := range [...]int{first - 2, first - 1, end, end + 1} {
		if 0 <= i && i < n {
			highest, lowest = min(highest, p.depths[i]), max(lowest, p.depths[i])
		}
	}
	for _, i := range [...]int{first, end} {
		if 0 < i && i < n {
			gap = max(gap, p.distances[i]-p.distances[i-1])
		}
	}
	return max(z-lowest, highest-z) > max(minHeight, minContrast*(lowest-highest), minSlope*gap)
}

// profileAlong returns the known points of a 3D Scatter along an axis, through a column.
func (s *Scatter) profileAlong(axis int, i grid.Index) (p profile) {
	for i[axis] = range s.grid.Shape[axis] {
		if z := s.plane[i[grid.X]*s.grid.Shape[grid.Y]+i[grid.Y]]; z != unknown() {
			p.distances = append(p.distances, float64(i[axis])*s.grid.Spacing[axis])
			p.depths = append(p.depths, float64(z))
		}
	}
	return p
}

// spikes returns the local positions of the spikes over the grid.
func (s *Scatter) spikes(isNull func(z float64) bool) (found []grid.Point) {
	if s.grid.Dims == 3 {
		return append(s.spikesAlong(grid.X, isNull), s.spikesAlong(grid.Y, isNull)...)
	}
	p := s.lineProfile()
	for k, x := range p.distances {
		if z := p.depths[k]; 0 <= x && x <= s.grid.Extent()[grid.X] && p.standsOut(k, isNull(z)) {
			found = append(found, grid.Point{x, 0, z})
		}
	}
	return found
}

// spikesAlong returns the spikes in the profiles of a 3D Scatter along an axis. Each must stand out across
// that axis too, unless there is hardly another point that way, so that a gorge or a coast is none.
func (s *Scatter) spikesAlong(axis int, isNull func(z float64) bool) (found []grid.Point) {
	g, across := s.grid, grid.X+grid.Y-axis
	var i grid.Index
	for i[across] = range g.Shape[across] {
		p := s.profileAlong(axis, i)
		for k, z := range p.depths {
			if !p.standsOut(k, isNull(z)) {
				continue
			}
			i[axis] = int(math.Round(p.distances[k] / g.Spacing[axis]))
			other := s.profileAlong(across, i)
			own, _ := slices.BinarySearch(other.distances, float64(i[across])*g.Spacing[across])
			if at := g.Position(i); len(other.depths) < 3 || other.standsOut(own, isNull(z)) {
				found = append(found, grid.Point{at[grid.X], at[grid.Y], z})
			}
		}
	}
	return found
}

// lineProfile returns the points of a 2D Scatter.
func (s *Scatter) lineProfile() (p profile) {
	for _, bin := range slices.Sorted(maps.Keys(s.line)) {
		p.distances = append(p.distances, float64(bin)/binsPerMetre)
		p.depths = append(p.depths, float64(s.line[bin]))
	}
	return p
}

// checkSpikes refuses the first spike at the elevation 0, and otherwise warns of the first spike.
func (s *Scatter) checkSpikes(path string, datum float64) (warnings []string, err error) {
	const cure = "Fill it from its neighbours, or confirm it with model.trust_surface = true"
	elevation := func(z float64) float64 { return datum - s.grid.Frame.Origin[grid.Z] - z }
	isNull := func(z float64) bool { return math.Abs(elevation(z)) < 1e-3 }
	for _, p := range s.spikes(isNull) {
		onMap := s.grid.Frame.Map(p)
		place := fmt.Sprintf("x = %.0f, y = %.0f m", onMap[grid.X], onMap[grid.Y])
		if isNull(p[grid.Z]) {
			return nil, fmt.Errorf("%s has the elevation 0 at %s, far from those around it, so that is a null value. %s",
				path, place, cure)
		}
		if warnings == nil {
			warnings = []string{fmt.Sprintf("%s has the elevation %.0f m at %s, far from those around it. %s",
				path, elevation(p[grid.Z]), place, cure)}
		}
	}
	return warnings, nil
}
