package gathers

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// A AngleSorter measures the reflection angle in one shot's image, C = ∫ S R dt, from G = ∫ S ∇R dt.
//
// Where two waves meet, m = ∇C is their wavenumbers' sum and lies along the reflector's normal, while
// d = ∫ (R ∇S − S ∇R) dt = m − 2G is their difference and lies in the reflector. So tan θ = |d|/|m|
// (Sava and Fomel 2003, Geophysics 68), and d has the azimuth. Both swing with the image's phase, so d is
// fitted to m over a window of depths. It is not safe for concurrent use.
type AngleSorter struct {
	set     Set
	grid    grid.Grid
	stencil *kernel.Stencil
	window  []float64
	m, d    []grid.Point // down a column
}

// NewAngleSorter prepares for images on g whose dominant wavelength is at least that many metres.
func NewAngleSorter(s Set, g grid.Grid, wavelength float64) *AngleSorter {
	p := &AngleSorter{set: s, grid: g, stencil: kernel.NewStencil(g.Dims, 2*kernel.MaxRadius, g.Spacing)}
	half := min(max(int(math.Round(1.5*wavelength/g.Spacing[grid.Z])), 3), 48)
	for k := -half; k <= half; k++ {
		p.window = append(p.window, 1+math.Cos(math.Pi*float64(k)/float64(half+1)))
	}
	return p
}

// Reach returns how far around a cell Sort reads C, and how far up and down it reads G.
func (p *AngleSorter) Reach() (c, g grid.Index) {
	c, g[grid.Z] = p.stencil.Reach(), len(p.window)/2
	c[grid.Z] += g[grid.Z]
	return c, g
}

// Sort adds values, the image down one line from the first depth of gather, to the bins of their angles.
// C lies on the grid and G on the slots of lines. The angle is fitted within the depths that G holds.
func (p *AngleSorter) Sort(gather grid.Block, values []float32, c grid.Block, g [3]grid.Block) {
	line := gather.Box.Min
	line[grid.Y] /= p.set.Traces()
	top := p.load(line, c, g)
	for i, v := range values {
		if v == 0 {
			continue
		}
		t := p.tangent(line[grid.Z] + i - top)
		angle := math.Atan(math.Sqrt(dot(t, t))) * 180 / math.Pi
		traces := gather.Data[p.set.sector(t[grid.X], t[grid.Y])*p.set.Bins*len(values)+i:]
		bin, share, kept := p.set.between(angle)
		traces[bin*len(values)] += float32(float64(v) * kept * (1 - share))
		if share > 0 {
			traces[(bin+1)*len(values)] += float32(float64(v) * kept * share)
		}
	}
}

// between returns the bin at or before an angle, the share that goes to the next, and
// how much is kept: all within half a step of the first and last centres, and nothing a step away.
func (s Set) between(angle float64) (bin int, share, kept float64) {
	u := (angle - s.First) / s.Step
	inside := min(max(u, 0), float64(s.Bins-1))
	if !(math.Abs(u-inside) < 1) {
		return 0, 0, 0
	}
	return int(inside), inside - math.Floor(inside), min(2-2*math.Abs(u-inside), 1)
}

// load fills m and d for a line, and returns their first depth.
func (p *AngleSorter) load(line grid.Index, c grid.Block, g [3]grid.Block) (top int) {
	top, n := g[grid.Z].Box.Min[grid.Z], g[grid.Z].Box.Size()[grid.Z]
	column, slot := grid.Index{grid.Z: top}, grid.Index{grid.Z: top}
	for a := range p.set.Lines {
		column[a], slot[a] = p.set.Column(p.grid, a, line[a]), p.set.Slot(p.grid, a, line[a])
	}
	p.m, p.d = append(p.m[:0], make([]grid.Point, n)...), append(p.d[:0], make([]grid.Point, n)...)
	for _, a := range grid.Axes(p.grid.Dims) {
		for k, w := range p.stencil.First[a] {
			before, after := column, column
			before[a], after[a] = column[a]-k-1, column[a]+k+1
			from := c.Row(before, n)
			for z, to := range c.Row(after, n) {
				p.m[z][a] += float64(w) * (float64(to) - float64(from[z]))
			}
		}
		for z, v := range g[a].Row(slot, n) {
			p.d[z][a] = p.m[z][a] - 2*float64(v)
		}
	}
	return top
}

// tangent returns tan θ times the unit vector along which the rays part, at entry z of the column.
// The window's mean is left out of the fit, and with it the smooth noise of waves that travel together.
func (p *AngleSorter) tangent(z int) grid.Point {
	half := len(p.window) / 2
	lo, hi := max(z-half, 0), min(z+half+1, len(p.m))
	window, m, d := p.window[lo-z+half:][:hi-lo], p.m[lo:hi], p.d[lo:hi]
	var mean grid.Point
	var total float64
	for k, w := range window {
		mean, total = along(mean, w, m[k]), total+w
	}
	var spread [3]grid.Point
	for k, w := range window {
		e := along(m[k], -1/total, mean)
		for a := range spread {
			spread[a] = along(spread[a], w*e[a], e)
		}
	}
	normal, variance := principal(spread)
	var slope grid.Point
	for k, w := range window {
		slope = along(slope, w*(dot(m[k], normal)-dot(mean, normal)/total)/variance, d[k])
	}
	if slope = along(slope, -dot(slope, normal), normal); math.IsNaN(dot(slope, slope)) {
		return grid.Point{} // a featureless image has no angle, and must still be kept
	}
	return slope
}
