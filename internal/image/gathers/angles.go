package gathers

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// An AngleSorter sorts one shot's image into angle gathers. It measures the reflection angle θ at
// each sample from the cross-correlation C = ∫ S R dt and the vector G = ∫ S ∇R dt, where S is the
// source wavefield and R the receiver wavefield.
//
// Where two waves meet, m = ∇C is the sum of their wavenumbers (the midpoint wavenumber) and lies
// along the reflector's normal. Their difference (the offset wavenumber) lies in the reflector:
//
//	d = ∫ (R ∇S − S ∇R) dt = m − 2G
//
// So tan θ = |d|/|m| (Sava and Fomel 2003, Geophysics 68), and the direction of d gives the azimuth.
// Both vectors oscillate with the image and pass through zero, so their ratio is found by a
// least-squares fit of d to m over a window of depths.
//
// An AngleSorter is not safe for concurrent use.
type AngleSorter struct {
	set     Set
	grid    grid.Grid
	stencil *kernel.Stencil
	// window holds the Hann weights of the fit, centred on the sample whose angle is wanted.
	window []float64
	// sharpening is 0, or the weight of the second difference in depth that is applied to m and d.
	sharpening float64
	// m and d hold the two vectors at each depth of the current column.
	m, d        []grid.Point
	reflections []Reflection
}

// NewAngleSorter returns a sorter for images on g whose dominant wavelength is at least that many
// metres. The window of the fit spans about three wavelengths.
//
// If R is a double integral over time, the sorter restores its high frequencies by a second difference in
// depth. They give the truer angle near the edge of a spread, and hold less backscatter.
func NewAngleSorter(s Set, g grid.Grid, wavelength float64, integrated bool) *AngleSorter {
	const minHalf, maxHalf = 3, 48 // samples
	half := min(max(int(math.Round(1.5*wavelength/g.Spacing[grid.Z])), minHalf), maxHalf)
	sorter := &AngleSorter{set: s, grid: g, stencil: kernel.NewStencil(g.Dims, 2*kernel.MaxRadius, g.Spacing)}
	if integrated {
		radiansPerCell := 2 * math.Pi * g.Spacing[grid.Z] / wavelength
		sorter.sharpening = 1 / (radiansPerCell * radiansPerCell)
	}
	for k := -half; k <= half; k++ {
		sorter.window = append(sorter.window, 1+math.Cos(math.Pi*float64(k)/float64(half+1)))
	}
	return sorter
}

// Reach returns how many cells of C and of G, on each side of a cell, [AngleSorter.Measure] reads.
func (s *AngleSorter) Reach() (c, g grid.Index) {
	g[grid.Z] = len(s.window)/2 + 1
	c = s.stencil.Reach()
	c[grid.Z] += g[grid.Z]
	return c, g
}

// A Reflection is what the two wavefields show of the reflection at one sample.
type Reflection struct {
	// Normal is the reflector's unit normal, of either sign. Tangent is tan θ times the unit vector along d.
	Normal, Tangent grid.Point
	// Power is the mean square of ∇C along the normal, over the window of the fit.
	Power float64
}

// Measure returns the reflections at n depths of a line, from the depth line[grid.Z] on. They are valid
// until the next call.
//
// The block c lies on the grid, and the three components of G lie on the lines, each at
// its nearest column. The angle is fitted within the depths that G holds.
func (s *AngleSorter) Measure(line grid.Index, n int, c grid.Block, g [3]grid.Block) []Reflection {
	top := s.loadColumn(line, c, g)
	s.reflections = s.reflections[:0]
	for z := range n {
		s.reflections = append(s.reflections, s.fit(line[grid.Z]+z-top))
	}
	return s.reflections
}

// Sort overwrites a gather with the values down its line, each in the bins of the angle of its reflection.
func (s Set) Sort(gather grid.Block, values []float32, reflections []Reflection) {
	clear(gather.Data)
	nz := len(values)
	for z, v := range values {
		if v == 0 {
			continue
		}
		t := reflections[z].Tangent
		bin, fraction, taper := s.angleBin(math.Atan(math.Sqrt(t.Dot(t))) * 180 / math.Pi)
		sample := (s.sector(t[grid.X], t[grid.Y])*s.Bins+bin)*nz + z
		gather.Data[sample] = float32(float64(v) * taper * (1 - fraction))
		if fraction > 0 {
			gather.Data[sample+nz] = float32(float64(v) * taper * fraction)
		}
	}
}

// angleBin shares a sample linearly between two bins. It returns the bin whose centre is at or
// before the angle, and the fraction that goes to the next one.
//
// The taper weights the whole sample. It is 1 up to half a step beyond the first and last centres,
// and falls to 0 a whole step beyond them.
func (s Set) angleBin(angle float64) (bin int, fraction, taper float64) {
	position := (angle - s.First) / s.Step
	clamped := min(max(position, 0), float64(s.Bins-1))
	beyond := math.Abs(position - clamped)
	if !(beyond < 1) {
		return 0, 0, 0
	}
	return int(clamped), clamped - math.Floor(clamped), min(2-2*beyond, 1)
}

// loadColumn computes s.m and s.d down a line, and returns the depth index of their first entry.
func (s *AngleSorter) loadColumn(line grid.Index, c grid.Block, g [3]grid.Block) (top int) {
	depths := g[grid.Z].Box
	top = depths.Min[grid.Z]
	n := depths.Size()[grid.Z]
	column := grid.Index{grid.Z: top}
	line[grid.Z] = top
	for a := range s.set.Lines {
		column[a] = s.set.Column(s.grid, a, line[a])
	}
	s.m = append(s.m[:0], make([]grid.Point, n)...)
	s.d = append(s.d[:0], make([]grid.Point, n)...)
	for _, a := range grid.Axes(s.grid.Dims) {
		for k, w := range s.stencil.First[a] {
			before, after := column, column
			before[a] -= k + 1
			after[a] += k + 1
			from := c.Row(before, n)
			for z, to := range c.Row(after, n) {
				s.m[z][a] += float64(w) * (float64(to) - float64(from[z]))
			}
		}
		for z, v := range g[a].Row(line, n) {
			s.d[z][a] = s.m[z][a] - 2*float64(v)
		}
	}
	if s.sharpening != 0 {
		s.sharpen(s.m)
		s.sharpen(s.d)
	}
	return top
}

// sharpen applies minus the second difference down a column, with a gain of 1 at the dominant wavelength.
// It keeps a little of the column itself, since that is all that a vertical reflector leaves.
func (s *AngleSorter) sharpen(column []grid.Point) {
	const kept = 0.02
	var above grid.Point
	for z, here := range column {
		column[z] = addScaled(grid.Point{}, kept, here)
		if z > 0 && z < len(column)-1 {
			curvature := addScaled(addScaled(above, 1, column[z+1]), -2, here)
			column[z] = addScaled(column[z], -s.sharpening, curvature)
		}
		above = here
	}
}

// fit returns the reflection at entry z of the current column.
//
// The reflector's normal is the principal component of m in the window, and the tangent is the
// regression of d on that component. The mean of m is left out of the fit, and with it the smooth
// noise of waves that travel together.
func (s *AngleSorter) fit(z int) Reflection {
	half := len(s.window) / 2
	lo, hi := max(z-half, 0), min(z+half+1, len(s.m))
	window := s.window[lo-z+half:][:hi-lo]
	m, d := s.m[lo:hi], s.d[lo:hi]

	var sum grid.Point // The mean of m is sum/total.
	var total float64
	for k, w := range window {
		sum = addScaled(sum, w, m[k])
		total += w
	}
	var covariance [3]grid.Point
	for k, w := range window {
		deviation := addScaled(m[k], -1/total, sum)
		for a := range covariance {
			covariance[a] = addScaled(covariance[a], w*deviation[a], deviation)
		}
	}
	normal, variance := principalComponent(covariance)
	var slope grid.Point
	for k, w := range window {
		slope = addScaled(slope, w*(m[k].Dot(normal)-sum.Dot(normal)/total)/variance, d[k])
	}
	slope = addScaled(slope, -slope.Dot(normal), normal) // Only the part in the reflector counts.
	if math.IsNaN(slope.Dot(slope)) {
		return Reflection{Normal: grid.Point{grid.Z: 1}} // A featureless image has no angle, but must still go into some bin.
	}
	return Reflection{Normal: normal, Tangent: slope, Power: variance / total}
}
