// Package earth is the earth model as the propagator sees it:
// checked, in SI units, and on the propagation grid.
package earth

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
)

// A Model is an earth model that has passed its checks. It is small, and can be sent to other ranks with gob.
type Model struct {
	Property // the velocity, in m/s

	Density, Epsilon, Delta, Tilt, Azimuth Property // zero when absent
	HasDensity, Anisotropic                bool

	// The keys model.tilt_sign = -1, model.azimuth_from = "north" and model.clip_delta.
	TiltNegated, FromNorth, ClipDelta bool
	TiltAgainstDip                    bool // model.tilt_against_dip

	Surface   grid.Surface // of the land, above which the rock is continued; zero without model.surface
	Smoothing Smoothing
	Truncated bool    // propagation.max_depth has cut the model off
	Bottom    float64 // at this depth

	// Slowest is the least qP phase speed in any direction, in m/s.
	Slowest float64
	// Fastest is the speed that bounds the time step, in m/s. Its square is the greatest vp_i²·ρ_i·(B_i + B_j)/2,
	// where B = max(1, 1 + 2ε)/ρ and cell j is i or shares a face with it, at the finest spacing of the volumes.
	Fastest float64

	Warnings []string
}

// A Property is one checked volume of a model.
type Property struct {
	Volume   volume.Description
	Scale    float64 // from the volume's units to m/s, kg/m³ or degrees; 1 for the others
	Min, Max float64 // scaled
	Digest   string  // of the grid and the scaled values, whatever file holds them

	MaxByDepth []float32 // unscaled, at each depth of the volume; a constant has one entry
}

func newProperty(d volume.Description, s summary) Property {
	p := Property{Volume: d, Scale: s.scale, Min: float64(scaled(s.min, s.scale)), Max: float64(scaled(s.max, s.scale))}
	p.Digest, p.MaxByDepth = p.digest(s.hashes), s.greatest
	return p
}

func (p Property) present() bool { return p.Digest != "" }
func (p Property) varies() bool  { return p.Min < p.Max }

// Fingerprint describes, by key, each property and convention that the model has besides model.vp.
func (m Model) Fingerprint() map[string]string {
	entries := map[string]string{}
	for _, p := range []Property{m.Density, m.Epsilon, m.Delta, m.Tilt, m.Azimuth} {
		if p.present() {
			entries[p.Volume.Source.Key] = fmt.Sprintf("%.5g to %.5g with the digest %.16s", p.Min, p.Max, p.Digest)
		}
	}
	if m.Surface.Depths != nil {
		entries["model.surface"] = describeSurface(m.Surface)
	}
	if s := m.Smoothing.Sigma; s != (grid.Point{}) {
		entries["model.smooth"] = fmt.Sprint([]float64{s[grid.X], s[grid.Z]})
	}
	if m.Truncated {
		entries["propagation.max_depth"] = fmt.Sprintf("%.6g", m.Bottom)
	}
	if m.TiltNegated {
		entries["model.tilt_sign"] = "-1"
	}
	if m.FromNorth {
		entries["model.azimuth_from"] = "north"
	}
	if m.ClipDelta {
		entries["model.clip_delta"] = "true"
	}
	return entries
}

// Scan reads a velocity volume once, on that many threads and in a few megabytes for each, and checks its values.
// units is the value of model.units: "auto", "m/s", "km/s" or "ft/s".
func Scan(ctx context.Context, d volume.Description, units string, threads int) (Model, error) {
	if units != auto && scaleOf(units, 0) == 0 {
		return Model{}, fmt.Errorf(`model.units is %q; use "auto", "m/s", "km/s" or "ft/s"`, units)
	}
	s, err := scan(ctx, d, 0, func(v float32) float64 { return scaleOf(units, v) }, threads)
	if err != nil {
		return Model{}, err
	}
	warnings, err := checkValues(d, units, s)
	if err != nil {
		return Model{}, err
	}
	vp := newProperty(d, s)
	if err := checkVelocityLayout(ctx, vp); err != nil {
		return Model{}, err
	}
	return Model{Property: vp, Slowest: vp.Min, Fastest: vp.Max, Warnings: warnings}, nil
}

// scaled is the one conversion of units, so that the range, digest and windows agree to the bit.
func scaled(v float32, scale float64) float32 { return float32(float64(v) * scale) }

// digest combines the grid with the hashes of the values. Lengths count to a millimetre, since a
// frame fitted to headers differs from a typed one in its last bits. A constant is known by its range.
func (p Property) digest(hashes []byte) string {
	g, h := p.Volume.Grid, sha256.New()
	fmt.Fprintln(h, "property 1", g.Dims, g.Shape, p.Min, p.Max)
	for _, a := range grid.Axes(g.Dims) {
		var corner grid.Point
		corner[a] = g.Extent()[a]
		for _, point := range []grid.Point{g.Frame.Origin, g.Frame.Map(corner)} {
			for _, metres := range point {
				fmt.Fprintln(h, int(math.Round(1000*metres)))
			}
		}
	}
	if p.varies() {
		h.Write(hashes)
	}
	return fmt.Sprintf("%x", h.Sum(nil))
}
