// Package inspect summarises and draws a seismic file, through the readers that a migration uses.
package inspect

import (
	"fmt"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
)

// A Kind is what a file seems to hold.
type Kind string

// The kinds.
const (
	Shots    Kind = "shots"    // traces whose headers place sources and receivers apart
	Velocity Kind = "velocity" // a volume whose values could be speeds
	Volume   Kind = "volume"   // any other: an image, or another property of the rock
	Traces   Kind = "traces"   // whose headers give them no place
)

// A Summary is what `rtm inspect -json` prints. Fields are only ever added.
type Summary struct {
	Version int    `json:"version"`
	File    string `json:"file"`
	Format  string `json:"format"` // "segy", "su", "rsf", "npy" or "raw"
	Kind    Kind   `json:"kind"`
	Traces  int    `json:"traces"`  // dead or not
	Samples int    `json:"samples"` // in each
	Values
	*Headers // of SEG-Y and SU

	Shape    []int     `json:"shape,omitempty"`   // of a volume, by axis
	Spacing  []float64 `json:"spacing,omitempty"` // m, if the file or the keys give it
	Origin   []float64 `json:"origin,omitempty"`  // map x, map y and depth of the first sample
	Warnings []string  `json:"warnings"`

	Grid      *grid.Grid `json:"-"` // nil unless Spacing is known
	described volume.Description
}

// Values describe the samples. All but the count are of the finite ones.
type Values struct {
	Min       Number `json:"min"`
	Max       Number `json:"max"`
	SumAbs    Number `json:"sum_abs"`
	NonFinite int    `json:"non_finite"`
}

// Headers are what the headers of a SEG-Y or SU file say.
type Headers struct {
	Interval     float64  `json:"interval_us"`
	ByteOrder    string   `json:"byte_order"`
	SampleFormat int      `json:"sample_format"` // SEG-Y's code
	Feet         bool     `json:"feet"`
	First        Stations `json:"first"`
	Last         Stations `json:"last"`
	Dead         int      `json:"dead_traces"` // with those that are auxiliary or not selected
	Fields       []Field  `json:"fields"`      // those that are not 0 throughout
	Text         []string `json:"text,omitempty"`
	Survey       *Survey  `json:"survey,omitempty"` // of shots
}

// Stations are a trace's source and receiver coordinates, scaled, in the file's unit.
type Stations struct {
	SX Number `json:"sx"`
	SY Number `json:"sy"`
	GX Number `json:"gx"`
	GY Number `json:"gy"`
}

// A Field is the range of a trace header field, as stored.
type Field struct {
	Byte  int    `json:"byte"`
	Name  string `json:"name,omitempty"`
	Range Range  `json:"range"`
}

func (s *Summary) warn(format string, values ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, values...))
}
