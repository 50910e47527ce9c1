package inspect

import (
	"fmt"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/model/volume"
)

// A Kind is what a file seems to hold.
type Kind string

const (
	// Shots are traces whose headers put the sources and the receivers at different positions.
	Shots Kind = "shots"
	// Velocity is a volume whose values could be velocities.
	Velocity Kind = "velocity"
	// Volume is any other volume, such as an image or a model of density or anisotropy.
	Volume Kind = "volume"
	// Traces are traces whose headers position them neither as shots nor as a volume.
	Traces Kind = "traces"
)

// A Summary describes one file. It is what rtm inspect -json prints, so fields are only ever added.
type Summary struct {
	Version int    `json:"version"`
	File    string `json:"file"`
	// Format is "segy", "su", "rsf", "npy" or "raw".
	Format string `json:"format"`
	Kind   Kind   `json:"kind"`
	// Traces counts all the traces, dead ones included. Samples is the length of the longest.
	Traces  int `json:"traces"`
	Samples int `json:"samples"`
	Values
	// Headers is nil unless the file is SEG-Y or SU.
	*Headers

	// Shape is the number of samples along each axis of a volume.
	Shape []int `json:"shape,omitempty"`
	// Spacing is in metres. It is nil unless the file or the options give it.
	Spacing []float64 `json:"spacing,omitempty"`
	// Origin is the map x, map y and depth of the first sample.
	Origin   []float64 `json:"origin,omitempty"`
	Warnings []string  `json:"warnings"`

	// Grid and description are set only if Spacing is.
	Grid        *grid.Grid `json:"-"`
	description volume.Description
}

// Values describe the samples of a file. Min, Max and SumAbs leave out NaN and infinite samples,
// and NonFinite counts those.
type Values struct {
	Min       Number `json:"min"`
	Max       Number `json:"max"`
	SumAbs    Number `json:"sum_abs"`
	NonFinite int    `json:"non_finite"`
}

// Headers summarise the file header and the trace headers of a SEG-Y or SU file.
type Headers struct {
	// Interval is the sample interval as stored, which for time data is in microseconds.
	Interval  float64 `json:"interval_us"`
	ByteOrder string  `json:"byte_order"`
	// SampleFormat is SEG-Y's data sample format code, from bytes 3225-3226.
	SampleFormat int  `json:"sample_format"`
	Feet         bool `json:"feet"`
	// First and Last hold the coordinates of the file's first and last traces.
	First Stations `json:"first"`
	Last  Stations `json:"last"`
	// Dead counts the traces that are dead, auxiliary or excluded by data.select.
	Dead int `json:"dead_traces"`
	// Fields lists the trace header fields that are not 0 in every trace.
	Fields []Field `json:"fields"`
	// Text holds the lines of the textual header.
	Text []string `json:"text,omitempty"`
	// Survey is nil unless the file holds shots.
	Survey *Survey `json:"survey,omitempty"`
	// Polarity is "reversed" if bytes 3257-3258 say that an increase of pressure is a negative number.
	Polarity string `json:"polarity,omitempty"`

	// Statistics is for the cross-checks.
	Statistics survey.HeaderStatistics `json:"-"`
}

// Stations are the coordinates of a trace's source (S) and receiver group (G), in the file's unit
// of length, with the coordinate scalar applied.
type Stations struct {
	SX Number `json:"sx"`
	SY Number `json:"sy"`
	GX Number `json:"gx"`
	GY Number `json:"gy"`
}

// A Field is a trace header field, with the range of its stored values.
type Field struct {
	// Byte is the field's first byte, counted from 1.
	Byte  int    `json:"byte"`
	Name  string `json:"name,omitempty"`
	Range Range  `json:"range"`
}

func (s *Summary) warn(format string, values ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, values...))
}

// addWarnings adds those of the warnings that the summary does not have yet.
func (s *Summary) addWarnings(warnings []string) {
	for _, w := range warnings {
		if !slices.Contains(s.Warnings, w) {
			s.Warnings = append(s.Warnings, w)
		}
	}
}
