package config

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"rtm.example/rtm/io/segy"
)

// Data is the [data] table: the recorded shots, and how to read and condition their traces.
type Data struct {
	// Files lists the SEG-Y or SU files, as paths or as patterns for [path/filepath.Glob].
	Files []string `toml:"files"`
	// Shots is "all", or field record numbers and ranges such as "101-104,110".
	Shots string `toml:"shots"`
	// Datum is the elevation of z = 0.
	Datum float64 `toml:"datum"`
	// Elevations is "up", or "down" for files that store depths as positive elevations.
	Elevations string `toml:"elevations"`
	// SourceDepth and ReceiverDepth override the trace headers unless they are nil.
	SourceDepth   *float64 `toml:"source_depth"`
	ReceiverDepth *Depth   `toml:"receiver_depth"`
	// HoleDepth, unless it is nil, is the depth of every source below its surface elevation.
	HoleDepth *float64 `toml:"hole_depth"`
	// Mute lists the (|offset|, time) points of a line before which the traces are set to zero.
	// Nil mutes the first arrival automatically, and an empty list mutes nothing.
	Mute [][2]float64 `toml:"mute"`
	// Bandpass is the four rising corner frequencies of a band-pass filter, or is empty.
	Bandpass []float64 `toml:"bandpass"`
	// SkipFailed lets the run go on without a shot that fails.
	SkipFailed bool `toml:"skip_failed"`

	// Offsets is the least and the greatest offset that is kept. An empty list keeps all.
	Offsets []float64 `toml:"offsets"`
	// TimeGain is the power p of a gain tᵖ, where t is the time since the wavelet's peak.
	TimeGain float64 `toml:"time_gain"`
	// Statics is "none", "headers" to apply the source and receiver statics of the traces that have had
	// none, or "undo" to remove the total static that has been applied. "keep" is "none" without its
	// warning of statics in the headers.
	Statics string `toml:"statics"`
	// KeepWild migrates spikes and wild traces as they are.
	KeepWild bool `toml:"keep_wild"`
	// Polarity is "auto" to believe each file's binary header. "normal" takes the samples as they are
	// stored, and "reversed" negates them.
	Polarity string `toml:"polarity"`
	// EdgeTaper is the distance over which the traces at the edges of a spread are tapered.
	EdgeTaper float64 `toml:"edge_taper"`
	// EndTaper is the time over which the end of each trace is tapered. Nil means one period of the
	// wavelet.
	EndTaper *float64 `toml:"end_taper"`
	// PointSource corrects traces from a point source for a 2D model, whose source is a line.
	PointSource bool `toml:"point_source"`
	// MaxTime, unless it is nil, is the time after which samples are dropped.
	MaxTime *float64 `toml:"max_time"`

	// Headers locates the trace header fields that are not where SEG-Y puts them.
	Headers segy.Remap `toml:"headers"`
	// LengthUnits is "m" or "ft" to override bytes 3255-3256 of the files, or "auto".
	LengthUnits string `toml:"length_units"`
	// CoordinateScalar overrides bytes 71-72 of every trace header unless it is nil.
	CoordinateScalar *int `toml:"coordinate_scalar"`
	// SampleFormat overrides bytes 3225-3226 of the files, unless it is "auto".
	SampleFormat string `toml:"sample_format"`
	// Interval overrides the sample interval of every trace, unless it is 0.
	Interval float64 `toml:"interval"`
	// IgnoreOffsets confirms the coordinates where the offsets in bytes 37-40 contradict them.
	IgnoreOffsets bool `toml:"ignore_offsets"`

	// Select picks traces by a header field. Nil takes every live trace.
	Select *Select `toml:"select"`
	// Gather is "shot", or "receiver" to migrate common-receiver gathers by reciprocity.
	Gather string `toml:"gather"`
	// ShotStep decimates Shots: 4 takes the first shot and every fourth after it.
	ShotStep int `toml:"shot_step"`
}

// A Depth is a receiver depth in Metres. If Water is set, it is instead the water depth at the
// receiver, from bytes 65-68 of each trace header.
type Depth struct {
	Metres float64
	Water  bool
}

// String formats d as run.toml does, but without quotes.
func (d Depth) String() string {
	if d.Water {
		return "water-depth"
	}
	return fmt.Sprint(d.Metres)
}

// Select picks the traces whose header holds one of Values in a field.
type Select struct {
	// Byte is the field's first byte, counted from 1.
	Byte int `toml:"byte"`
	// Size is the field's number of bytes. Zero means the size of the standard's field at Byte.
	Size   int   `toml:"size"`
	Values []int `toml:"values"`
}

const (
	allowedShots = `"all", or field record numbers and rising ranges, such as "101-104,110"`
	allowedDepth = `a finite number of metres, or "water-depth"`
	allowedMute  = `"auto", [] for none, or [offset, time] pairs with offsets that rise from 0 or more, ` +
		`such as [[0, 0.35], [1200, 1.1]]`
)

func (c Config) checkData() error {
	return cmp.Or(
		c.Data.checkShotsAndDatum(),
		c.Data.checkConditioning(),
		c.Data.checkReading(),
		c.checkNoFileKeysWithSurvey(),
	)
}

func (d Data) checkShotsAndDatum() error {
	validShots := d.Shots == "all" || every(strings.Split(d.Shots, ","), isShotRange)
	return cmp.Or(
		want(!slices.Contains(d.Files, ""), "data.files", d.Files, "paths that are not empty"),
		want(validShots, "data.shots", d.Shots, allowedShots),
		want(finite(d.Datum), "data.datum", d.Datum, "a finite number of metres"),
		oneOf("data.elevations", d.Elevations, "up", "down"),
		optional("data.source_depth", d.SourceDepth, finite, "a finite number of metres"),
		optional("data.hole_depth", d.HoleDepth, notNegative, "0 or more metres"),
		want(d.HoleDepth == nil || d.SourceDepth == nil, "data.hole_depth", valueOrZero(d.HoleDepth),
			"left out if data.source_depth is set, since each gives the depth of the sources"),
	)
}

// isShotRange reports whether s is like "7" or "101-104".
func isShotRange(s string) bool {
	from, to, isRange := strings.Cut(s, "-")
	if !isRange {
		to = from
	}
	first, errFirst := strconv.Atoi(strings.TrimSpace(from))
	last, errLast := strconv.Atoi(strings.TrimSpace(to))
	return errFirst == nil && errLast == nil && first <= last
}

// checkConditioning checks the keys that say what is done to the samples before they are migrated.
func (d Data) checkConditioning() error {
	const maxTimeGain = 4
	f, offsets := d.Bandpass, d.Offsets
	validBandpass := len(f) == 0 || len(f) == 4 && every(f, notNegative) && slices.IsSorted(f) && f[0] < f[3]
	validOffsets := len(offsets) == 0 || len(offsets) == 2 && notNegative(offsets[0]) && offsets[0] <= offsets[1]
	return cmp.Or(
		want(isMuteLine(d.Mute), "data.mute", d.Mute, allowedMute),
		want(validBandpass, "data.bandpass", f,
			"four frequencies in Hz that rise from 0 or more, such as [3, 6, 25, 30]"),
		want(validOffsets, "data.offsets", offsets,
			"the least and the greatest distance from the source, in metres and without sign, "+
				"such as [100, 4000] or [100, inf]"),
		want(0 <= d.TimeGain && d.TimeGain <= maxTimeGain, "data.time_gain", d.TimeGain,
			"the power of time by which to multiply the traces, from 0 to 4"),
		oneOf("data.polarity", d.Polarity, "auto", "normal", "reversed"),
		oneOf("data.statics", d.Statics, "none", "keep", "headers", "undo"),
		want(notNegative(d.EdgeTaper), "data.edge_taper", d.EdgeTaper, "0 or more metres"),
		optional("data.end_taper", d.EndTaper, notNegative, `"auto", or 0 or more seconds`),
		optional("data.max_time", d.MaxTime, positive, "a number of seconds above 0"),
	)
}

// isMuteLine reports whether some (offset, time) points are finite, with offsets that rise from 0
// or more.
func isMuteLine(points [][2]float64) bool {
	previous := math.Inf(-1)
	for _, p := range points {
		offset, time := p[0], p[1]
		if !notNegative(offset) || !finite(time) || offset <= previous {
			return false
		}
		previous = offset
	}
	return true
}

// checkReading checks the keys that say which traces are read, and how their headers are understood.
func (d Data) checkReading() error {
	scalar := valueOrZero(d.CoordinateScalar)
	depth := valueOrZero(d.ReceiverDepth).Metres
	return cmp.Or(
		want(d.ShotStep > 0, "data.shot_step", d.ShotStep, "a whole number above 0"),
		oneOf("data.gather", d.Gather, "shot", "receiver"),
		oneOf("data.length_units", d.LengthUnits, "auto", "m", "ft"),
		want(math.MinInt16 <= scalar && scalar <= math.MaxInt16, "data.coordinate_scalar", scalar,
			"a SEG-Y scalar, such as -100 to divide by 100, or 10 to multiply"),
		want(finite(depth), "data.receiver_depth", depth, allowedDepth),
		checkSampleFormat("data.sample_format", d.SampleFormat),
		want(0 <= d.Interval && d.Interval < 1, "data.interval", d.Interval, "a number of seconds under 1, such as 0.004"),
		d.Select.check(),
		checkHeaders("data.headers", d.Headers, "field_record", "identification", "offset",
			"source_x", "source_y", "receiver_x", "receiver_y", "coordinate_scalar", "coordinate_units",
			"source_elevation", "source_depth", "receiver_elevation", "water_depth", "elevation_scalar",
			"source_water_depth", "delay", "time_scalar", "source_static", "receiver_static", "total_static",
			"lag_a", "lag_b", "mute_start", "mute_end", "instrument_gain", "weighting", "value_unit", "transduction"),
	)
}

func (s *Select) check() error {
	if s == nil {
		return nil
	}
	if s.Byte == 0 {
		return missing("data.select.byte", "the first byte of a trace header field, such as 29")
	}
	if err := (segy.Place{Byte: s.Byte, Size: s.Size}).Check(); err != nil {
		return keyErrorf("data.select", "data.select: %v", err)
	}
	return required(len(s.Values) > 0, "data.select.values", "the values to keep, such as [11]")
}

// checkNoFileKeysWithSurvey refuses keys about trace headers if [survey] gives the geometry.
func (c Config) checkNoFileKeysWithSurvey() error {
	if c.Survey == nil {
		return nil
	}
	unset := func(key string, isSet bool) error {
		if isSet {
			return keyErrorf(key, "%s applies to data.files, and [survey] gives the geometry instead; "+
				"remove it", key)
		}
		return nil
	}
	d := c.Data
	return cmp.Or(
		unset("data.gather", d.Gather != "shot"),
		unset("data.length_units", d.LengthUnits != "auto"),
		unset("data.select", d.Select != nil),
		unset("data.coordinate_scalar", d.CoordinateScalar != nil),
		unset("data.headers", len(d.Headers) > 0),
		unset("data.receiver_depth", valueOrZero(d.ReceiverDepth).Water),
		unset("data.hole_depth", d.HoleDepth != nil),
		unset("data.statics", d.Statics != "none"),
		unset("data.sample_format", d.SampleFormat != "auto"),
		unset("data.interval", d.Interval != 0),
		unset("data.ignore_offsets", d.IgnoreOffsets),
	)
}
