package inspect

import (
	"slices"

	"rtm.example/rtm/io/segy"
)

// fields are the ranges of trace header fields where the standard puts them, whatever the keys remap.
type fields []Field

// newFields lists those that identify or place a trace, and the bytes where contractors tend to keep their own.
// The names are those of [data.headers] and [model.headers], where there is one.
func newFields(bare bool) fields {
	all := fields{}
	for at, name := range map[int]string{
		1: "sequence", 9: "field_record", 13: "channel", 17: "source_point", 21: "cdp", 25: "cdp_trace", 29: "identification", 37: "offset",
		41: "receiver_elevation", 45: "source_elevation", 49: "source_depth", 53: "receiver_datum", 57: "source_datum",
		61: "source_water_depth", 65: "water_depth", 69: "elevation_scalar", 71: "coordinate_scalar",
		73: "source_x", 77: "source_y", 81: "receiver_x", 85: "receiver_y", 89: "coordinate_units", 103: "total_static", 109: "delay",
		181: "cdp_x", 185: "cdp_y", 189: "inline", 193: "crossline", 197: "shotpoint", 215: "time_scalar", 233: "", 237: "",
	} {
		if !bare || at <= 180 { // SU keeps floats of its own in the rest
			all = append(all, Field{Byte: at, Name: name})
		}
	}
	slices.SortFunc(all, func(a, b Field) int { return a.Byte - b.Byte })
	return all
}

func (f Field) place() segy.Place {
	if f.Name == "" {
		return segy.Place{Byte: f.Byte, Size: 4}
	}
	return segy.Place{Byte: f.Byte}
}

func (all fields) add(h *segy.Header) {
	for i := range all {
		all[i].Range.Include(float64(h.At(all[i].place())))
	}
}

func (all fields) used() []Field {
	return slices.DeleteFunc(slices.Clone(all), func(f Field) bool { return f.Range.zero() })
}
