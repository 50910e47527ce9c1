package config

import (
	"cmp"
	"math"
	"path/filepath"
	"strings"
)

// Gathers asks for common-image gathers. What is left zero takes its default; see [Config.GathersWanted].
type Gathers struct {
	Kind     string    `toml:"kind"`     // "angle" or "offset"
	Bins     []float64 `toml:"bins"`     // first centre, last centre and step, in degrees or metres
	Every    Count     `toml:"every"`    // samples of the image between lines, along x and y
	X        []float64 `toml:"x"`        // the range of the lines, in metres as on the image's picture; empty means all
	Y        []float64 `toml:"y"`        // the same along y
	Azimuths Count     `toml:"azimuths"` // sectors of 180°, in 3D
	File     string    `toml:"file"`     // format by extension
}

// GathersWanted returns [gathers] with its defaults filled in, or nil if there is no such table.
func (c Config) GathersWanted() *Gathers {
	if c.Gathers == nil {
		return nil
	}
	g := *c.Gathers
	g.Kind, g.Every, g.Azimuths = cmp.Or(g.Kind, "angle"), cmp.Or(g.Every, 10), cmp.Or(g.Azimuths, 1)
	g.File = cmp.Or(g.File, filepath.Join(filepath.Dir(c.Output.Image), "gathers.sgy"))
	if g.Bins == nil && g.Kind == "angle" {
		g.Bins = []float64{0, 60, 4}
	}
	return &g
}

// PicturePath returns where the gathers' picture goes: gathers.png for gathers.sgy.
func (g Gathers) PicturePath() string {
	return strings.TrimSuffix(g.File, filepath.Ext(g.File)) + ".png"
}

func (g *Gathers) check() error {
	if g == nil {
		return nil
	}
	const allowedRange = "the first and last position in metres, such as [1000, 4000]"
	span := func(r []float64) bool { return len(r) == 0 || len(r) == 2 && every(r, finite) && r[0] <= r[1] }
	b := g.Bins
	regular := len(b) == 3 && every(b, finite) && 0 <= b[0] && b[0] <= b[1] && b[2] > 0 && math.Abs(math.Remainder(b[1]-b[0], b[2])) < 1e-6*b[2]
	return cmp.Or(
		oneOf("gathers.kind", g.Kind, "angle", "offset"),
		required(b != nil, "gathers.bins", "the first centre, the last and the step, in metres, such as [100, 3100, 200]"),
		want(regular, "gathers.bins", b, "a first centre of 0 or more, a last one a whole number of steps on, and the step, such as [0, 60, 4]"),
		want(!regular || g.Kind != "angle" || b[1] <= 90, "gathers.bins", b, `angles of at most 90 degrees, or metres with gathers.kind = "offset"`),
		want(g.Every > 0, "gathers.every", g.Every, allowedCount),
		want(span(g.X), "gathers.x", g.X, allowedRange),
		want(span(g.Y), "gathers.y", g.Y, allowedRange),
		want(g.Azimuths > 0 && g.Azimuths <= 180, "gathers.azimuths", g.Azimuths, "a whole number from 1 to 180"))
}

// WithLaplacian reports whether the image is filtered by −∇²: by default, unless the condition is inverse scattering.
func (i Imaging) WithLaplacian() bool {
	if i.Laplacian != nil {
		return *i.Laplacian
	}
	return i.Condition != "inverse-scattering"
}
