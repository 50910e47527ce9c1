package config

import (
	"cmp"
	"math"
)

// Gathers is the [gathers] table, which asks for common-image gathers. A field that is left zero
// takes its default; see [Config.GathersWanted].
type Gathers struct {
	// Kind is "angle" or "offset".
	Kind string `toml:"kind"`
	// Bins is the centre of the first bin, that of the last, and the step, in degrees or metres.
	Bins []float64 `toml:"bins"`
	// Every is the number of image samples from one gather to the next, along x and along y.
	Every Count `toml:"every"`
	// X and Y are the ranges of positions that get gathers, in the metres of the image's picture.
	// An empty list is the whole axis.
	X []float64 `toml:"x"`
	Y []float64 `toml:"y"`
	// Azimuths is the number of sectors into which 180° of azimuth are divided, in 3D.
	Azimuths Count `toml:"azimuths"`
	// File is the path of the gathers, whose extension chooses their format. By default it is
	// image.gathers.sgy for image.sgy.
	File string `toml:"file"`
}

// GathersWanted returns the [gathers] table with its defaults filled in, or nil if there is none.
func (c Config) GathersWanted() *Gathers {
	if c.Gathers == nil {
		return nil
	}
	g := *c.Gathers
	g.Kind = cmp.Or(g.Kind, "angle")
	g.Every = cmp.Or(g.Every, 10)
	g.Azimuths = cmp.Or(g.Azimuths, 1)
	g.File = cmp.Or(g.File, withExtension(c.Output.Image, ".gathers.sgy"))
	if g.Bins == nil && g.Kind == "angle" {
		g.Bins = []float64{0, 60, 4}
	}
	return &g
}

// PicturePath returns where the gathers' picture goes, which is image.gathers.png for
// image.gathers.sgy.
func (g Gathers) PicturePath() string { return withExtension(g.File, ".png") }

func (g *Gathers) check() error {
	if g == nil {
		return nil
	}
	const allowedRange = "the first and last position in metres, such as [1000, 4000]"
	isRange := func(r []float64) bool {
		return len(r) == 0 || len(r) == 2 && every(r, finite) && r[0] <= r[1]
	}
	return cmp.Or(
		oneOf("gathers.kind", g.Kind, "angle", "offset"),
		g.checkBins(),
		want(g.Every > 0, "gathers.every", g.Every, allowedCount),
		want(isRange(g.X), "gathers.x", g.X, allowedRange),
		want(isRange(g.Y), "gathers.y", g.Y, allowedRange),
		want(g.Azimuths > 0 && g.Azimuths <= 180, "gathers.azimuths", g.Azimuths,
			"a whole number from 1 to 180"),
	)
}

// maxBins is the greatest number of traces in a gather, and so of bins.
const maxBins = 1 << 16

func (g *Gathers) checkBins() error {
	const key = "gathers.bins"
	if g.Bins == nil {
		return missing(key, "the first centre, the last and the step, in metres, such as [100, 3100, 200]")
	}
	const allowed = "a first centre of 0 or more, a last one a whole number of steps on, and the step, " +
		"such as [0, 60, 4]"
	if len(g.Bins) != 3 || !every(g.Bins, finite) {
		return badValue(key, g.Bins, allowed)
	}
	first, last, step := g.Bins[0], g.Bins[1], g.Bins[2]
	// This comes first, since rounding hides whether a range holds a whole number of tiny steps.
	if bins := math.Round((last-first)/step) + 1; step > 0 && bins > maxBins {
		return keyErrorf(key, "%s = %s makes %.6g bins, and a gather holds at most %d; "+
			"its last entry is the step, so raise that", key, formatShort(g.Bins), bins, maxBins)
	}
	wholeSteps := step > 0 && math.Abs(math.Remainder(last-first, step)) < 1e-6*step
	if first < 0 || last < first || !wholeSteps {
		return badValue(key, g.Bins, allowed)
	}
	return want(g.Kind != "angle" || last <= 90, key, g.Bins,
		`angles of at most 90 degrees, or metres with gathers.kind = "offset"`)
}
