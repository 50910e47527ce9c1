package plan

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/model/earth"
	"rtm.example/rtm/internal/wave/grading"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/rtm/config"
)

// This file gives each shot its own mesh and time step under the automatic propagation.spacing.

// Grading says how the shots' meshes are designed.
type Grading struct {
	grading.Rules
	// StepIsGiven says that every shot must take Scheme.Step, and StableOnGrid that this is stable on Scheme.Grid.
	StepIsGiven, StableOnGrid bool
	// ImagesReflectivity says that the designs must allow for each shot's grading.Profile.DeepestStation.
	ImagesReflectivity bool
}

// newGrading returns the rules for the plan's band. A cell keeps to the same limits as one of the automatic grid, for
// the slowest speed at its depth. Only the points in a wavelength differ, because the weights are fitted.
func (p *Plan) newGrading(c config.Config, imaged float64) *Grading {
	order, amplitude := c.Propagation.Order, p.Wavelet.AmplitudeSpectrum()
	spectrum := func(fraction float64) float64 { return amplitude(fraction * p.Band.Limit) }
	across := max(grading.PointsPerWavelength(spectrum, order), imagePointsPerWavelength*imaged/p.Band.Limit)
	down := max(across, imagePointsPerWavelength)
	horizontal := grading.FitWeights(spectrum, order, across)

	g := &Grading{StepIsGiven: c.Propagation.TimeStep != 0, Rules: grading.Rules{
		Horizontal:  1 / (across * p.Band.Limit),
		Vertical:    1 / (down * p.Band.Limit),
		Weights:     [3]kernel.Weights{horizontal, horizontal, grading.FitWeights(spectrum, order, down)},
		LongestStep: math.MaxFloat32,
	}}
	g.ImagesReflectivity = c.Imaging.IsReflectivity() && p.Task != Model
	if c.Imaging.Mirror {
		g.SpeedAbove = maxWaterVelocity
	}
	return g
}

// A design is the scheme of the shots at one site.
type design struct {
	physics.Scheme
	// bound is the stability bound on its graded mesh in seconds, even if it takes the uniform grid instead.
	bound float64
}

// A site is all that a design depends on. Neighbouring shots often share one.
type site struct {
	window earth.Window
	// deepestStation is that of the grading.Profile.
	deepestStation float64
}

// schemeFor returns the scheme of a shot that needs those cells of the grid, and whose deepest station lies at that depth.
func (p *Plan) schemeFor(cells grid.Box, deepest float64) physics.Scheme {
	if p.Grading == nil {
		return p.Scheme
	}
	return p.designFor(cells, deepest).Scheme
}

// designFor returns the design for such a shot, and remembers it for the others at its site.
func (p *Plan) designFor(cells grid.Box, deepest float64) design {
	h := p.Scheme.Grid.Spacing
	var s site
	for a := range s.window {
		s.window[a] = [2]float64{float64(cells.Min[a]) * h[a], float64(cells.Max[a]-1) * h[a]}
	}
	s.window = p.Earth.InWholeTiles(s.window)
	if p.Grading.ImagesReflectivity {
		const roundedTo = 4 // rows
		s.deepestStation = roundedTo * h[grid.Z] * (math.Floor(max(deepest, 0)/h[grid.Z]/roundedTo) + 1)
	}
	known, found := p.designs.Load(s)
	if !found {
		known, _ = p.designs.LoadOrStore(s, p.designAt(s))
	}
	return known.(design)
}

// designAt returns the graded mesh of a site, or the uniform grid if that takes no more work.
func (p *Plan) designAt(s site) design {
	g := p.Scheme.Grid
	cells := g.Box()
	for a, ends := range s.window {
		cells = cells.Slab(a, int(ends[0]/g.Spacing[a]), int(ends[1]/g.Spacing[a])+1)
	}
	profile := p.Earth.ProfileUnder(s.window)
	profile.DeepestStation = s.deepestStation
	graded, bound := p.Grading.Design(p.Scheme, cells, profile)
	if p.Grading.StepIsGiven && bound > p.Scheme.Step {
		graded.Step = p.Scheme.Step
	} else {
		graded.Step = roundDown(graded.Step, stepDigits)
	}
	usable := !p.Grading.StepIsGiven || graded.Step == p.Scheme.Step
	if usable && (!p.Grading.StableOnGrid || grading.WorkPerSecond(graded, cells) < grading.WorkPerSecond(p.Scheme, cells)) {
		return design{graded, bound}
	}
	return design{p.Scheme, bound}
}

// boundOnMeshes returns the least stability bound on the graded meshes of all the shots, in seconds.
func (p *Plan) boundOnMeshes() float64 {
	bound := math.Inf(1)
	for i := range p.Survey.Shots {
		bound = min(bound, p.designFor(p.Shot(i).Mesh.Cells, p.Survey.Shots[i].High[grid.Z]).bound)
	}
	return bound
}
