package inspect

import (
	"maps"
	"slices"

	"rtm.example/rtm/io/segy"
)

// fieldRanges holds the range of each trace header field that the summary lists. It reads the fields
// at the bytes where the SEG-Y standard puts them, even if the configuration remaps them.
type fieldRanges []Field

// newFieldRanges lists the fields that identify, position or scale a trace, and the unassigned bytes
// 233-240, where contractors tend to keep their own. A field has its name in [data.headers] or
// [model.headers], if it has one there. An SU file uses the bytes after 180 for floats of its own.
func newFieldRanges(su bool) fieldRanges {
	const lastSharedByte = 180
	names := map[int]string{
		1: "sequence", 9: "field_record", 13: "channel", 17: "source_point", 21: "cdp", 25: "cdp_trace",
		29: "identification", 37: "offset",
		41: "receiver_elevation", 45: "source_elevation", 49: "source_depth",
		53: "receiver_datum", 57: "source_datum", 61: "source_water_depth", 65: "water_depth",
		69: "elevation_scalar", 71: "coordinate_scalar",
		73: "source_x", 77: "source_y", 81: "receiver_x", 85: "receiver_y", 89: "coordinate_units",
		95: "source_uphole", 97: "receiver_uphole", 99: "source_static", 101: "receiver_static", 103: "total_static",
		105: "lag_a", 107: "lag_b", 109: "delay", 111: "mute_start", 113: "mute_end",
		121: "instrument_gain", 169: "weighting",
		181: "cdp_x", 185: "cdp_y", 189: "inline", 193: "crossline", 197: "shotpoint",
		203: "value_unit", 205: "transduction", 215: "time_scalar",
		233: "", 237: "",
	}
	var fields fieldRanges
	for _, firstByte := range slices.Sorted(maps.Keys(names)) {
		if !su || firstByte <= lastSharedByte {
			fields = append(fields, Field{Byte: firstByte, Name: names[firstByte]})
		}
	}
	return fields
}

// place returns the field's bytes. A named field has its standard size, and any other has 4 bytes.
func (f Field) place() segy.Place {
	if f.Name == "" {
		return segy.Place{Byte: f.Byte, Size: 4}
	}
	return segy.Place{Byte: f.Byte}
}

func (fields fieldRanges) add(h *segy.Header) {
	for i := range fields {
		fields[i].Range.Include(float64(h.At(fields[i].place())))
	}
}

// nonZero returns the fields that are not 0 in every trace.
func (fields fieldRanges) nonZero() []Field {
	return slices.DeleteFunc(slices.Clone(fields), func(f Field) bool { return f.Range.isZero() })
}
