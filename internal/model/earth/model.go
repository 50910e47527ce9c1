package earth

import (
	"crypto/sha256"
	"fmt"
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
)

// A Model is an earth model that has passed its checks. It is small, and can be sent to other ranks
// with gob.
type Model struct {
	// Property is the P-wave velocity along the symmetry axis, in m/s.
	Property

	// The other parameters are zero values when they are absent. Density is in kg/m³, and the angles
	// of the symmetry axis are in degrees.
	Density, Epsilon, Delta, Tilt, Azimuth Property
	HasDensity, Anisotropic                bool

	// TiltNegated is model.tilt_sign = -1.
	TiltNegated bool
	// FromNorth is model.azimuth_from = "north".
	FromNorth bool
	// ClipDelta is model.clip_delta, which allows δ > ε and lowers δ to ε there.
	ClipDelta bool
	// TiltAgainstDip is model.tilt_against_dip, which allows axes that lean against the dip.
	TiltAgainstDip bool

	// Surface is the topography, above which each parameter keeps the value that it has there. It is
	// zero without model.surface.
	Surface   grid.Surface
	Smoothing Smoothing
	// Truncated says that propagation.max_depth has cut the model off at the depth Bottom, in metres.
	Truncated bool
	Bottom    float64

	// Slowest is the least phase velocity of the qP wave in any cell and direction, in m/s.
	Slowest float64
	// Fastest is the velocity that sets the automatic time step, in m/s. Its square is the greatest
	// vp_i²·ρ_i·(B_i + B_j)/2, where B = max(1, 1 + 2ε)/ρ, and cell j is i or shares a face with it.
	// The cells are those of the finest spacing that any of the volumes has.
	Fastest float64

	Warnings []string
}

// A Property is one parameter of a model, whose volume has been checked.
type Property struct {
	Volume volume.Description
	// Scale converts the values in the volume to m/s, kg/m³ or degrees. It is 1 for ε and δ.
	Scale float64
	// Min and Max are the range of the values after scaling.
	Min, Max float64
	// Digest is a hash of the grid and the scaled values. It does not depend on the file's format.
	Digest string
	// MaxByDepth holds the greatest value at each depth, before scaling. A constant has one entry.
	MaxByDepth []float32
	// Ranges holds the least and the greatest value in each part of a volume that varies, before scaling.
	Ranges Ranges
}

func newProperty(d volume.Description, s summary) Property {
	p := Property{
		Volume:     d,
		Scale:      s.scale,
		Min:        float64(scaled(s.min, s.scale)),
		Max:        float64(scaled(s.max, s.scale)),
		MaxByDepth: s.maxByDepth,
	}
	if p.varies() {
		p.Ranges = s.ranges
	}
	p.Digest = p.digest(s.hashes)
	return p
}

func (p Property) present() bool { return p.Digest != "" }
func (p Property) varies() bool  { return p.Min < p.Max }

// properties returns the velocity and then the other five parameters, whether present or not.
func (m Model) properties() []Property {
	return []Property{m.Property, m.Density, m.Epsilon, m.Delta, m.Tilt, m.Azimuth}
}

// scaled converts a value to other units. Every conversion goes through it, so that the range, the
// digest and the values that are read all agree to the bit.
func scaled(v float32, scale float64) float32 { return float32(float64(v) * scale) }

// digest combines the grid with the hashes of the values. A constant is known by its range alone.
// Lengths are rounded to millimetres, because a frame that was fitted to trace headers differs from
// a typed one in its last bits.
func (p Property) digest(hashes []byte) string {
	g := p.Volume.Grid
	h := sha256.New()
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

// Fingerprint describes everything about the model that affects an image, except the velocity
// itself. The keys of the map are those of run.toml.
func (m Model) Fingerprint() map[string]string {
	entries := map[string]string{}
	for _, p := range m.properties()[1:] {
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
