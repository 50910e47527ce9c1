package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rtm.example/rtm/io/segy"
)

// Model is the earth model. Spacing and Origin override what its files say.
// The properties that are not nil choose the physics.
type Model struct {
	VP      Property  `toml:"vp"`
	Shape   []int     `toml:"shape"` // for raw files and constants
	Spacing []float64 `toml:"spacing"`
	Origin  []float64 `toml:"origin"` // position of the first sample
	Units   string    `toml:"units"`  // "auto", "m/s", "km/s" or "ft/s", of VP

	Axes        ModelAxes `toml:"axes"`
	MixedShapes bool      `toml:"mixed_shapes"` // Spacing and Origin hold for files of another shape than VP too

	Density *Property `toml:"density"` // kg/m³ or g/cm³

	// Thomsen's parameters come together. VP is then the speed along the symmetry axis, which is
	// (sin Tilt · cos TiltAzimuth, sin Tilt · sin TiltAzimuth, cos Tilt) in x, y, z.
	Epsilon     *Property `toml:"epsilon"`
	Delta       *Property `toml:"delta"`
	Tilt        *Property `toml:"tilt"`         // in AngleUnits
	TiltAzimuth *Property `toml:"tilt_azimuth"` // in AngleUnits
	TiltSign    int       `toml:"tilt_sign"`    // 1, or -1 to negate Tilt
	AzimuthFrom string    `toml:"azimuth_from"` // "x", towards y; or "north", clockwise on the map
	ClipDelta   bool      `toml:"clip_delta"`   // lower Delta to Epsilon where it is greater

	AngleUnits     string `toml:"angle_units"`      // "degrees" or "radians"; if empty, degrees unless they look like radians
	TiltAgainstDip bool   `toml:"tilt_against_dip"` // the axes are meant to lean against the dip of VP

	// These override what the files say.
	Headers     segy.Remap `toml:"headers"`      // fields that are not where the standard puts them
	LengthUnits string     `toml:"length_units"` // "auto", "m", "km" or "ft", of the files' lengths
	Azimuth     *float64   `toml:"azimuth"`      // of the x axis, in degrees clockwise from north

	Surface string    `toml:"surface"` // of the land: [Stations], or the path of a file of elevations
	Smooth  []float64 `toml:"smooth"`  // a Gaussian's standard deviation, or a horizontal and a vertical one

	TrustSurface bool `toml:"trust_surface"` // Surface is right, though it rises above the model or lies below sources
}

// ModelAxes lists, for each parameter's file, its axes from the slowest to the fastest, such as "z,x".
// "-z" is a depth axis that points up. An empty entry stands for the format's usual order, which the values must bear out.
type ModelAxes struct {
	VP          string `toml:"vp"`
	Density     string `toml:"density"`
	Epsilon     string `toml:"epsilon"`
	Delta       string `toml:"delta"`
	Tilt        string `toml:"tilt"`
	TiltAzimuth string `toml:"tilt_azimuth"`
}

// Of returns the entry for a parameter's key, such as "model.vp".
func (a ModelAxes) Of(key string) string {
	return map[string]string{
		"model.vp": a.VP, "model.density": a.Density, "model.epsilon": a.Epsilon,
		"model.delta": a.Delta, "model.tilt": a.Tilt, "model.tilt_azimuth": a.TiltAzimuth,
	}[key]
}

func defaultModel() Model {
	return Model{Units: "auto", LengthUnits: "auto", TiltSign: 1, AzimuthFrom: "x"}
}

// Stations is the value of Model.Surface that takes the surface from where the receivers stand.
const Stations = "stations"

const allowedSmooth = "a number of metres above 0, or [horizontal, vertical]"

// Files returns the paths of the model's input files by their keys, such as "model.vp".
func (m Model) Files() map[string]string {
	files := map[string]string{}
	for _, p := range m.properties() {
		if p.Property != nil && p.Path != "" {
			files[p.key] = p.Path
		}
	}
	if m.Surface != "" && m.Surface != Stations {
		files["model.surface"] = m.Surface
	}
	return files
}

type keyedProperty struct {
	key string
	*Property
}

// properties lists all the model's properties, the absent ones included.
func (m *Model) properties() []keyedProperty {
	return []keyedProperty{{"model.vp", &m.VP}, {"model.density", m.Density}, {"model.epsilon", m.Epsilon},
		{"model.delta", m.Delta}, {"model.tilt", m.Tilt}, {"model.tilt_azimuth", m.TiltAzimuth}}
}

// signed reports whether the property of that key may be zero or negative.
func signed(key string) bool { return key != "model.vp" && key != "model.density" }

func (p keyedProperty) check() error {
	switch {
	case p.Property == nil || p.Path != "":
		return nil
	case signed(p.key):
		return want(finite(p.Constant), p.key, p.Constant, allowedSigned)
	}
	return want(positive(p.Constant), p.key, p.Constant, allowedProperty)
}

func (m Model) check() error {
	constant := m.VP.Path == ""
	err := required(m.VP != Property{}, "model.vp", allowedProperty)
	for _, p := range m.properties() {
		err = cmp.Or(err, p.check())
	}
	return cmp.Or(err,
		required(!constant || len(m.Shape) > 0, "model.shape", "the samples per axis, since model.vp is a constant"),
		required(!constant || len(m.Spacing) > 0, "model.spacing", "the metres per sample on each axis, since model.vp is a constant"),
		want(every(m.Shape, func(n int) bool { return n > 1 }), "model.shape", m.Shape, "2 or more samples on each axis"),
		want(every(m.Spacing, positive), "model.spacing", m.Spacing, "metres above 0"),
		want(every(m.Origin, finite), "model.origin", m.Origin, "finite"),
		oneOf("model.units", m.Units, "auto", "m/s", "km/s", "ft/s"),
		oneOf("model.tilt_sign", m.TiltSign, 1, -1),
		oneOf("model.azimuth_from", m.AzimuthFrom, "x", "north"),
		oneOf("model.length_units", m.LengthUnits, "auto", "m", "km", "ft"),
		optional("model.azimuth", m.Azimuth, func(x float64) bool { return -360 <= x && x <= 360 }, "degrees clockwise from north, from -360 to 360"),
		checkHeaders("model.headers", m.Headers, "inline", "crossline", "cdp_x", "cdp_y", "coordinate_scalar", "coordinate_units", "identification", "delay", "time_scalar"),
		want(len(m.Smooth) == 0 || len(m.Smooth) <= 2 && every(m.Smooth, finite) && slices.Min(m.Smooth) >= 0 && slices.Max(m.Smooth) > 0, "model.smooth", m.Smooth, allowedSmooth),
		want(slices.Contains([]string{"", "degrees", "radians"}, m.AngleUnits), "model.angle_units", m.AngleUnits, `"degrees" or "radians"`),
		m.checkAnisotropy(), m.checkFileKeys())
}

// checkFileKeys refuses a key that describes a file which the model does not have.
func (m Model) checkFileKeys() error {
	others := 0
	for _, p := range m.properties() {
		isFile := p.Property != nil && p.Path != ""
		if isFile && p.key != "model.vp" {
			others++
		}
		if !isFile && m.Axes.Of(p.key) != "" {
			key := "model.axes." + strings.TrimPrefix(p.key, "model.")
			return keyError{key, fmt.Sprintf("%s would have no effect, since %s is not a file; remove it", key, p.key)}
		}
	}
	if m.MixedShapes && others == 0 {
		return keyError{"model.mixed_shapes", "model.mixed_shapes would have no effect, since no parameter but model.vp is a file; remove it"}
	}
	if m.TrustSurface && m.Surface == "" {
		return keyError{"model.trust_surface", "model.trust_surface would have no effect without model.surface; remove it"}
	}
	return nil
}

// checkSurface refuses what does not go with topography.
func (c Config) checkSurface() error {
	switch {
	case c.Model.Surface != "" && c.Propagation.FreeSurface:
		return keyError{"model.surface", "model.surface continues the rock upward, so propagation.free_surface would reflect from the model's flat top and not from the ground; remove one"}
	case c.Model.Surface == Stations && c.Survey != nil:
		return keyError{"model.surface", `model.surface = "stations" needs data.files, since [survey] has level stations; name a file of elevations`}
	}
	return nil
}

// checkAnisotropy refuses a key that would be ambiguous, or have no effect, for want of another.
func (m Model) checkAnisotropy() error {
	needs := func(set bool, key string, present bool, other, cure string) error {
		if !set || present {
			return nil
		}
		return keyError{key, fmt.Sprintf("%s is set without %s; %s", key, other, cure)}
	}
	const thomsen, remove = "model.epsilon and model.delta", "it would have no effect, so add what it needs or remove it"
	epsilon, delta, tilt, azimuth := m.Epsilon != nil, m.Delta != nil, m.Tilt != nil, m.TiltAzimuth != nil
	return cmp.Or(
		needs(epsilon, "model.epsilon", delta, "model.delta", "write delta = 0 if it is zero, or give it the value of epsilon for elliptical rock"),
		needs(delta, "model.delta", epsilon, "model.epsilon", "write epsilon = 0 if it is zero, or give it the value of delta for elliptical rock"),
		needs(m.ClipDelta, "model.clip_delta", epsilon, thomsen, remove),
		needs(tilt, "model.tilt", epsilon, thomsen, remove),
		needs(azimuth, "model.tilt_azimuth", tilt, "model.tilt", remove),
		needs(m.TiltSign == -1, "model.tilt_sign", tilt, "model.tilt", remove),
		needs(m.AngleUnits != "", "model.angle_units", tilt, "model.tilt", remove),
		needs(m.TiltAgainstDip, "model.tilt_against_dip", tilt, "model.tilt", remove),
		needs(m.AzimuthFrom == "north", "model.azimuth_from", azimuth, "model.tilt_azimuth", remove))
}
