package physics

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/signal"
)

// Stations keeps point sources from radiating the shear wave that the anisotropic equations carry.
// Elliptical rock, with δ = ε, does not couple it to the pressure. So δ is raised to ε at the
// stations, and returns to its own value over one wavelength, too slowly to convert a P wave.
// The speeds along and across the axis do not change.
type Stations struct {
	grid     grid.Grid
	distance grid.Block // to the nearest station, in wavelengths, on a coarse lattice
	spacing  float64    // of that lattice, m
}

// NewStations prepares for sources at the points, in rock with that dominant wavelength.
func NewStations(g grid.Grid, wavelength float64, points []grid.Point) *Stations {
	const perWavelength = 6
	s := &Stations{grid: g, spacing: wavelength / perWavelength}
	var reach grid.Index
	for _, a := range grid.Axes(g.Dims) {
		reach[a] = perWavelength + 2
	}
	near, all := map[grid.Index]grid.Point{}, grid.Box{} // one station stands for those in its lattice cell
	around := func(i grid.Index) grid.Box {
		return grid.Box{Min: i, Max: grid.Index{i[0] + 1, i[1] + 1, i[2] + 1}}.Grow(reach)
	}
	for _, p := range points {
		i, _ := s.locate(p)
		if _, ok := near[i]; !ok {
			near[i], all = p, all.Union(around(i))
		}
	}
	s.distance = grid.NewBlock(all)
	for i := range s.distance.Data {
		s.distance.Data[i] = 2
	}
	for centre, p := range near {
		for i := range around(centre).All() {
			var sum float64
			for a := range i {
				sum += square(float64(i[a])*s.spacing - p[a])
			}
			d := &s.distance.Data[s.distance.Offset(i)]
			*d = min(*d, float32(math.Sqrt(sum)/wavelength))
		}
	}
	return s
}

// locate returns the lattice cell of a position, and how far through it that lies.
func (s *Stations) locate(p grid.Point) (i grid.Index, fraction grid.Point) {
	for a := range i {
		i[a] = int(math.Floor(p[a] / s.spacing))
		fraction[a] = p[a]/s.spacing - float64(i[a])
	}
	return i, fraction
}

// Soften raises δ near the stations.
func (s *Stations) Soften(rock *Rock) {
	const core = 0.2 // wavelengths of wholly elliptical rock
	var reached grid.Box
	for a, h := range s.grid.Spacing {
		reached = reached.Slab(a, int(math.Ceil(float64(s.distance.Box.Min[a])*s.spacing/h)), int(float64(s.distance.Box.Max[a]-1)*s.spacing/h)+1)
	}
	for at := range reached.Intersect(rock.Box).All() {
		i := grid.Block{Box: rock.Box}.Offset(at)
		kept := signal.Ramp(s.interpolate(s.grid.Position(at)), core, 1) // of η
		rock.Delta[i] += (rock.Epsilon[i] - rock.Delta[i]) * float32(1-kept*kept)
	}
}

func (s *Stations) interpolate(p grid.Point) (distance float64) {
	first, fraction := s.locate(p)
	for corner := range (grid.Box{Max: grid.Index{2, 2, 2}}).All() {
		i, weight := first, 1.0
		for a, side := range corner {
			i[a] = min(max(i[a]+side, s.distance.Box.Min[a]), s.distance.Box.Max[a]-1)
			weight *= math.Abs(float64(1-side) - fraction[a])
		}
		distance += weight * float64(s.distance.At(i))
	}
	return distance
}
