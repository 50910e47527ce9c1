package plan

import (
	"context"
	"fmt"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/rtm/config"
	"rtm.example/rtm/rtm/result"
)

// discretise chooses the grid, the time step and the aperture for p.Band. The grid holds the image of
// the frequencies up to imaged, which is 0 for modelling.
func (p *Plan) discretise(ctx context.Context, c config.Config, imaged float64, threads int) error {
	g, err := p.chooseGrid(c.Propagation, imaged)
	if err != nil {
		return err
	}
	p.Scheme = physics.Scheme{
		Grid:        g,
		Order:       c.Propagation.Order,
		Fastest:     p.Earth.Fastest,
		Frequency:   p.Wavelet.Frequency,
		Density:     p.Earth.HasDensity,
		Anisotropic: p.Earth.Anisotropic,
		FreeSurface: c.Propagation.FreeSurface,
	}
	p.CorrectsDispersion = c.Propagation.DispersionCorrection
	p.ImagedCells = g.Box()
	p.Aperture = newAperture(c.Imaging.Aperture, p.Earth, g.Spacing[grid.Z])
	if isAutomatic(c.Propagation) {
		p.Grading = p.newGrading(c, imaged)
	}
	if err := p.chooseTimeStep(ctx, c.Propagation, threads); err != nil {
		return err
	}
	p.summariseScheme()
	p.warnIfGridTooCoarse()
	return nil
}

// shortestWavelength returns λ = v_min/f_max in metres: the slowest velocity in the model, over the
// highest frequency in the band.
func (p *Plan) shortestWavelength() float64 { return p.Earth.Slowest / p.Band.Limit }

// isAutomatic reports whether propagation.spacing is "auto".
func isAutomatic(c config.Propagation) bool { return !c.Spacing.Model && c.Spacing.Metres == nil }

// chooseGrid returns the uniform grid that propagation.spacing asks for.
func (p *Plan) chooseGrid(c config.Propagation, imaged float64) (grid.Grid, error) {
	model := p.Earth.Volume.Grid
	switch {
	case c.Spacing.Model:
		return model, nil
	case c.Spacing.Metres != nil:
		return respace(model, c.Spacing.Metres, "propagation.spacing")
	}
	return automaticGrid(model, p.shortestWavelength(), p.Earth.Slowest/imaged, c.Order)
}

// imagePointsPerWavelength is the number of samples that an image needs in a wavelength. It is a
// product of two wavefields, so it holds twice their wavenumber, across a reflector of any dip.
const imagePointsPerWavelength = 4

// negligibleInImage is the share of its peak under which the image's spectrum may be aliased.
const negligibleInImage = 0.02

// automaticGrid returns the coarsest grid over a model that samples the shortest wavelength λ well
// enough for both the stencil and the image:
//
//	dx, dy ≤ min(λ/n, λᵢ/4)
//	dz     ≤ min(λ/n, λ/4, 32 m)
//
// Here n is the number of points per wavelength at which a stencil of that order keeps the phase
// velocity within 1%, and λᵢ is the shortest wavelength that is not negligible in the image. For a
// Ricker at order 8, λᵢ/4 is the looser limit. SEG-Y stores dz in 16 bits of millimetres, which
// explains the 32 m, and why dz is a whole number of millimetres.
//
// Each spacing is then lowered until it divides the model's extent, so that the grid ends where the
// model does.
func automaticGrid(model grid.Grid, wavelength, imagedWavelength float64, order int) (grid.Grid, error) {
	const maxDepthSpacing = 32 // m
	extent, h := model.Extent(), model.Spacing
	for _, a := range grid.Axes(model.Dims) {
		limit := min(wavelength/kernel.PointsPerWavelength(order), imagedWavelength/imagePointsPerWavelength)
		if a == grid.Z {
			limit = min(limit, wavelength/imagePointsPerWavelength, maxDepthSpacing)
			limit = max(math.Floor(1000*limit), 1) / 1000
		}
		h[a] = extent[a] / math.Ceil(extent[a]/limit)
	}
	g, err := respace(model, grid.PerAxis(model.Dims, h), "the automatic propagation.spacing")
	if err != nil {
		return grid.Grid{}, err
	}
	// Rounding up, to millimetres, keeps the model's last depth inside the grid.
	g.Spacing[grid.Z] = math.Ceil(g.Spacing[grid.Z]*1000-1e-6) / 1000
	return g, nil
}

// respace returns a grid over the extent of g with another spacing. Its errors blame that key.
func respace(g grid.Grid, spacing []float64, key string) (grid.Grid, error) {
	const maxCells, maxCellsPerAxis = 1 << 48, 1 << 28
	if len(spacing) != g.Dims {
		return g, fmt.Errorf("%s = %v has %d entries, but the model is %dD; give one for each axis",
			key, spacing, len(spacing), g.Dims)
	}
	h := grid.FromAxes(spacing)
	cells := 1.0
	for _, a := range grid.Axes(g.Dims) {
		intervals := g.Extent()[a] / h[a]
		if intervals < 1-1e-3 {
			return g, fmt.Errorf("%s = %v is larger than the model, which spans %.6g m; lower it",
				key, spacing, grid.PerAxis(g.Dims, g.Extent()))
		}
		cells *= intervals + 1
		if intervals > maxCellsPerAxis || cells > maxCells {
			return g, fmt.Errorf("%s = %.3g makes a grid beyond any memory; "+
				"lengths are metres, and frequencies hertz", key, spacing)
		}
	}
	return g.Respaced(h), nil
}

// summariseScheme describes the grid, the time step and the physics in the summary.
func (p *Plan) summariseScheme() {
	g := p.Scheme.Grid
	shape, spacing := grid.PerAxis(g.Dims, g.Shape), grid.PerAxis(g.Dims, g.Spacing)
	p.Summary.Setup = result.Setup{
		Version:             result.Version,
		Shape:               shape,
		Spacing:             spacing,
		PropagationShape:    shape,
		PropagationSpacing:  spacing,
		PointsPerWavelength: p.shortestWavelength() / slices.Max(spacing),
		Physics:             p.physicsName(),
		FreeSurface:         p.Scheme.FreeSurface,
		Order:               p.Scheme.Order,
		TimeStep:            p.Scheme.Step,
		MaxFrequency:        p.Band.Limit,
		Shots:               len(p.Survey.Shots),
		Warnings:            p.Summary.Warnings,
	}
}

// physicsName returns the name of the medium for the summary, such as "vti with density".
func (p *Plan) physicsName() string {
	name := "isotropic"
	if p.Earth.Anisotropic {
		name = "vti"
	}
	if p.Earth.Tilt.Min != 0 || p.Earth.Tilt.Max != 0 {
		name = "tti"
	}
	if p.Earth.HasDensity {
		name += " with density"
	}
	return name
}

// warnIfGridTooCoarse warns of a grid on which the highest frequencies would be dispersed.
func (p *Plan) warnIfGridTooCoarse() {
	have, need := p.Summary.PointsPerWavelength, kernel.PointsPerWavelength(p.Scheme.Order)
	if have < 0.99*need {
		p.warnf("the grid has %.1f points per wavelength at %g Hz and %.0f m/s, and order %d needs %.1f: "+
			`it is safe only up to %.1f Hz. Use propagation.spacing = "auto", or a higher order`,
			have, p.Band.Limit, p.Earth.Slowest, p.Scheme.Order, need, p.Band.Limit*have/need)
	}
}
