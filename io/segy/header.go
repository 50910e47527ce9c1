// Package segy reads and writes SEG-Y files whose traces all have one length.
//
// Byte positions count from 1, as in the standard (SEG-Y revision 2.1, tables 2
// and 3). Revisions 0 to 2.1 are read, in either byte order and in every sample
// format but the obsolete 4. Files are written as revision 1, in IEEE floats.
package segy

import (
	"encoding/binary"
	"fmt"
	"math"

	"rtm.example/rtm/internal/sys/packed"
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
	SequenceInLine     Field = 1
	FieldRecord        Field = 9
	Channel            Field = 13
	CDP                Field = 21
	Identification     Field = 29
	Offset             Field = 37
	ReceiverElevation  Field = 41
	SourceElevation    Field = 45 // of the surface at the source
	SourceDepth        Field = 49 // below that surface
	ReceiverWaterDepth Field = 65
	ElevationScalar    Field = 69
	CoordinateScalar   Field = 71
	SourceX            Field = 73
	SourceY            Field = 77
	ReceiverX          Field = 81
	ReceiverY          Field = 85
	CoordinateUnits    Field = 89
	Delay              Field = 109
	SampleCount        Field = 115
	sampleInterval     Field = 117
	weightingFactor    Field = 169
	CDPX               Field = 181
	CDPY               Field = 185
	Inline             Field = 189
	Crossline          Field = 193
	TimeScalar         Field = 215
)

// size is that of the standard. It leaves bytes 233-240 unassigned, and other programs read them as two words.
func (f Field) size() int {
	if f < 29 || 37 <= f && f < 69 || 73 <= f && f < 89 || 181 <= f && f < 201 || f == 205 || f == 225 || f == 233 || f == 237 {
		return 4
	}
	return 2
}

func (f Field) unsigned() bool { return f == SampleCount || f == sampleInterval }

// A Header is a standard trace header. The zero value has every field 0.
type Header struct {
	raw       [headerBytes]byte
	extension *[headerBytes]byte // trace header extension 1, if the trace has one
	little    bool
	bare      bool // from an SU file, whose bytes 181-240 are its own
	moved     *[headerBytes]Place
}

// place returns where this header keeps a field.
func (h *Header) place(f Field) Place {
	if h.moved != nil && h.moved[f].Size != 0 {
		return h.moved[f]
	}
	return Place{int(f), f.size()}
}

// Get returns a field as it is stored, from where [File.Remap] says it is.
func (h *Header) Get(f Field) int {
	v := h.At(h.place(f))
	if f.unsigned() {
		return int(uint16(v))
	}
	return v
}

// At returns the signed integer at a place that passes [Place.Check].
// If the place has no size, it has that of the standard's field there.
func (h *Header) At(p Place) int {
	b := h.raw[p.Byte-1:]
	switch size := p.or(Field(p.Byte)).Size; {
	case size == 4 && h.little:
		return int(int32(binary.LittleEndian.Uint32(b)))
	case size == 4:
		return int(int32(binary.BigEndian.Uint32(b)))
	default:
		return int(packed.Type{Size: size, Little: h.little}.Int(b))
	}
}

// Set stores a field, or reports that the value does not fit.
func (h *Header) Set(f Field, v int) error {
	p := h.place(f)
	n := p.Size
	low := -1 << (8*n - 1)
	if f.unsigned() {
		low = 0
	}
	if n < 8 && (v < low || v >= low+1<<(8*n)) {
		return fmt.Errorf("%d does not fit bytes %v of a trace header", v, p)
	}
	for i := range n {
		at := n - 1 - i
		if h.little {
			at = i
		}
		h.raw[p.Byte-1+at] = byte(v >> (8 * i))
	}
	h.extension = nil // or it could overrule the new value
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
