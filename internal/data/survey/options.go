package survey

import (
	"cmp"
	"fmt"

	"rtm.example/rtm/io/segy"
	"rtm.example/rtm/rtm/config"
)

// Options are the keys of the [data] table that say which traces there are, and where.
type Options struct {
	Files                      []string // paths or globs
	Shots                      string   // "all", or field record numbers such as "101-104,110"
	Datum                      float64  // elevation of z = 0
	ElevationsDown             bool     // the files store depths as positive elevations
	SourceDepth, ReceiverDepth *float64 // override the headers
	OnSeaFloor                 bool     // receivers lie at their water depth
	IgnoreOffsets              bool     // the coordinates are right even where the stated offsets contradict them
	Reading
}

// A Reading says how to take headers that cannot be taken at their word. The zero value follows the standard.
type Reading struct {
	Remap            segy.Remap
	UnitLength       float64     // in metres; 0 means the file's
	CoordinateScalar segy.Scalar // 0 means each trace's
	Select           Select
	// Reciprocal swaps each trace's source and receiver, so that a Shot is the traces of one receiver.
	Reciprocal bool
}

// A Select picks the traces that hold one of some values at a place. With no values it picks all.
type Select struct {
	Place  segy.Place
	Values []int
}

// OptionsOf returns the options in a [data] table that has been checked.
func OptionsOf(d config.Data) Options {
	o := Options{Files: d.Files, Shots: d.Shots, Datum: d.Datum, ElevationsDown: d.Elevations == "down", SourceDepth: d.SourceDepth}
	o.IgnoreOffsets = d.IgnoreOffsets
	o.Remap, o.UnitLength, o.Reciprocal = d.Headers, map[string]float64{"m": 1, "ft": 0.3048}[d.LengthUnits], d.Gather == "receiver"
	if depth := d.ReceiverDepth; depth != nil {
		if o.OnSeaFloor = depth.Water; !depth.Water {
			o.ReceiverDepth = &depth.Metres
		}
	}
	if d.CoordinateScalar != nil {
		o.CoordinateScalar = segy.Scalar(cmp.Or(*d.CoordinateScalar, 1))
	}
	if s := d.Select; s != nil {
		o.Select = Select{segy.Place{Byte: s.Byte, Size: s.Size}, s.Values}
	}
	return o
}

// Depths turns the elevations in headers into depths. It holds the overrides of [Options]
// by value, because gob turns a pointer to zero into nil.
type Depths struct {
	Datum                      float64
	ElevationsDown, OnSeaFloor bool
	Source, Receiver           Override
}

// An Override is a depth that replaces the headers' if it is Set.
type Override struct {
	Set   bool
	Depth float64
}

func (o Override) or(depth float64) float64 {
	if o.Set {
		return o.Depth
	}
	return depth
}

func depthsOf(o Options) (Depths, error) {
	override := func(p *float64) Override {
		if p == nil {
			return Override{}
		}
		return Override{true, *p}
	}
	d := Depths{o.Datum, o.ElevationsDown, o.OnSeaFloor, override(o.SourceDepth), override(o.ReceiverDepth)}
	for key, v := range map[string]float64{"datum": d.Datum, "source_depth": d.Source.Depth, "receiver_depth": d.Receiver.Depth} {
		if !finite(v) {
			return d, fmt.Errorf("data.%s is %g; give a finite number of metres", key, v)
		}
	}
	return d, nil
}

// upward converts between a header's elevation and one that is positive upward.
func (d Depths) upward(elevation float64) float64 {
	if d.ElevationsDown {
		return -elevation
	}
	return elevation
}
