package physics

import (
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/signal"
)

// An AnellipticityTaper tapers the anellipticity, ε − δ, to zero around sources and receivers. The
// pseudo-acoustic TTI equations carry a slow shear wave, which a point source radiates unless the
// medium around it is elliptical, with δ = ε.
//
// So at each station the medium becomes the ellipse that fits its speeds best, and it changes back
// too slowly to convert a P wave. Further out, the perturbation changes sign. Its integral along a
// ray is zero, so the travel times beyond the taper are true again.
type AnellipticityTaper struct {
	grid grid.Grid
	// distance holds the distance to the nearest station, as a fraction of that station's taper
	// radius. It lies on a coarse lattice whose spacing is in metres.
	distance grid.Block
	spacing  float64
}

// taperWavelengths is the taper's radius in dominant wavelengths. Half as much lets through several
// times as much shear wave.
const taperWavelengths = 4

// A taperedStation is a station in an anelliptic medium.
type taperedStation struct {
	position grid.Point
	radius   float64
	// nodes holds the lattice nodes within its radius.
	nodes grid.Box
}

// NewAnellipticityTaper prepares the taper around some stations. No speed in the model is below slowest, and
// read gives the earth's properties.
func NewAnellipticityTaper(c Scheme, slowest float64, stations []grid.Point, read func(*Properties) error) (*AnellipticityTaper, error) {
	const nodesPerRadius = 10
	t := &AnellipticityTaper{grid: c.Grid, spacing: taperWavelengths * slowest / c.Frequency / nodesPerRadius}
	var tapered []taperedStation
	seen := map[grid.Index]bool{}
	for _, position := range stations {
		node, _ := t.locate(position)
		if seen[node] {
			continue // One station stands for all those in its cell of the lattice.
		}
		seen[node] = true
		speed, err := t.anellipticSpeed(position, read)
		if err != nil {
			return nil, err
		}
		if speed == 0 {
			continue
		}
		s := taperedStation{position, taperWavelengths * speed / c.Frequency, grid.Box{Max: grid.Index{1, 1, 1}}}
		reach := int(s.radius / t.spacing)
		for _, a := range grid.Axes(c.Grid.Dims) {
			s.nodes = s.nodes.Slab(a, node[a]-reach-1, node[a]+reach+3)
		}
		tapered = append(tapered, s)
	}
	t.measureDistances(tapered)
	return t, nil
}

func (t *AnellipticityTaper) measureDistances(stations []taperedStation) {
	const beyondEveryRadius = 1.1
	var all grid.Box
	for _, s := range stations {
		all = all.Union(s.nodes)
	}
	t.distance = grid.Block{Box: all, Data: slices.Repeat([]float32{beyondEveryRadius}, all.Cells())}
	for _, s := range stations {
		for node := range s.nodes.All() {
			var squared float64
			for a := range node {
				squared += square(float64(node[a])*t.spacing - s.position[a])
			}
			d := &t.distance.Data[t.distance.Offset(node)]
			*d = min(*d, float32(math.Sqrt(squared)/s.radius))
		}
	}
}

// anellipticSpeed returns the highest speed among the anelliptic cells just above and below a point,
// or 0 if they are all elliptical.
func (t *AnellipticityTaper) anellipticSpeed(p grid.Point, read func(*Properties) error) (speed float64, err error) {
	var column Properties
	for a, h := range t.grid.Spacing {
		column.Box = column.Box.Slab(a, int(p[a]/h), int(p[a]/h)+1)
	}
	column.Box = column.Box.Grow(grid.Index{grid.Z: 2})
	if err := read(&column); err != nil {
		return 0, err
	}
	for i, v := range column.VP {
		if column.Epsilon[i]-column.Delta[i] > 1e-4 {
			speed = max(speed, float64(v))
		}
	}
	return speed, nil
}

// locate returns the lattice cell of a position, and how far through that cell it lies.
func (t *AnellipticityTaper) locate(p grid.Point) (node grid.Index, fraction grid.Point) {
	for a := range node {
		node[a] = int(math.Floor(p[a] / t.spacing))
		fraction[a] = p[a]/t.spacing - float64(node[a])
	}
	return node, fraction
}

// ellipticity returns how far the medium moves toward the ellipse, at the fraction u of a station's
// radius. It is 1 at the station and turns negative further out, so that its integral is 0.
func ellipticity(u float64) float64 {
	const returnStart, returnEnd, overshootStart = 0.1, 0.6, 0.35
	const positiveArea = returnStart + (returnEnd-returnStart)*5/8
	if u >= 1 {
		return 0
	}
	overshoot := square(math.Sin(math.Pi * max(u-overshootStart, 0) / (1 - overshootStart)))
	return 1 - square(signal.Ramp(u, returnStart, returnEnd)) - 2*positiveArea/(1-overshootStart)*overshoot
}

// Apply changes the properties near the stations. With S the squared sine of the angle from the
// symmetry axis, v²/vp² is about 1 + 2δS + 2(ε−δ)S². The best ellipse has S − 1/8 in place of S².
func (t *AnellipticityTaper) Apply(p *Properties) {
	lattice := t.distance.Box
	if lattice.Empty() {
		return
	}
	var covered grid.Box
	for a, h := range t.grid.Spacing {
		first := int(math.Ceil(float64(lattice.Min[a]) * t.spacing / h))
		last := int(float64(lattice.Max[a]-1) * t.spacing / h)
		covered = covered.Slab(a, first, last+1)
	}
	for cell := range covered.Intersect(p.Box).All() {
		weight := float32(ellipticity(t.distanceAt(t.grid.Position(cell))))
		if weight == 0 {
			continue
		}
		i := grid.Block{Box: p.Box}.Offset(cell)
		anellipticity := p.Epsilon[i] - p.Delta[i]
		axial := 1 - weight*anellipticity/4 // This is the new v² along the axis, over the old.
		p.VP[i] *= float32(math.Sqrt(float64(axial)))
		p.Epsilon[i] /= axial
		p.Delta[i] = p.Epsilon[i] - anellipticity*(1-weight)/axial
	}
}

// distanceAt interpolates t.distance trilinearly.
func (t *AnellipticityTaper) distanceAt(p grid.Point) (distance float64) {
	first, fraction := t.locate(p)
	for corner := range (grid.Box{Max: grid.Index{2, 2, 2}}).All() {
		node, weight := first, 1.0
		for a, side := range corner {
			node[a] = min(max(node[a]+side, t.distance.Box.Min[a]), t.distance.Box.Max[a]-1)
			weight *= math.Abs(float64(1-side) - fraction[a])
		}
		distance += weight * float64(t.distance.At(node))
	}
	return distance
}
