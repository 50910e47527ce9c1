package config

import (
	"cmp"
	"slices"
	"strings"

	"rtm.example/rtm/io/segy"
)

// Model is the [model] table: the earth model. The properties that are not nil choose the physics.
type Model struct {
	// VP is the P-wave velocity. In an anisotropic medium it is that along the symmetry axis.
	VP Property `toml:"vp"`
	// Shape is the number of samples by axis. Raw files and constants need it.
	Shape []int `toml:"shape"`
	// Spacing is the distance between samples by axis. It overrides what the files say.
	Spacing []float64 `toml:"spacing"`
	// Origin is the position of the first sample. It overrides what the files say.
	Origin []float64 `toml:"origin"`
	// Units is the unit of VP: "auto", "m/s", "km/s", "ft/s" or "kft/s".
	Units string `toml:"units"`

	// Axes gives the order of the axes in each file.
	Axes ModelAxes `toml:"axes"`
	// MixedShapes confirms that Spacing and Origin also hold for files of another shape than VP.
	MixedShapes bool `toml:"mixed_shapes"`

	// Density is in kg/m³ or g/cm³.
	Density *Property `toml:"density"`

	// Epsilon and Delta are the anisotropy parameters ε and δ of Thomsen (1986). Give both or neither.
	Epsilon *Property `toml:"epsilon"`
	Delta   *Property `toml:"delta"`
	// Tilt θ and TiltAzimuth φ are in AngleUnits. They point the symmetry axis along
	// (sin θ cos φ, sin θ sin φ, cos θ) in x, y and z.
	Tilt        *Property `toml:"tilt"`
	TiltAzimuth *Property `toml:"tilt_azimuth"`
	// TiltSign is 1, or -1 to negate Tilt.
	TiltSign int `toml:"tilt_sign"`
	// AzimuthFrom is "x" if TiltAzimuth runs from x towards y, or "north" if it runs clockwise from
	// north on the map.
	AzimuthFrom string `toml:"azimuth_from"`
	// ClipDelta lowers δ to ε where it is greater. Otherwise such a model is refused.
	ClipDelta bool `toml:"clip_delta"`

	// AngleUnits is "degrees" or "radians". If it is empty the angles are in degrees, and are refused
	// if they look like radians.
	AngleUnits string `toml:"angle_units"`
	// TiltAgainstDip confirms that the symmetry axes are meant to lean against the dip of VP.
	TiltAgainstDip bool `toml:"tilt_against_dip"`

	// Headers locates the trace header fields that are not where SEG-Y puts them.
	Headers segy.Remap `toml:"headers"`
	// SampleFormat overrides bytes 3225-3226 of the SEG-Y and SU files, unless it is "auto" or "".
	SampleFormat string `toml:"sample_format"`
	// LengthUnits is the unit of the lengths in the files: "auto", "m", "km" or "ft".
	LengthUnits string `toml:"length_units"`
	// Azimuth is the direction of the x axis, in degrees clockwise from north. It overrides what the
	// files say.
	Azimuth *float64 `toml:"azimuth"`

	// Surface gives the topography. It is [Stations], or the path of a file of elevations.
	Surface string `toml:"surface"`
	// Smooth is the standard deviation of a Gaussian that smooths the model. Two values are the
	// horizontal and the vertical one.
	Smooth []float64 `toml:"smooth"`
	// TrustSurface confirms a Surface that rises above the model, lies below some sources, or has spikes.
	TrustSurface bool `toml:"trust_surface"`
	// TrustPlacement confirms that the model lies where the survey does, although the two seem not to fit.
	TrustPlacement bool `toml:"trust_placement"`
}

// Stations is the value of Model.Surface that takes the topography from the receivers' elevations.
const Stations = "stations"

// A Property of the earth is read from the file at Path. If Path is empty, it is Constant everywhere.
type Property struct {
	Path     string
	Constant float64
}

// ModelAxes lists the axes of each property's file from the slowest to the fastest, such as "z,x".
// A minus sign marks an axis that runs backward, so that "-z" points up. An empty entry stands for the
// format's usual order, and the file is then refused if its values suggest another.
type ModelAxes struct {
	VP          string `toml:"vp"`
	Density     string `toml:"density"`
	Epsilon     string `toml:"epsilon"`
	Delta       string `toml:"delta"`
	Tilt        string `toml:"tilt"`
	TiltAzimuth string `toml:"tilt_azimuth"`
}

// Of returns the entry for a property's key, such as "model.vp".
func (a ModelAxes) Of(key string) string {
	return map[string]string{
		"model.vp":           a.VP,
		"model.density":      a.Density,
		"model.epsilon":      a.Epsilon,
		"model.delta":        a.Delta,
		"model.tilt":         a.Tilt,
		"model.tilt_azimuth": a.TiltAzimuth,
	}[key]
}

// Files returns the paths of the model's input files by their keys, such as "model.vp".
func (m Model) Files() map[string]string {
	files := map[string]string{}
	for _, p := range m.properties() {
		if p.isFile() {
			files[p.key] = p.Path
		}
	}
	if m.Surface != "" && m.Surface != Stations {
		files["model.surface"] = m.Surface
	}
	return files
}

// A keyedProperty is a property with its key. The pointer is nil if the model lacks the property.
type keyedProperty struct {
	key string
	*Property
}

// properties lists all the properties that a model can have.
func (m *Model) properties() []keyedProperty {
	return []keyedProperty{
		{"model.vp", &m.VP},
		{"model.density", m.Density},
		{"model.epsilon", m.Epsilon},
		{"model.delta", m.Delta},
		{"model.tilt", m.Tilt},
		{"model.tilt_azimuth", m.TiltAzimuth},
	}
}

func (p keyedProperty) isFile() bool { return p.Property != nil && p.Path != "" }

// isSigned reports whether the property of that key may be zero or negative.
func isSigned(key string) bool { return key != "model.vp" && key != "model.density" }

const (
	allowedProperty = "a file's path, or a number above 0 for a constant"
	allowedSigned   = "a file's path, or a finite number for a constant"
	allowedSmooth   = "a number of metres above 0, or [horizontal, vertical]"
)

func (m Model) check() error {
	smooth := m.Smooth
	validSmooth := len(smooth) == 0 ||
		len(smooth) <= 2 && every(smooth, notNegative) && slices.Max(smooth) > 0
	return cmp.Or(
		m.checkProperties(),
		m.checkGrid(),
		oneOf("model.units", m.Units, "auto", "m/s", "km/s", "ft/s", "kft/s"),
		oneOf("model.tilt_sign", m.TiltSign, 1, -1),
		oneOf("model.azimuth_from", m.AzimuthFrom, "x", "north"),
		oneOf("model.length_units", m.LengthUnits, "auto", "m", "km", "ft"),
		optional("model.azimuth", m.Azimuth, func(x float64) bool { return -360 <= x && x <= 360 },
			"degrees clockwise from north, from -360 to 360"),
		checkSampleFormat("model.sample_format", m.SampleFormat),
		checkHeaders("model.headers", m.Headers, "inline", "crossline", "cdp_x", "cdp_y",
			"coordinate_scalar", "coordinate_units", "identification", "delay", "time_scalar", "transduction"),
		want(validSmooth, "model.smooth", smooth, allowedSmooth),
		want(slices.Contains([]string{"", "degrees", "radians"}, m.AngleUnits),
			"model.angle_units", m.AngleUnits, `"degrees" or "radians"`),
		m.checkAnisotropy(),
		m.checkFileKeys(),
	)
}

// checkProperties requires a velocity, and checks the properties that are constants.
func (m Model) checkProperties() error {
	if m.VP == (Property{}) {
		return missing("model.vp", allowedProperty)
	}
	for _, p := range m.properties() {
		if p.Property == nil || p.isFile() {
			continue
		}
		if isSigned(p.key) && !finite(p.Constant) {
			return badValue(p.key, p.Constant, allowedSigned)
		}
		if !isSigned(p.key) && !positive(p.Constant) {
			return badValue(p.key, p.Constant, allowedProperty)
		}
	}
	return nil
}

func (m Model) checkGrid() error {
	fromFile := m.VP.Path != ""
	return cmp.Or(
		required(fromFile || len(m.Shape) > 0, "model.shape",
			"the samples per axis, since model.vp is a constant"),
		required(fromFile || len(m.Spacing) > 0, "model.spacing",
			"the metres per sample on each axis, since model.vp is a constant"),
		want(every(m.Shape, func(n int) bool { return n > 1 }), "model.shape", m.Shape,
			"2 or more samples on each axis"),
		want(every(m.Spacing, positive), "model.spacing", m.Spacing, "metres above 0"),
		want(every(m.Origin, finite), "model.origin", m.Origin, "finite"),
	)
}

// checkAnisotropy refuses a key that would be ambiguous, or have no effect, because another is missing.
func (m Model) checkAnisotropy() error {
	needs := func(isSet bool, key string, hasOther bool, other, remedy string) error {
		if isSet && !hasOther {
			return keyErrorf(key, "%s is set without %s; %s", key, other, remedy)
		}
		return nil
	}
	const (
		thomsen  = "model.epsilon and model.delta"
		noEffect = "it would have no effect, so add what it needs or remove it"
	)
	epsilon, delta := m.Epsilon != nil, m.Delta != nil
	tilt, azimuth := m.Tilt != nil, m.TiltAzimuth != nil
	return cmp.Or(
		needs(epsilon, "model.epsilon", delta, "model.delta",
			"write delta = 0 if it is zero, or give it the value of epsilon for elliptical anisotropy"),
		needs(delta, "model.delta", epsilon, "model.epsilon",
			"write epsilon = 0 if it is zero, or give it the value of delta for elliptical anisotropy"),
		needs(m.ClipDelta, "model.clip_delta", epsilon, thomsen, noEffect),
		needs(tilt, "model.tilt", epsilon, thomsen, noEffect),
		needs(azimuth, "model.tilt_azimuth", tilt, "model.tilt", noEffect),
		needs(m.TiltSign == -1, "model.tilt_sign", tilt, "model.tilt", noEffect),
		needs(m.AngleUnits != "", "model.angle_units", tilt, "model.tilt", noEffect),
		needs(m.TiltAgainstDip, "model.tilt_against_dip", tilt, "model.tilt", noEffect),
		needs(m.AzimuthFrom == "north", "model.azimuth_from", azimuth, "model.tilt_azimuth", noEffect),
	)
}

// checkFileKeys refuses a key that describes a file which the model does not have.
func (m Model) checkFileKeys() error {
	otherFiles := 0
	for _, p := range m.properties() {
		if p.isFile() && p.key != "model.vp" {
			otherFiles++
		}
		if !p.isFile() && m.Axes.Of(p.key) != "" {
			key := "model.axes." + strings.TrimPrefix(p.key, "model.")
			return keyErrorf(key, "%s would have no effect, since %s is not a file; remove it", key, p.key)
		}
	}
	if m.MixedShapes && otherFiles == 0 {
		return keyErrorf("model.mixed_shapes",
			"model.mixed_shapes would have no effect, since no parameter but model.vp is a file; remove it")
	}
	if m.TrustSurface && m.Surface == "" {
		return keyErrorf("model.trust_surface",
			"model.trust_surface would have no effect without model.surface; remove it")
	}
	return nil
}

// checkSurface refuses the keys of other tables that cannot be combined with topography.
func (c Config) checkSurface() error {
	switch {
	case c.Model.Surface != "" && c.Propagation.FreeSurface:
		return keyErrorf("model.surface", "model.surface extends the medium above the ground, "+
			"so propagation.free_surface would reflect from the model's flat top and not from the ground; "+
			"remove one")
	case c.Model.Surface == Stations && c.Survey != nil:
		return keyErrorf("model.surface", `model.surface = "stations" needs data.files, `+
			"since [survey] has level stations; name a file of elevations")
	}
	return nil
}
