package segy

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"

	"rtm.example/rtm/internal/sys/packed"
)

// A Header is a standard trace header. The zero value has every field 0.
type Header struct {
	raw          [traceHeaderSize]byte
	littleEndian bool

	// extension is trace header extension 1, or nil if the trace has none.
	extension *[traceHeaderSize]byte
	// fromSU is set if the header comes from an SU file, which has its own use for bytes 181-240.
	fromSU bool
	// remapped is nil unless [File.Remap] has moved some fields.
	remapped *remapTable
}

// asExtension returns b if it is trace header extension 1, and nil otherwise. The extension has its
// name in bytes 233-240, in ASCII or in EBCDIC.
func asExtension(b []byte) *[traceHeaderSize]byte {
	const asciiName, ebcdicName = "SEG00001", "\xe2\xc5\xc7\xf0\xf0\xf0\xf0\xf1"
	if bytes.HasSuffix(b, []byte(asciiName)) || bytes.HasSuffix(b, []byte(ebcdicName)) {
		return (*[traceHeaderSize]byte)(b)
	}
	return nil
}

// extensionBits returns a field of extension 1, which the trace must have, as an unsigned integer.
func (h *Header) extensionBits(first, size int) uint64 {
	return packed.Type{Size: size, Little: h.littleEndian}.Bits(h.extension[first-1:])
}

// extensionFloat returns an 8-byte float of extension 1, or 0 if the trace has no extension.
func (h *Header) extensionFloat(first int) float64 {
	if h.extension == nil {
		return 0
	}
	return math.Float64frombits(h.extensionBits(first, 8))
}

func (h *Header) isRemapped(f Field) bool { return h.remapped != nil && h.remapped[f].Size != 0 }

// place returns where this header keeps a field.
func (h *Header) place(f Field) Place {
	if h.isRemapped(f) {
		return h.remapped[f]
	}
	return Place{int(f), f.size()}
}

// Get returns a field as it is stored, with no scalar applied. It follows [File.Remap]. The wider
// field record number of extension 1 replaces the standard one, unless it is 0.
func (h *Header) Get(f Field) int {
	// Indexing a survey spends much of its time here, mostly on fields that are zero.
	if h.remapped == nil && h.extension == nil && int(f)+3 <= traceHeaderSize && [4]byte(h.raw[f-1:]) == [4]byte{} {
		return 0
	}
	if f == FieldRecord && h.extension != nil && !h.isRemapped(f) {
		if record := h.extensionBits(extensionFieldRecordByte, 8); record != 0 {
			return int(record)
		}
	}
	v := h.At(h.place(f))
	if f.unsigned() {
		return int(uint16(v))
	}
	return v
}

// At returns the signed integer at a place, which must pass [Place.Check].
// A place with no size takes the size of the standard's field that starts there.
func (h *Header) At(p Place) int {
	if p.Byte == NoByte {
		return 0
	}
	b := h.raw[p.Byte-1:]
	size := p.withDefaultSize(Field(p.Byte)).Size
	switch {
	case size == 4 && h.littleEndian:
		return int(int32(binary.LittleEndian.Uint32(b)))
	case size == 4:
		return int(int32(binary.BigEndian.Uint32(b)))
	case size == 2 && h.littleEndian:
		return int(int16(binary.LittleEndian.Uint16(b)))
	case size == 2:
		return int(int16(binary.BigEndian.Uint16(b)))
	}
	return int(packed.Type{Size: size, Little: h.littleEndian}.Int(b))
}

// Set stores a field. It returns an error if the value does not fit the field's bytes.
func (h *Header) Set(f Field, v int) error {
	p := h.place(f)
	if p.Byte == NoByte {
		return fmt.Errorf("the field at byte %d has been remapped to no place", f)
	}
	bits := 8 * p.Size
	low := -1 << (bits - 1)
	if f.unsigned() {
		low = 0
	}
	if bits < 64 && (v < low || v >= low+1<<bits) {
		return fmt.Errorf("%d does not fit bytes %v of a trace header", v, p)
	}
	for i := range p.Size {
		at := p.Size - 1 - i
		if h.littleEndian {
			at = i
		}
		h.raw[p.Byte-1+at] = byte(v >> (8 * i))
	}
	h.extension = nil // Its old value would take precedence over the new one.
	return nil
}

// SetAll stores several fields. It returns an error if a value does not fit.
func (h *Header) SetAll(values map[Field]int) error {
	for f, v := range values {
		if err := h.Set(f, v); err != nil {
			return err
		}
	}
	return nil
}

// Kind returns the trace identification code (bytes 29-30), without the 16384 that is added to that
// of an interpolated trace.
func (h *Header) Kind() int {
	const interpolated = 16384
	code := h.Get(Identification)
	if code >= interpolated {
		return code - interpolated
	}
	return code
}

// Live reports whether the trace holds seismic data. Its [Header.Kind] is then 0 (unknown),
// 1 (time-domain seismic data) or 11 (seismic pressure sensor).
func (h *Header) Live() bool {
	code := h.Kind()
	return code == 0 || code == 1 || code == 11
}

// Angular reports whether bytes 89-90 flag the coordinates as angles, and if so whether x and y are
// within the range of a longitude and a latitude. The second result matters because files in metres
// are often flagged wrongly.
func (h *Header) Angular(x, y float64) (flagged, possible bool) {
	var degree float64 // the coordinate that stands for one degree
	switch h.Get(CoordinateUnits) {
	case 2: // seconds of arc
		degree = 3600
	case 3: // decimal degrees
		degree = 1
	case 4: // degrees, minutes and seconds, written as DDDMMSS
		degree = 10000
	default:
		return false, false
	}
	return true, math.Abs(x) <= 360*degree && math.Abs(y) <= 90*degree
}
