// Package gathers describes common-image gathers by angle or by offset. It sorts a shot's image into
// their bins, writes them to a file, and draws them.
//
// There is one gather at each crossing of a set of lines along x with a set along y. It holds one
// trace for each azimuth sector and bin, with the bin fastest. All the gathers of a [Set] are stored
// as one volume: its x counts the lines along x, its y counts the traces of the gathers along y one
// after another, and its z is that of the image.
package gathers

import (
	"fmt"
	"math"

	"rtm.example/rtm/grid"
)

// These are the kinds of gather, under the names that the key gathers.kind gives them.
const (
	Angle  = "angle"
	Offset = "offset"
)

// A Set says where the gathers lie and what their bins are. It is stored in a stack's manifest.
type Set struct {
	// Kind is [Angle] or [Offset].
	Kind string `json:"kind"`
	// Bin i is centred on First + i·Step, in degrees or metres, for each i below Bins.
	First float64 `json:"first"`
	Step  float64 `json:"step"`
	Bins  int     `json:"bins"`
	// Azimuths is the number of azimuth sectors, which divide 180° equally.
	Azimuths int `json:"azimuths"`
	// Lines gives the positions of the gathers along x and along y.
	Lines [2]Lines `json:"lines"`
	// Laplacian says that each shot's image passed the Laplacian filter before it was sorted.
	Laplacian bool `json:"laplacian"`
	// Normalised says that the shots are weighted, and that each bin must be divided by its own
	// illumination. See [Set.Normalise].
	Normalised bool `json:"normalised,omitempty"`
}

// Lines are evenly spaced samples along one axis of the written image. Line i is the sample
// First + i·Every, for each i below Count.
type Lines struct {
	First int `json:"first"`
	Every int `json:"every"`
	Count int `json:"count"`
	// Spacing is the distance between two samples of the image, in metres.
	Spacing float64 `json:"spacing"`
}

// Sample returns the index in the image of line i.
func (l Lines) Sample(i int) int { return l.First + i*l.Every }

// Position returns the distance of line i from the image's first sample, in metres.
func (l Lines) Position(i int) float64 { return float64(l.Sample(i)) * l.Spacing }

// Traces returns the number of traces in one gather.
func (s Set) Traces() int { return s.Azimuths * s.Bins }

// MaxTraces is the greatest number of traces that one gather may have.
const MaxTraces = 1 << 16

// Plausible reports whether the numbers in a stored set are safe to index and allocate with.
func (s Set) Plausible() bool {
	for _, n := range []int{s.Bins, s.Azimuths, s.Lines[grid.X].Count, s.Lines[grid.Y].Count} {
		if n < 1 || n > math.MaxInt32 {
			return false
		}
	}
	return s.Traces() <= MaxTraces
}

// Shape returns the size of the volume, for an image of that many depths.
func (s Set) Shape(depths int) grid.Index {
	return grid.Index{s.Lines[grid.X].Count, s.Lines[grid.Y].Count * s.Traces(), depths}
}

// Box returns the cells of the volume that hold the gathers of a box of lines and depths.
func (s Set) Box(lines grid.Box) grid.Box {
	return lines.Slab(grid.Y, lines.Min[grid.Y]*s.Traces(), lines.Max[grid.Y]*s.Traces())
}

// Centre returns the angle or offset in the middle of a bin.
func (s Set) Centre(bin int) float64 { return s.First + float64(bin)*s.Step }

// Azimuth returns the direction of the middle of a sector, in degrees from x toward y.
func (s Set) Azimuth(sector int) float64 { return 180 * float64(sector) / float64(s.Azimuths) }

// sector returns the sector of a horizontal direction. By reciprocity, opposite directions share one.
func (s Set) sector(x, y float64) int {
	n := float64(s.Azimuths)
	return int(math.Round(math.Atan2(y, x)/math.Pi*n)+n) % s.Azimuths
}

// ByOffset returns the trace of an offset gather to which a source and receiver contribute. If their
// offset lies in no bin, it returns s.Traces().
func (s Set) ByOffset(source, receiver grid.Point) int {
	// Regular stations often lie exactly between two bins, and must all fall on the same side.
	const rounding = 1e-6 // of a bin
	x, y := receiver[grid.X]-source[grid.X], receiver[grid.Y]-source[grid.Y]
	bin := math.Floor((math.Hypot(x, y)-s.First)/s.Step + 0.5 + rounding)
	if bin < 0 || bin >= float64(s.Bins) {
		return s.Traces()
	}
	return s.sector(x, y)*s.Bins + int(bin)
}

// Unit returns the name of the bins' unit.
func (s Set) Unit() string {
	if s.Kind == Angle {
		return "degrees"
	}
	return "m"
}

// Fingerprint lists everything that two sets must share for their gathers to be summed. The keys of
// the map name the settings to a user.
func (s Set) Fingerprint(dims int) map[string]string {
	entries := map[string]string{
		"gathers.kind":                     s.Kind,
		"gathers.bins":                     fmt.Sprint([]float64{s.First, s.Centre(s.Bins - 1), s.Step}),
		"gathers.azimuths":                 fmt.Sprint(s.Azimuths),
		"imaging.laplacian in the gathers": fmt.Sprint(s.Laplacian),
	}
	if s.Normalised {
		entries["imaging.illumination in the gathers"] = "true"
	}
	for a, l := range s.Lines[:dims-1] {
		key := "the gathers' lines along " + "xy"[a:a+1]
		entries[key] = fmt.Sprintf("%d from %.3f m, every %.3f m",
			l.Count, l.Position(0), float64(l.Every)*l.Spacing)
	}
	return entries
}
