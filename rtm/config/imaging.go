package config

import "cmp"

// Imaging is the [imaging] table: the imaging condition, and the filters applied to the stack.
type Imaging struct {
	// Condition is the imaging condition: "cross-correlation" or "inverse-scattering".
	Condition string `toml:"condition"`
	// Phase is "reflectivity" or "adjoint".
	Phase string `toml:"phase"`
	// Illumination divides the stack by the stacked energy of the source wavefields.
	Illumination bool `toml:"illumination"`
	// Laplacian filters the stack with −∇². For the meaning of nil, see [Imaging.WithLaplacian].
	Laplacian *bool `toml:"laplacian"`
	// Mirror migrates the down-going wave at ocean-bottom nodes.
	Mirror bool `toml:"mirror"`
	// Aperture is how far a shot is imaged beyond its source and receivers. Nil means as far as its
	// record reaches, and +Inf the whole model.
	Aperture *float64 `toml:"aperture"`
	// Window is the first and last position that is imaged, by axis. An empty list images everything.
	Window [][2]float64 `toml:"window"`
}

// WithLaplacian reports whether the image is filtered with −∇². If Laplacian is nil it is, except
// with the inverse-scattering condition, which does not make the noise that the filter removes.
func (i Imaging) WithLaplacian() bool {
	if i.Laplacian != nil {
		return *i.Laplacian
	}
	return i.Condition != "inverse-scattering"
}

// IsReflectivity reports whether the image is a reflection coefficient, and not the plain correlation.
func (i Imaging) IsReflectivity() bool { return i.Phase == "reflectivity" }

const allowedWindow = "a rising [first, last] in metres for each axis, such as [[2000, 5000], [-inf, 1500]]"

func (i Imaging) check() error {
	rising := func(r [2]float64) bool { return r[0] < r[1] }
	return cmp.Or(
		oneOf("imaging.condition", i.Condition, "cross-correlation", "inverse-scattering"),
		oneOf("imaging.phase", i.Phase, "reflectivity", "adjoint"),
		optional("imaging.aperture", i.Aperture, func(x float64) bool { return x >= 0 },
			`"auto", 0 or more metres, or inf for the whole model`),
		want(every(i.Window, rising), "imaging.window", i.Window, allowedWindow),
	)
}
