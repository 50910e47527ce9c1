package config

import "cmp"

// Propagation is the [propagation] table: the finite-difference scheme.
type Propagation struct {
	// MaxFrequency is the highest frequency that is propagated, and so sets the grid. Zero means
	// 2.5 × Source.PeakFrequency, or the top of the wavelet's band.
	MaxFrequency float64 `toml:"max_frequency"`
	// Order is the stencil's order of accuracy in space: 4, 8, 12 or 16.
	Order int `toml:"order"`
	// Spacing is the size of the propagation grid's cells.
	Spacing Spacing `toml:"spacing"`
	// TimeStep is the step of the propagation. One that would be unstable is refused.
	TimeStep Seconds `toml:"time_step"`

	// FreeSurface makes the top of the model a reflecting surface of zero pressure.
	FreeSurface bool `toml:"free_surface"`
	// DispersionCorrection removes the error that the finite time step makes in arrival times.
	DispersionCorrection bool `toml:"dispersion_correction"`

	// MaxDepth, unless it is nil, is the depth at which the model and the image are cut off.
	MaxDepth *float64 `toml:"max_depth"`
}

// Spacing chooses the propagation grid. The zero value is "auto".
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
