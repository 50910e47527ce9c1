// Package earth is the velocity model as the propagator sees it:
// checked, in m/s, and on the propagation grid.
package earth

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/volume"
)

// A Model is a velocity volume that has passed its checks. It is small, and can be sent to other ranks with gob.
type Model struct {
	Volume   volume.Description
	Scale    float64 // from the volume's units to m/s
	Min, Max float64 // m/s
	Digest   string  // of the grid and the values in m/s, whatever file holds them
	Warnings []string
}

// Scan reads the volume once, on that many threads and in a few megabytes for each, and checks its values.
// units is the value of model.units: "auto", "m/s", "km/s" or "ft/s".
func Scan(ctx context.Context, d volume.Description, units string, threads int) (Model, error) {
	if units != auto && scaleOf(units, 0) == 0 {
		return Model{}, fmt.Errorf(`model.units is %q; use "auto", "m/s", "km/s" or "ft/s"`, units)
	}
	s, err := scan(ctx, d, units, threads)
	if err != nil {
		return Model{}, err
	}
	warnings, err := checkValues(d, units, s)
	if err != nil {
		return Model{}, err
	}
	m := Model{
		Volume:   d,
		Scale:    s.scale,
		Min:      float64(metresPerSecond(s.min, s.scale)),
		Max:      float64(metresPerSecond(s.max, s.scale)),
		Warnings: append(warnings, checkLayout(d, s)...),
	}
	m.Digest = m.digest(s.hashes)
	return m, nil
}

// metresPerSecond is the one conversion of units, so that the range, digest and windows agree to the bit.
func metresPerSecond(v float32, scale float64) float32 { return float32(float64(v) * scale) }

// digest combines the grid with the hashes of the values. Lengths count to a millimetre, since a
// frame fitted to headers differs from a typed one in its last bits. A constant is known by its range.
func (m Model) digest(hashes []byte) string {
	g, h := m.Volume.Grid, sha256.New()
	fmt.Fprintln(h, "velocity 1", g.Dims, g.Shape, m.Min, m.Max)
	for _, a := range grid.Axes(g.Dims) {
		var corner grid.Point
		corner[a] = g.Extent()[a]
		for _, p := range []grid.Point{g.Frame.Origin, g.Frame.Map(corner)} {
			for _, metres := range p {
				fmt.Fprintln(h, int(math.Round(1000*metres)))
			}
		}
	}
	if m.Min < m.Max {
		h.Write(hashes)
	}
	return fmt.Sprintf("%x", h.Sum(nil))
}
