package survey

import (
	"cmp"
	"fmt"

	"rtm.example/rtm/internal/sys/unit"
	"rtm.example/rtm/io/segy"
	"rtm.example/rtm/rtm/config"
)

const metresPerFoot = unit.Foot

// Options are the keys of the [data] table that say which traces there are, and where they were
// recorded.
type Options struct {
	// Files lists paths or glob patterns.
	Files []string
	// Shots is "all", or field record numbers and ranges such as "101-104,110".
	Shots string
	// Datum is the elevation of z = 0, in metres.
	Datum float64
	// ElevationsDown is set if the files store depths as positive elevations.
	ElevationsDown bool
	// SourceDepth and ReceiverDepth override the headers unless they are nil.
	SourceDepth, ReceiverDepth *float64
	// HoleDepth, unless it is nil, replaces the depth of each source below its surface elevation.
	HoleDepth *float64
	// OnSeaFloor puts each receiver at its water depth.
	OnSeaFloor bool
	// IgnoreOffsets trusts the coordinates even where the offsets in the headers contradict them.
	IgnoreOffsets bool
	// KeepWild leaves spikes and wild traces as they are.
	KeepWild bool
	Reading
}

// A Reading says how to read trace headers that depart from the standard, and which traces to take.
// The zero value follows the standard, and takes all live traces.
type Reading struct {
	// Remap locates the fields that are not where the standard puts them.
	Remap segy.Remap
	// UnitLength is the headers' unit of length in metres. Zero takes each file's own.
	UnitLength float64
	// CoordinateScalar overrides bytes 71-72. Zero takes each trace's own.
	CoordinateScalar segy.Scalar
	// SampleFormat overrides the format code, and Interval the sample interval in seconds, unless they are 0.
	SampleFormat int
	Interval     float64
	// IgnorePolarity leaves the samples' sign as it is stored, whatever bytes 3257-3258 say.
	IgnorePolarity bool
	// UndoStatics shifts each trace back by its total static. ApplyStatics shifts a trace that has none
	// by its source and receiver statics.
	UndoStatics, ApplyStatics bool
	// Select picks traces by a header field.
	Select Select
	// Reciprocal swaps each trace's source and receiver, so that a Shot is a common-receiver gather.
	Reciprocal bool
}

// A Select picks the traces whose header holds one of Values at Place. With no values it picks all.
type Select struct {
	Place  segy.Place
	Values []int
}

// OptionsOf returns the options in a [data] table that has been checked.
func OptionsOf(d config.Data) Options {
	o := Options{
		Files:          d.Files,
		Shots:          d.Shots,
		Datum:          d.Datum,
		ElevationsDown: d.Elevations == "down",
		SourceDepth:    d.SourceDepth,
		HoleDepth:      d.HoleDepth,
		IgnoreOffsets:  d.IgnoreOffsets,
		KeepWild:       d.KeepWild,
		Reading: Reading{
			Remap:          d.Headers,
			UnitLength:     map[string]float64{"m": 1, "ft": metresPerFoot}[d.LengthUnits],
			SampleFormat:   config.SampleFormatCode(d.SampleFormat),
			Interval:       d.Interval,
			IgnorePolarity: d.Polarity != "auto",
			UndoStatics:    d.Statics == "undo",
			ApplyStatics:   d.Statics == "headers",
			Reciprocal:     d.Gather == "receiver",
		},
	}
	switch depth := d.ReceiverDepth; {
	case depth == nil:
	case depth.Water:
		o.OnSeaFloor = true
	default:
		o.ReceiverDepth = &depth.Metres
	}
	if d.CoordinateScalar != nil {
		o.CoordinateScalar = segy.Scalar(cmp.Or(*d.CoordinateScalar, 1)) // In SEG-Y, 0 means 1.
	}
	if s := d.Select; s != nil {
		o.Select = Select{Place: segy.Place{Byte: s.Byte, Size: s.Size}, Values: s.Values}
	}
	return o
}

// Depths holds the fields of [Options] that turn the elevations in headers into depths. It keeps the
// overrides by value, because gob would turn a pointer to zero into nil.
type Depths struct {
	Datum                      float64
	ElevationsDown, OnSeaFloor bool
	Source, Receiver, Hole     Override
}

// An Override is a depth that replaces the one in the headers, if Set is true.
type Override struct {
	Set   bool
	Depth float64
}

func overrideOf(depth *float64) Override {
	if depth == nil {
		return Override{}
	}
	return Override{Set: true, Depth: *depth}
}

// apply returns the override if it is set, and otherwise the depth from the headers.
func (o Override) apply(depth float64) float64 {
	if o.Set {
		return o.Depth
	}
	return depth
}

func depthsOf(o Options) (Depths, error) {
	d := Depths{
		Datum:          o.Datum,
		ElevationsDown: o.ElevationsDown,
		OnSeaFloor:     o.OnSeaFloor,
		Source:         overrideOf(o.SourceDepth),
		Receiver:       overrideOf(o.ReceiverDepth),
		Hole:           overrideOf(o.HoleDepth),
	}
	byKey := map[string]float64{"datum": d.Datum, "source_depth": d.Source.Depth, "receiver_depth": d.Receiver.Depth}
	for key, v := range byKey {
		if !finite(v) {
			return Depths{}, fmt.Errorf("data.%s is %g; give a finite number of metres", key, v)
		}
	}
	return d, nil
}

// upward converts an elevation as the headers store it into one that is positive upward, or back.
func (d Depths) upward(elevation float64) float64 {
	if d.ElevationsDown {
		return -elevation
	}
	return elevation
}
