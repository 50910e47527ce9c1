package plan

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/dsp/signal"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/rtm/config"
	"rtm.example/rtm/rtm/result"
)

// discretise chooses the band, the grid and the time step.
func (p *Plan) discretise(c config.Config) error {
	peak, limit, order := p.Wavelet.Frequency, p.Wavelet.MaxFrequency, c.Propagation.Order
	p.Band = signal.Band{Limit: limit, Corners: c.Data.Bandpass, NegativeDerivative: c.Imaging.Phase == "reflectivity", HalfIntegral: p.Conditioning.Spreading != 0}
	if b := c.Data.Bandpass; b != nil && b[0] >= limit {
		return fmt.Errorf("data.bandpass = %v passes nothing below propagation.max_frequency, %g Hz; lower the one or raise the other", b, limit)
	}
	g, err := p.chooseGrid(c.Propagation.Spacing, order)
	if err != nil {
		return err
	}
	p.Scheme = physics.Scheme{
		Grid: g, Order: order, Fastest: p.Earth.Fastest, Frequency: peak,
		Density: p.Earth.HasDensity, Anisotropic: p.Earth.Anisotropic, FreeSurface: c.Propagation.FreeSurface,
	}
	step, err := p.chooseStep(float64(c.Propagation.TimeStep), p.Scheme.StableStep())
	if err != nil {
		return err
	}
	if p.Scheme.Step = step; c.Propagation.DispersionCorrection {
		p.Dispersion = signal.Dispersion{Step: step, Origin: p.Wavelet.Delay}
	}
	p.ImageGrid = g
	p.Aperture = newAperture(c.Imaging.Aperture, p.Earth, g.Spacing[grid.Z])
	p.Summary.Setup = result.Setup{
		Version: result.Version, Shape: grid.PerAxis(g.Dims, g.Shape), Spacing: grid.PerAxis(g.Dims, g.Spacing),
		Physics: p.physics(), FreeSurface: p.Scheme.FreeSurface,
		Order: order, TimeStep: step, MaxFrequency: limit, Shots: len(p.Survey.Shots), Warnings: p.Summary.Warnings,
	}
	p.judgeSampling()
	return nil
}

func (p *Plan) physics() string {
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

func (p *Plan) warn(format string, values ...any) {
	p.Summary.Warnings = append(p.Summary.Warnings, fmt.Sprintf(format, values...))
}

// imageSampling is the points per wavelength that the image needs in z: it holds twice the wavefield's wavenumber.
const imageSampling = 4

func (p *Plan) chooseGrid(s config.Spacing, order int) (grid.Grid, error) {
	model := p.Earth.Volume.Grid
	if s.Model {
		return model, nil
	}
	if s.Metres != nil {
		return respace(model, s.Metres, "propagation.spacing")
	}
	const coarsestDepth = 32 // m; a SEG-Y header holds no more
	wavelength := p.Earth.Slowest / p.Band.Limit
	h := model.Spacing
	for _, a := range grid.Axes(model.Dims) {
		h[a] = wavelength / kernel.PointsPerWavelength(order)
		if a == grid.Z {
			h[a] = max(math.Floor(1000*min(h[a], wavelength/imageSampling, coarsestDepth)), 1) / 1000
		}
		h[a] = model.Extent()[a] / math.Ceil(model.Extent()[a]/h[a]) // so that the last sample is the model's
	}
	g, err := respace(model, grid.PerAxis(model.Dims, h), "the automatic propagation.spacing")
	g.Spacing[grid.Z] = math.Ceil(g.Spacing[grid.Z]*1000-1e-6) / 1000 // whole millimetres; up, to keep the model's last depth
	return g, err
}

// respace returns g with the spacing that a key gives.
func respace(g grid.Grid, spacing []float64, key string) (grid.Grid, error) {
	if len(spacing) != g.Dims {
		return g, fmt.Errorf("%s = %v has %d entries, but the model is %dD; give one for each axis", key, spacing, len(spacing), g.Dims)
	}
	const mostCells, mostPerAxis = 1 << 48, 1 << 28
	h, cells := grid.FromAxes(spacing), 1.0
	for _, a := range grid.Axes(g.Dims) {
		n := g.Extent()[a] / h[a]
		if n < 1-1e-3 {
			return g, fmt.Errorf("%s = %v is larger than the model, which spans %.6g m; lower it", key, spacing, grid.PerAxis(g.Dims, g.Extent()))
		}
		if cells *= n + 1; n > mostPerAxis || cells > mostCells {
			return g, fmt.Errorf("%s = %.3g makes a grid beyond any memory; lengths are metres, and frequencies hertz", key, spacing)
		}
	}
	return g.Respaced(h), nil
}

func (p *Plan) chooseStep(forced, bound float64) (float64, error) {
	switch {
	case forced == 0:
		return roundDown(0.85*bound, 3), nil
	case forced >= bound:
		return 0, fmt.Errorf(`propagation.time_step = %g s is unstable at %.0f m/s on this grid; the largest stable step is %g s. Lower it, or use "auto"`,
			forced, p.Earth.Fastest, roundDown(bound, 3))
	}
	return forced, nil
}

// roundDown keeps that many significant digits of x.
func roundDown(x float64, digits int) float64 {
	scale := math.Pow(10, float64(digits-1)-math.Floor(math.Log10(x)))
	return math.Floor(x*scale) / scale
}

// judgeSampling warns of a grid that is too coarse for the band.
func (p *Plan) judgeSampling() {
	s := &p.Summary
	s.PointsPerWavelength = p.Earth.Slowest / p.Band.Limit / slices.Max(s.Spacing)
	if need := kernel.PointsPerWavelength(s.Order); s.PointsPerWavelength < 0.99*need {
		p.warn(`the grid has %.1f points per wavelength at %g Hz and %.0f m/s, and order %d needs %.1f: it is safe only up to %.1f Hz. Use propagation.spacing = "auto", or a higher order`,
			s.PointsPerWavelength, p.Band.Limit, p.Earth.Slowest, s.Order, need, p.Band.Limit*s.PointsPerWavelength/need)
	}
}

// shallowestStation is the least depth, in metres, at which a station counts as below a free surface.
const shallowestStation = 0.05

// checkRecords compares the traces' time axes with the wavelet and the band.
func (p *Plan) checkRecords() error {
	const mostSteps = 1e8
	coarsest := 0.0
	for _, s := range p.Survey.Shots {
		if s.End <= p.Wavelet.Delay {
			return fmt.Errorf("source.delay = %g s is after the end of shot %d, at %g s; it is the time of the wavelet's peak, in seconds", p.Wavelet.Delay, s.Number, s.End)
		}
		if surface := p.Scheme.Grid.Frame.Origin[grid.Z]; p.Scheme.FreeSurface && s.Low[grid.Z] < shallowestStation {
			return fmt.Errorf("shot %d has a source or receiver at z = %g m, on the free surface, where the pressure is zero; give their depths in data.source_depth and data.receiver_depth, or turn off propagation.free_surface", s.Number, surface)
		}
		if steps := (s.End - p.Wavelet.Start()) / p.Scheme.Step; steps > mostSteps {
			return fmt.Errorf("shot %d would take %.2g time steps of %g s; check propagation.time_step, propagation.spacing and source.delay", s.Number, steps, p.Scheme.Step)
		}
		if err := p.checkMute(s); err != nil {
			return err
		}
		coarsest = max(coarsest, s.Interval)
	}
	if nyquist := 0.5 / coarsest; nyquist < p.Band.Limit {
		p.warn("traces sampled every %g s hold nothing above %.4g Hz, but the run goes to %g Hz; check source.peak_frequency", coarsest, nyquist, p.Band.Limit)
	}
	return nil
}

// checkMute refuses a mute that leaves nothing of a shot, or whose times can only be milliseconds.
func (p *Plan) checkMute(s survey.Shot) error {
	if len(p.Conditioning.Mute) == 0 || p.Task == Model {
		return nil
	}
	byTime := func(a, b [2]float64) int { return cmp.Compare(a[1], b[1]) }
	if slices.MinFunc(p.Conditioning.Mute, byTime)[1] >= s.End {
		return fmt.Errorf("data.mute = %v removes all of shot %d, which ends at %g s; its times are seconds", p.Conditioning.Mute, s.Number, s.End)
	}
	if latest := slices.MaxFunc(p.Conditioning.Mute, byTime)[1]; latest > 20*s.End {
		return fmt.Errorf("data.mute = %v reaches %g s, and shot %d ends at %g s; its points are [offset in metres, time in seconds]", p.Conditioning.Mute, latest, s.Number, s.End)
	}
	return nil
}
