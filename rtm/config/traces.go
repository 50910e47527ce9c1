package config

import (
	"cmp"
	"fmt"
	"math"

	"rtm.example/rtm/io/segy"
)

const allowedDepth = `a finite number of metres, or "water-depth"`

// A Depth is so many Metres or, if Water is set, each trace's water depth at the receiver.
type Depth struct {
	Metres float64
	Water  bool
}

// String writes d as in run.toml, without quotes.
func (d Depth) String() string {
	if d.Water {
		return "water-depth"
	}
	return fmt.Sprint(d.Metres)
}

// Select picks the traces whose header holds one of Values at Byte, which counts from 1.
type Select struct {
	Byte   int   `toml:"byte"`
	Size   int   `toml:"size"` // 0 means that of the standard's field there
	Values []int `toml:"values"`
}

func (s *Select) check() error {
	if s == nil {
		return nil
	}
	if err := (segy.Place{Byte: s.Byte, Size: s.Size}).Check(); err != nil && s.Byte != 0 {
		return keyError{"data.select", "data.select: " + err.Error()}
	}
	return cmp.Or(
		required(s.Byte != 0, "data.select.byte", "the first byte of a trace header field, such as 29"),
		required(len(s.Values) > 0, "data.select.values", "the values to keep, such as [11]"))
}

// checkTraces checks the keys that say how trace files are read and written.
func (c Config) checkTraces() error {
	d := c.Data
	scalar, depth := *cmp.Or(d.CoordinateScalar, new(0)), *cmp.Or(d.ReceiverDepth, &Depth{})
	filesOnly := func(key string, set bool) error {
		if set && c.Survey != nil {
			return keyError{key, key + " applies to data.files, and [survey] gives the geometry instead; remove it"}
		}
		return nil
	}
	return cmp.Or(
		want(d.ShotStep > 0, "data.shot_step", d.ShotStep, "a whole number above 0"),
		oneOf("data.gather", d.Gather, "shot", "receiver"),
		oneOf("data.length_units", d.LengthUnits, "auto", "m", "ft"),
		want(math.MinInt16 <= scalar && scalar <= math.MaxInt16, "data.coordinate_scalar", scalar, "a SEG-Y scalar, such as -100 to divide by 100, or 10 to multiply"),
		want(finite(depth.Metres), "data.receiver_depth", depth.Metres, allowedDepth),
		d.Select.check(),
		checkHeaders("data.headers", d.Headers, "field_record", "identification", "offset", "source_x", "source_y", "receiver_x", "receiver_y",
			"coordinate_scalar", "coordinate_units", "source_elevation", "source_depth", "receiver_elevation", "water_depth", "elevation_scalar", "delay", "time_scalar"),
		oneOf("output.shots_byte_order", c.Output.ShotsByteOrder, "auto", "big", "little"),
		filesOnly("data.gather", d.Gather != "shot"), filesOnly("data.length_units", d.LengthUnits != "auto"), filesOnly("data.select", d.Select != nil),
		filesOnly("data.coordinate_scalar", d.CoordinateScalar != nil), filesOnly("data.headers", len(d.Headers) > 0), filesOnly("data.receiver_depth", depth.Water),
		filesOnly("data.ignore_offsets", d.IgnoreOffsets))
}
