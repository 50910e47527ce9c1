package config

import (
	"cmp"
	"fmt"
)

// Survey is the [survey] table: a regular acquisition geometry, which takes the place of Data.Files.
type Survey struct {
	Sources   Array `toml:"sources"`
	Receivers Array `toml:"receivers"`
	// Duration is the record length, and Interval the sample interval.
	Duration float64 `toml:"duration"`
	Interval float64 `toml:"interval"`
}

// An Array is a line or a rectangular grid of sources or of receivers, all at one depth.
type Array struct {
	// First is the position of the first station: [x, z] or [x, y, z].
	First []float64 `toml:"first"`
	// Step is the distance between stations, and Count their number, on each horizontal axis.
	Step  []float64 `toml:"step"`
	Count []int     `toml:"count"`
	// Moving makes receivers follow the source, as a streamer does. The horizontal part of First is
	// then measured from the source.
	Moving bool `toml:"moving"`
}

// checkGeometry requires exactly one of data.files and [survey], and checks the latter.
func (c Config) checkGeometry() error {
	hasFiles := len(c.Data.Files) > 0
	switch {
	case c.Survey == nil:
		return required(hasFiles, "data.files",
			`the shot files, such as ["shots/*.sgy"], or describe the geometry in [survey]`)
	case hasFiles:
		return keyErrorf("data.files", "data.files and [survey] both give the geometry; remove one")
	}
	return c.Survey.check()
}

func (s *Survey) check() error {
	return cmp.Or(
		s.Sources.check("survey.sources"),
		s.Receivers.check("survey.receivers"),
		want(!s.Sources.Moving, "survey.sources.moving", true,
			"false, since only receivers move with the source"),
		requiredPositive("survey.duration", s.Duration, "seconds"),
		requiredPositive("survey.interval", s.Interval, "seconds"),
		want(s.Interval <= s.Duration, "survey.interval", s.Interval,
			"a number of seconds no longer than survey.duration"),
	)
}

func (a Array) check(key string) error {
	axes := len(a.First) - 1 // the horizontal ones
	validFirst := (axes == 1 || axes == 2) && every(a.First, finite)
	validCount := len(a.Count) == axes && every(a.Count, func(n int) bool { return n > 0 })
	validStep := len(a.Step) == axes
	for i := range min(len(a.Step), len(a.Count)) {
		if !finite(a.Step[i]) || a.Step[i] == 0 && a.Count[i] != 1 {
			validStep = false
		}
	}
	return cmp.Or(
		want(validFirst, key+".first", a.First, "a position in metres, [x, z] or [x, y, z]"),
		want(validCount, key+".count", a.Count,
			fmt.Sprintf("a whole number above 0 per horizontal axis, %d in all", axes)),
		want(validStep, key+".step", a.Step,
			fmt.Sprintf("the metres between stations per horizontal axis, %d in all, "+
				"and not 0 unless the count is 1", axes)),
	)
}
