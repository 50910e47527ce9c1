// Package segy reads and writes SEG-Y files whose traces all have one length.
//
// Byte positions count from 1, as in the standard (SEG-Y revision 2.1, tables 2
// and 3). Revisions 0 to 2.1 are read, in either byte order and in every sample
// format but the obsolete 4. Files are written as revision 1, in big-endian IEEE floats.
package segy

import (
	"fmt"
	"math"

	"rtm.example/rtm/internal/packed"
)

const (
	textBytes   = 3200
	fileBytes   = 3600 // the textual and binary file headers
	headerBytes = 240
)

// A Field is the position of a trace header field's first byte.
// Any field of the standard header may be named by its position.
type Field int

// The fields that place a trace.
const (
	SequenceInLine    Field = 1
	FieldRecord       Field = 9
	Channel           Field = 13
	CDP               Field = 21
	Identification    Field = 29
	Offset            Field = 37
	ReceiverElevation Field = 41
	SourceElevation   Field = 45 // of the surface at the source
	SourceDepth       Field = 49 // below that surface
	ElevationScalar   Field = 69
	CoordinateScalar  Field = 71
	SourceX           Field = 73
	SourceY           Field = 77
	ReceiverX         Field = 81
	ReceiverY         Field = 85
	CoordinateUnits   Field = 89
	Delay             Field = 109
	SampleCount       Field = 115
	SampleInterval    Field = 117
	CDPX              Field = 181
	CDPY              Field = 185
	Inline            Field = 189
	Crossline         Field = 193
	TimeScalar        Field = 215
)

func (f Field) size() int {
	if f < 29 || 37 <= f && f < 69 || 73 <= f && f < 89 || 181 <= f && f < 201 || f == 205 || f == 225 {
		return 4
	}
	return 2
}

func (f Field) unsigned() bool { return f == SampleCount || f == SampleInterval }

// A Header is a standard trace header. The zero value has every field 0.
type Header struct {
	raw    [headerBytes]byte
	little bool
}

// Get returns a field as it is stored.
func (h *Header) Get(f Field) int {
	t := packed.Type{Size: f.size(), Little: h.little}
	if f.unsigned() {
		return int(t.Bits(h.raw[f-1:]))
	}
	return int(t.Int(h.raw[f-1:]))
}

// Set stores a field, or reports that the value does not fit.
func (h *Header) Set(f Field, v int) error {
	n := f.size()
	low := -1 << (8*n - 1)
	if f.unsigned() {
		low = 0
	}
	if v < low || v >= low+1<<(8*n) {
		return fmt.Errorf("%d does not fit bytes %d-%d of a SEG-Y trace header", v, f, int(f)+n-1)
	}
	for i := range n {
		at := n - 1 - i
		if h.little {
			at = i
		}
		h.raw[int(f)-1+at] = byte(v >> (8 * i))
	}
	return nil
}

// Live reports whether the trace holds seismic data: identification code 0, 1 or 11.
func (h *Header) Live() bool {
	code := h.Get(Identification)
	return code == 0 || code == 1 || code == 11
}

// Angular reports whether the coordinates are flagged as angles (seconds of arc, degrees,
// or DDDMMSS), and if so whether x and y could be a longitude and a latitude.
// Files in metres are often flagged wrongly.
func (h *Header) Angular(x, y float64) (flagged, possible bool) {
	code := h.Get(CoordinateUnits)
	if code < 2 || code > 4 {
		return false, false
	}
	degree := [...]float64{2: 3600, 3: 1, 4: 10000}[code]
	return true, math.Abs(x) <= 360*degree && math.Abs(y) <= 90*degree
}
