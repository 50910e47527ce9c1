package config

import "cmp"

// Propagation is the [propagation] table: the finite-difference scheme.
type Propagation struct {
	// MaxFrequency is the highest frequency that is propagated, and so sets the grid. Zero means
	// 2.5 × Source.PeakFrequency, or the top of the wavelet's band.
	MaxFrequency float64 `toml:"max_frequency"`
	// Order is the stencil's order of accuracy in space: 4, 8, 12 or 16. A graded mesh keeps that
	// stencil's width, and fits its weights to the wavelet's spectrum.
	Order int `toml:"order"`
	// Spacing is the size of the cells on which waves propagate.
	Spacing Spacing `toml:"spacing"`
	// TimeStep is the step of the propagation. A stated one holds for every shot, and is refused if it would be
	// unstable. With "auto", a shot on a graded mesh takes the longest step that is safe on that mesh.
	TimeStep Seconds `toml:"time_step"`

	// FreeSurface makes the top of the model a reflecting surface of zero pressure. The other sides always
	// absorb, in layers that are added outside the model.
	FreeSurface bool `toml:"free_surface"`
	// DispersionCorrection removes the error that the finite time step makes in arrival times. Without it,
	// a graded mesh takes no longer a step than the uniform grid.
	DispersionCorrection bool `toml:"dispersion_correction"`

	// MaxDepth, unless it is nil, is the depth at which the model and the image are cut off.
	MaxDepth *float64 `toml:"max_depth"`
}

// Spacing chooses the cells on which waves propagate. A stated spacing gives one uniform grid.
//
// The zero value is "auto". The shots are then stacked on the coarsest uniform grid that is accurate. Each is
// propagated on a graded mesh of its own, whose cells grow with depth as the velocity does, unless that
// grid takes no more work.
type Spacing struct {
	// Model takes the model's own spacing.
	Model bool
	// Metres gives the spacing by axis.
	Metres []float64
}

// Seconds is a length of time. Zero is "auto".
type Seconds float64

const (
	allowedMaxFrequency = "a number of Hz above 0, or left out for 2.5 times source.peak_frequency"
	allowedSpacing      = `"auto", "model", or a list of metres above 0, one per axis`
	allowedSeconds      = `"auto" or a number of seconds above 0`
)

func (p Propagation) check() error {
	metres := p.Spacing.Metres
	validSpacing := every(metres, positive) && (!p.Spacing.Model || len(metres) == 0)
	return cmp.Or(
		want(notNegative(p.MaxFrequency), "propagation.max_frequency", p.MaxFrequency, allowedMaxFrequency),
		optional("propagation.max_depth", p.MaxDepth, finite, "a finite number of metres"),
		oneOf("propagation.order", p.Order, 4, 8, 12, 16),
		want(validSpacing, "propagation.spacing", metres, "just one of "+allowedSpacing),
		want(notNegative(float64(p.TimeStep)), "propagation.time_step", p.TimeStep, allowedSeconds),
	)
}
