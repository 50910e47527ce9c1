package earth

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/dsp/separable"
	"rtm.example/rtm/internal/wave/physics"
)

// This file resamples a model for the finite differences. A wave of wavenumber k is reflected by the
// part of the medium that has the wavenumber 2k·cos θ. So a grid reflects as the model does if its
// coefficients have the model's spectrum up to the grid's Nyquist wavenumber, and no alias. Linear
// interpolation weakens that spectrum by an amount that depends on where an interface falls.
//
// The model is taken to change in a step midway between two samples, unless their neighbours show a
// gradient; see [separable.Reconstruction]. These quantities are then filtered:
//
//   - The compliance 1/(ρv²), in which the wave equation is linear, is low-passed.
//   - The density is low-passed, since it is the mean of ρ that governs the flux across an interface.
//   - Thomsen's ε and δ are averaged over each cell. They reflect little, and an overshoot would make
//     water and salt anisotropic.
//
// A low-passed step overshoots on both sides, and cutting that off would undo most of the gain. So the
// limits below leave room for it.

const (
	// velocityOvershoot is the factor by which the velocity may exceed the model's highest. It holds
	// the whole overshoot of salt at 4,500 m/s under rock at 2,500 m/s, and the automatic time step has
	// that much to spare.
	velocityOvershoot = 1.12
	// densityOvershoot is the factor by which the density may leave the model's range on either side.
	densityOvershoot = 1.5
	// lowPassRadius counts cells of the new grid on each side of the low-pass filter.
	lowPassRadius = 4
)

// BandLimitedOn reports whether the model is band-limited when waves are propagated on g. A uniform
// model is used as it is, and so is any model on the grid of its velocity.
func (m Model) BandLimitedOn(g grid.Grid) bool { return m.isBandLimitedOn(target{Grid: g}) }

func (m Model) isBandLimitedOn(g target) bool {
	_, coincide := resampling(m.Volume.Grid, g, linearAverage)
	return !coincide && !m.isUniform()
}

// lowPass returns the taps of a sinc with a Lanczos window, which cuts at the Nyquist wavenumber of
// the new grid. It shortens toward the edges of that grid, because the absorbing layers continue the
// values there and must not continue an overshoot.
func lowPass(c targetCell) separable.Taps {
	// On a grid at least this coarse, the filter removes the steps between the samples of a gradient.
	const hidesSteps = 0.75
	sloped := c.width < hidesSteps
	if c.fromEdge == 0 {
		return separable.Reconstruction(c.centre, c.width/2, boxcar, c.samples, sloped)
	}
	radius := min(lowPassRadius, float64(c.fromEdge)+0.5)
	lanczos := func(u float64) float64 { return sinc(radius*u) * sinc(u) }
	return separable.Reconstruction(c.centre, radius*c.width, lanczos, c.samples, sloped)
}

// cellMean returns the taps that average the model over a cell.
func cellMean(c targetCell) separable.Taps {
	return separable.Reconstruction(c.centre, c.width/2, boxcar, c.samples, true)
}

func boxcar(float64) float64 { return 1 }

func sinc(x float64) float64 {
	if x == 0 {
		return 1
	}
	return math.Sin(math.Pi*x) / (math.Pi * x)
}

// A bandLimiter holds the filters to the grid target. Those of parameters that do not vary are nil.
type bandLimiter struct {
	target                              target
	compliance, density, epsilon, delta *separable.Filter
}

func (r *Reader) newBandLimiter(g target) bandLimiter {
	type tapsOfCell = func(targetCell) separable.Taps
	filter := func(from grid.Grid, taps tapsOfCell, read func(grid.Block) error) *separable.Filter {
		axes, _ := resampling(from, g, func(c targetCell) separable.Taps {
			if c.samples == 1 {
				return separable.Copy(0)
			}
			return taps(c)
		})
		return separable.New(axes, read)
	}

	l := bandLimiter{target: g}
	from := r.model.complianceGrid()
	if r.vp.varies() || r.density.varies() {
		l.compliance = filter(from, lowPass, r.complianceOn(from))
	}
	if r.density.varies() {
		l.density = filter(from, lowPass, func(b grid.Block) error { return r.density.resample(from, b) })
	}
	if r.epsilon.varies() {
		l.epsilon = filter(r.epsilon.Volume.Grid, cellMean, r.epsilon.read)
	}
	if r.delta.varies() {
		l.delta = filter(r.delta.Volume.Grid, cellMean, r.delta.read)
	}
	return l
}

// bandLimitingWords estimates the words that the filters of a bandLimiter hold, for windows of g that
// are breadth metres wide along y.
func (m Model) bandLimitingWords(g grid.Grid, breadth float64) (words int) {
	// filter counts the planes of one that reaches that many cells of g to each side. It keeps those
	// that its taps span, the slopes of a few, and three slabs.
	filter := func(from grid.Grid, radius float64) int {
		const slopes, slabs, slabCells = 8, 3, 1 << 18
		planeOf := func(g grid.Grid) int {
			return min(int(breadth/g.Spacing[grid.Y])+4*lowPassRadius, g.Shape[grid.Y]) * g.Shape[grid.Z]
		}
		spanned := min(int(2*radius*g.Spacing[grid.X]/from.Spacing[grid.X])+3, from.Shape[grid.X])
		plane := max(planeOf(g), planeOf(from))
		return (spanned+slopes)*planeOf(g) + slabs*min(max(plane, slabCells), plane*from.Shape[grid.X])
	}
	from := m.complianceGrid()
	if m.varies() || m.Density.varies() {
		words += filter(from, lowPassRadius)
	}
	if m.Density.varies() {
		words += filter(from, lowPassRadius)
		if m.Smoothing.Sigma != (grid.Point{}) { // The density is read twice.
			words += m.Smoothing.cachedCells(m.Density.Volume.Grid, breadth)
		}
	}
	for _, p := range []Property{m.Epsilon, m.Delta} {
		if p.varies() {
			words += filter(p.Volume.Grid, 0.5)
		}
	}
	return words
}

// complianceGrid returns the grid on which the velocity and the density are combined.
func (m Model) complianceGrid() grid.Grid {
	if !m.varies() && m.Density.varies() {
		return m.Density.Volume.Grid
	}
	return m.finestGridOf(m.Density)
}

// referenceVelocity, in m/s, is the unit of velocity in the compliance. It keeps the products of the
// compliance's differences within the range of a float32.
const referenceVelocity = 1e4

// complianceOn returns a function that reads 1/(ρv²) on a grid. It leaves out a uniform density.
func (r *Reader) complianceOn(g grid.Grid) func(grid.Block) error {
	var buffer separable.Buffer
	return func(b grid.Block) error {
		if err := r.vp.resample(g, b); err != nil {
			return err
		}
		for i, v := range b.Data {
			b.Data[i] = referenceVelocity * referenceVelocity / (v * v)
		}
		if !r.density.varies() {
			return nil
		}
		density := buffer.Block(b.Box)
		if err := r.densityAgain.resample(g, density); err != nil {
			return err
		}
		for i, rho := range density.Data {
			b.Data[i] /= rho
		}
		return nil
	}
}

// bandLimit fills the scalar parameters of the medium with band-limited values.
func (r *Reader) bandLimit(g target, medium *physics.Properties) error {
	if r.bandLimited.target != g {
		r.bandLimited = r.newBandLimiter(g)
	}
	l := &r.bandLimited
	for _, p := range []struct {
		filter   *separable.Filter
		constant float64
		values   []float32
	}{
		{l.compliance, r.vp.Min, medium.VP},
		{l.density, r.density.Min, medium.Density},
		{l.epsilon, r.epsilon.Min, medium.Epsilon},
		{l.delta, r.delta.Min, medium.Delta},
	} {
		if p.filter == nil {
			fill(p.values, float32(p.constant))
		} else if err := p.filter.Read(grid.Block{Box: medium.Box, Data: p.values}); err != nil {
			return err
		}
	}
	clamp(medium.Epsilon, r.epsilon.Min, r.epsilon.Max)
	clamp(medium.Delta, r.delta.Min, r.delta.Max)

	// The slice of the velocity still holds the compliance.
	if l.density != nil {
		clamp(medium.Density, r.density.Min/densityOvershoot, r.density.Max*densityOvershoot)
		for i, rho := range medium.Density {
			medium.VP[i] *= rho
		}
	}
	if l.compliance != nil {
		leastSlowness := referenceVelocity / (velocityOvershoot * r.vp.Max)
		clamp(medium.VP, leastSlowness*leastSlowness, math.MaxFloat32)
		for i, squaredSlowness := range medium.VP {
			medium.VP[i] = referenceVelocity / float32(math.Sqrt(float64(squaredSlowness)))
		}
	}
	return nil
}
