package physics

import (
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/signal"
)

// EtaTaper keeps point sources from radiating the shear wave that the anisotropic equations carry.
// Elliptical rock, with δ = ε, does not couple it to the pressure. So at each station in other rock,
// the rock becomes the ellipse that fits its speeds best, and changes back too slowly to convert a P wave.
// Further out it errs the other way, by as much in all, so that travel times beyond are true again.
type EtaTaper struct {
	grid     grid.Grid
	distance grid.Block // to the nearest station, as a fraction of its radius, on a coarse lattice
	spacing  float64    // of that lattice, m
}

// softRadius is how far a station changes the rock, in dominant wavelengths. Half as far lets through several times the shear wave.
const softRadius = 4

// NewEtaTaper prepares for sources at the points. No rock is slower than slowest, and read gives it.
func NewEtaTaper(c Scheme, slowest float64, points []grid.Point, read func(*Properties) error) (*EtaTaper, error) {
	const perRadius = 10
	s := &EtaTaper{grid: c.Grid, spacing: softRadius * slowest / c.Frequency / perRadius}
	type station struct {
		at     grid.Point
		radius float64
		reach  grid.Box
	}
	var stations []station
	var all grid.Box
	seen := map[grid.Index]bool{} // one station stands for those in its lattice cell
	for _, p := range points {
		i, _ := s.locate(p)
		if seen[i] {
			continue
		}
		seen[i] = true
		speed, err := s.anelliptic(p, read)
		if err != nil {
			return nil, err
		}
		if radius := softRadius * speed / c.Frequency; radius > 0 {
			reach := grid.Box{Max: grid.Index{1, 1, 1}}
			for _, a := range grid.Axes(c.Grid.Dims) {
				reach = reach.Slab(a, i[a]-int(radius/s.spacing)-1, i[a]+int(radius/s.spacing)+3)
			}
			stations, all = append(stations, station{p, radius, reach}), all.Union(reach)
		}
	}
	s.distance = grid.Block{Box: all, Data: slices.Repeat([]float32{1.1}, all.Cells())}
	for _, st := range stations {
		for i := range st.reach.All() {
			var sum float64
			for a := range i {
				sum += square(float64(i[a])*s.spacing - st.at[a])
			}
			d := &s.distance.Data[s.distance.Offset(i)]
			*d = min(*d, float32(math.Sqrt(sum)/st.radius))
		}
	}
	return s, nil
}

// anelliptic returns the highest speed of the rock in the cells above and below a point that is not elliptical, or 0.
func (s *EtaTaper) anelliptic(p grid.Point, read func(*Properties) error) (speed float64, err error) {
	var rock Properties
	for a, h := range s.grid.Spacing {
		rock.Box = rock.Box.Slab(a, int(p[a]/h), int(p[a]/h)+1)
	}
	rock.Box = rock.Box.Grow(grid.Index{grid.Z: 2})
	if err := read(&rock); err != nil {
		return 0, err
	}
	for i, v := range rock.VP {
		if rock.Epsilon[i]-rock.Delta[i] > 1e-4 {
			speed = max(speed, float64(v))
		}
	}
	return speed, nil
}

// locate returns the lattice cell of a position, and how far through it that lies.
func (s *EtaTaper) locate(p grid.Point) (i grid.Index, fraction grid.Point) {
	for a := range i {
		i[a] = int(math.Floor(p[a] / s.spacing))
		fraction[a] = p[a]/s.spacing - float64(i[a])
	}
	return i, fraction
}

// ellipticity returns how far the rock goes toward the ellipse at the fraction u of a station's radius. Its integral is 0.
func ellipticity(u float64) float64 {
	const core, back, overshoot = 0.1, 0.6, 0.35 // where it starts and ends its return, and starts to overshoot
	const excess = core + (back-core)*5/8
	if u >= 1 {
		return 0
	}
	return 1 - square(signal.Ramp(u, core, back)) - 2*excess/(1-overshoot)*square(math.Sin(math.Pi*max(u-overshoot, 0)/(1-overshoot)))
}

// Apply changes the rock near the stations. With S the squared sine of the angle from the axis,
// v²/vp² is about 1 + 2δS + 2(ε−δ)S², and the ellipse has S − 1/8 in place of S².
func (s *EtaTaper) Apply(rock *Properties) {
	if s.distance.Box.Empty() {
		return
	}
	var reached grid.Box
	for a, h := range s.grid.Spacing {
		reached = reached.Slab(a, int(math.Ceil(float64(s.distance.Box.Min[a])*s.spacing/h)), int(float64(s.distance.Box.Max[a]-1)*s.spacing/h)+1)
	}
	for at := range reached.Intersect(rock.Box).All() {
		i := grid.Block{Box: rock.Box}.Offset(at)
		k, gap := float32(ellipticity(s.interpolate(s.grid.Position(at)))), rock.Epsilon[i]-rock.Delta[i]
		if k != 0 {
			axial := 1 - k*gap/4
			rock.VP[i] *= float32(math.Sqrt(float64(axial)))
			rock.Epsilon[i] /= axial
			rock.Delta[i] = rock.Epsilon[i] - gap*(1-k)/axial
		}
	}
}

func (s *EtaTaper) interpolate(p grid.Point) (distance float64) {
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
