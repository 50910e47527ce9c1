// Package gathers describes common-image gathers, and sorts a shot's image into their bins.
//
// A set of gathers is one volume. Its x counts lines, its z is the image's, and
// its y counts the traces of each line along y: azimuth sectors, and the bins in each.
package gathers

import (
	"fmt"
	"math"

	"rtm.example/rtm/grid"
)

// The kinds of gather, by their names in gathers.kind.
const (
	Angle  = "angle"
	Offset = "offset"
)

// A Set says where gathers lie and what their bins are. It is stored in a stack's manifest.
type Set struct {
	Kind      string   `json:"kind"`
	First     float64  `json:"first"` // the centre of bin 0, in degrees or metres
	Step      float64  `json:"step"`
	Bins      int      `json:"bins"`
	Azimuths  int      `json:"azimuths"`
	Lines     [2]Lines `json:"lines"`     // along x and y
	Laplacian bool     `json:"laplacian"` // each shot's image was filtered before it was sorted
}

// Lines are the samples First + i·Every, for i below Count, of an axis of the written image.
type Lines struct {
	First   int     `json:"first"`
	Every   int     `json:"every"`
	Count   int     `json:"count"`
	Spacing float64 `json:"spacing"` // of the image, m
}

// Sample returns the image's index of line i.
func (l Lines) Sample(i int) int { return l.First + i*l.Every }

// Position returns the distance of line i from the image's first sample, in metres.
func (l Lines) Position(i int) float64 { return float64(l.Sample(i)) * l.Spacing }

// Traces returns the number of traces in one gather.
func (s Set) Traces() int { return s.Azimuths * s.Bins }

// MaxTraces bounds the traces of one gather.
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

// Azimuth returns the degrees from x toward y of the middle of a sector.
func (s Set) Azimuth(sector int) float64 { return 180 * float64(sector) / float64(s.Azimuths) }

// sector returns the sector of a horizontal direction. By reciprocity, opposite directions share one.
func (s Set) sector(x, y float64) int {
	n := float64(s.Azimuths)
	return int(math.Round(math.Atan2(y, x)/math.Pi*n)+n) % s.Azimuths
}

// ByOffset returns the trace of a gather that a source and receiver belong to, or Traces if they lie in no bin.
func (s Set) ByOffset(source, receiver grid.Point) int {
	const rounding = 1e-6 // of a bin; regular stations often lie exactly between two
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

// Fingerprint describes, by key, all that two sets must share to be summed.
func (s Set) Fingerprint(dims int) map[string]string {
	entries := map[string]string{
		"gathers.kind":                     s.Kind,
		"gathers.bins":                     fmt.Sprint([]float64{s.First, s.Centre(s.Bins - 1), s.Step}),
		"gathers.azimuths":                 fmt.Sprint(s.Azimuths),
		"imaging.laplacian in the gathers": fmt.Sprint(s.Laplacian),
	}
	for a, l := range s.Lines[:dims-1] {
		entries["the gathers' lines along "+"xy"[a:a+1]] = fmt.Sprintf("%d from %.3f m, every %.3f m", l.Count, l.Position(0), float64(l.Every)*l.Spacing)
	}
	return entries
}
