package segy

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// A Place is where a trace header holds a signed integer: Size bytes from Byte, which counts from 1.
// A Size of 0 stands for the size that the standard gives the field.
type Place struct{ Byte, Size int }

// NoByte is the Byte of a place that is nowhere. A field that is remapped there reads as 0, which suits
// a file whose field holds junk.
const NoByte = math.MinInt32

// withDefaultSize returns p, with the standard size of f if p has no size of its own.
func (p Place) withDefaultSize(f Field) Place {
	if p.Size == 0 {
		p.Size = f.size()
	}
	return p
}

// String formats p as a range of bytes, such as "73-76".
func (p Place) String() string {
	size := p.withDefaultSize(Field(p.Byte)).Size
	return fmt.Sprintf("%d-%d", p.Byte, p.Byte+size-1)
}

// Check returns an error unless p is 1, 2, 4 or 8 bytes within the standard trace header, or is nowhere.
func (p Place) Check() error {
	if p.Byte == NoByte {
		return nil
	}
	size := p.withDefaultSize(Field(p.Byte)).Size
	if !slices.Contains([]int{1, 2, 4, 8}, size) {
		return fmt.Errorf("the size is %d; give 1, 2, 4 or 8 bytes", size)
	}
	lastStart := traceHeaderSize - size + 1
	if p.Byte < 1 || p.Byte > lastStart {
		return fmt.Errorf("%d bytes from byte %d are not in the trace header; "+
			"give a first byte from 1 to %d", size, p.Byte, lastStart)
	}
	return nil
}

// A Remap gives the places of the fields that a file does not keep where the standard puts them.
//
// Its keys are field_record, identification, offset, receiver_elevation, source_elevation,
// source_depth, water_depth (at the receiver), elevation_scalar, coordinate_scalar, source_x,
// source_y, receiver_x, receiver_y, coordinate_units, delay, time_scalar, cdp_x, cdp_y, inline,
// crossline, source_water_depth, source_static, receiver_static, total_static, lag_a, lag_b,
// mute_start, mute_end, instrument_gain, weighting, value_unit and transduction.
type Remap map[string]Place

// A remapTable is a Remap indexed by [Field], for speed. A field that has not moved has the size 0.
type remapTable [traceHeaderSize]Place

func fieldsByName() map[string]Field {
	return map[string]Field{
		"field_record":       FieldRecord,
		"identification":     Identification,
		"offset":             Offset,
		"receiver_elevation": ReceiverElevation,
		"source_elevation":   SourceElevation,
		"source_depth":       SourceDepth,
		"water_depth":        ReceiverWaterDepth,
		"elevation_scalar":   ElevationScalar,
		"coordinate_scalar":  CoordinateScalar,
		"source_x":           SourceX,
		"source_y":           SourceY,
		"receiver_x":         ReceiverX,
		"receiver_y":         ReceiverY,
		"coordinate_units":   CoordinateUnits,
		"delay":              Delay,
		"cdp_x":              CDPX,
		"cdp_y":              CDPY,
		"inline":             Inline,
		"crossline":          Crossline,
		"time_scalar":        TimeScalar,
		"source_water_depth": SourceWaterDepth,
		"source_static":      SourceStatic,
		"receiver_static":    ReceiverStatic,
		"total_static":       TotalStatic,
		"lag_a":              LagA,
		"lag_b":              LagB,
		"mute_start":         MuteStart,
		"mute_end":           MuteEnd,
		"instrument_gain":    InstrumentGain,
		"weighting":          Weighting,
		"value_unit":         ValueUnit,
		"transduction":       Transduction,
	}
}

// Check returns an error for a name that is not known, or a place that is not in the header.
func (r Remap) Check() error {
	fields := fieldsByName()
	for _, name := range slices.Sorted(maps.Keys(r)) {
		f, ok := fields[name]
		if !ok {
			known := strings.Join(slices.Sorted(maps.Keys(fields)), ", ")
			return fmt.Errorf("no field is named %q; the names are %s", name, known)
		}
		if err := r[name].withDefaultSize(f).Check(); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// Remap makes the headers of later scans read their fields from the places in r.
// It replaces any earlier remap.
func (f *File) Remap(r Remap) error {
	f.remapped = nil
	if err := r.Check(); err != nil {
		return err
	}
	if len(r) == 0 {
		return nil
	}
	f.remapped = new(remapTable)
	fields := fieldsByName()
	for name, p := range r {
		field := fields[name]
		f.remapped[field] = p.withDefaultSize(field)
	}
	return nil
}
