package segy

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Place is where a trace header holds a signed integer. A Size of 0 stands for the field's standard size.
type Place struct{ Byte, Size int }

func (p Place) or(standard Field) Place {
	if p.Size == 0 {
		p.Size = standard.size()
	}
	return p
}

// String formats p as "73-76".
func (p Place) String() string {
	return fmt.Sprintf("%d-%d", p.Byte, p.Byte+p.or(Field(p.Byte)).Size-1)
}

// Check reports whether an integer of that size lies within the standard header.
func (p Place) Check() error {
	size := p.or(Field(p.Byte)).Size
	if !slices.Contains([]int{1, 2, 4, 8}, size) {
		return fmt.Errorf("the size is %d; give 1, 2, 4 or 8 bytes", size)
	}
	if p.Byte < 1 || p.Byte > headerBytes-size+1 {
		return fmt.Errorf("%d bytes from byte %d are not in the trace header; give a first byte from 1 to %d", size, p.Byte, headerBytes-size+1)
	}
	return nil
}

// A Remap gives, by name, the fields that a file keeps elsewhere than the standard says. The names are field_record,
// identification, offset, receiver_elevation, source_elevation, source_depth, water_depth (at the receiver), elevation_scalar,
// coordinate_scalar, source_x, source_y, receiver_x, receiver_y, coordinate_units, delay, time_scalar, cdp_x, cdp_y, inline and crossline.
type Remap map[string]Place

func fieldsByName() map[string]Field {
	return map[string]Field{
		"field_record": FieldRecord, "identification": Identification, "offset": Offset,
		"receiver_elevation": ReceiverElevation, "source_elevation": SourceElevation, "source_depth": SourceDepth, "water_depth": ReceiverWaterDepth,
		"elevation_scalar": ElevationScalar, "coordinate_scalar": CoordinateScalar, "coordinate_units": CoordinateUnits,
		"source_x": SourceX, "source_y": SourceY, "receiver_x": ReceiverX, "receiver_y": ReceiverY,
		"delay": Delay, "time_scalar": TimeScalar, "cdp_x": CDPX, "cdp_y": CDPY, "inline": Inline, "crossline": Crossline,
	}
}

// Check reports a name that is not known, or a place that is not in the header.
func (r Remap) Check() error {
	fields := fieldsByName()
	for _, name := range slices.Sorted(maps.Keys(r)) {
		f, ok := fields[name]
		if !ok {
			return fmt.Errorf("no field is named %q; the names are %s", name, strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
		}
		if err := r[name].or(f).Check(); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// Remap makes the headers of later scans read their fields from the places in r.
func (f *File) Remap(r Remap) error {
	if err := r.Check(); err != nil || len(r) == 0 {
		f.moved = nil
		return err
	}
	f.moved = new([headerBytes]Place)
	fields := fieldsByName()
	for name, p := range r {
		f.moved[fields[name]] = p.or(fields[name])
	}
	return nil
}
