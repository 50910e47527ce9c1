package segy

import "rtm.example/rtm/internal/sys/packed"

// The first bytes of the fields of the binary file header, counted from the start of the file.
const (
	intervalByte      = 3217 // 3217-3218: sample interval
	sampleCountByte   = 3221 // 3221-3222: samples per trace
	formatByte        = 3225 // 3225-3226: sample format code
	unitsByte         = 3255 // 3255-3256: measurement system
	unassignedByte    = 3261 // Revision 0 assigns nothing from here on.
	majorRevisionByte = 3501
	minorRevisionByte = 3502
	fixedLengthByte   = 3503 // 3503-3504: 1 if all traces have one length and interval
	textCountByte     = 3505 // 3505-3506: number of extended textual headers, or −1 for "variable"

	// These came with revision 2.
	extendedSampleCountByte = 3269 // 3269-3272: overrides 3221-3222
	extendedIntervalByte    = 3273 // 3273-3280: an 8-byte float that overrides 3217-3218
	byteOrderByte           = 3297 // 3297-3300: the number 0x01020304
	extensionCountByte      = 3507 // 3507-3508: number of extensions after each trace header
	firstTraceByte          = 3521 // 3521-3528: offset of the first trace in the file
	trailerCountByte        = 3529 // 3529-3532: number of data trailers
)

// The codes of the measurement system in bytes 3255-3256.
const unitsMetres, unitsFeet = 1, 2

// The codes in bytes 3225-3226 of the two kinds of 4-byte float.
const formatIBM, formatIEEE = 1, 5

// sampleType returns the kind and size of the samples for a format code in bytes 3225-3226.
// The size is 0 if the code is unknown, or is the obsolete 4 (fixed point with gain).
func sampleType(format int) packed.Type {
	return map[int]packed.Type{
		1:  {Kind: packed.IBM, Size: 4},
		2:  {Kind: packed.Signed, Size: 4},
		3:  {Kind: packed.Signed, Size: 2},
		5:  {Kind: packed.Float, Size: 4},
		6:  {Kind: packed.Float, Size: 8},
		7:  {Kind: packed.Signed, Size: 3},
		8:  {Kind: packed.Signed, Size: 1},
		9:  {Kind: packed.Signed, Size: 8},
		10: {Kind: packed.Unsigned, Size: 4},
		11: {Kind: packed.Unsigned, Size: 2},
		12: {Kind: packed.Unsigned, Size: 8},
		15: {Kind: packed.Unsigned, Size: 3},
		16: {Kind: packed.Unsigned, Size: 1},
	}[format]
}

// A fileHeader is the textual and the binary file header together.
type fileHeader [fileHeaderSize]byte

// littleEndian reports the file's byte order. Every format code is below 256, so the first byte of
// that field is zero exactly when the file is big-endian.
func (h *fileHeader) littleEndian() bool { return h[formatByte-1] != 0 }

// field returns the unsigned integer of size bytes that starts at a byte.
func (h *fileHeader) field(first, size int) int64 {
	return int64(packed.Type{Size: size, Little: h.littleEndian()}.Bits(h[first-1:]))
}

// setFormat fills in a missing format code, which also gives the byte order. It is little-endian only if
// the sample count then fits a file of that size, and otherwise does not.
func (h *fileHeader) setFormat(code int, fileSize int64) {
	fits := func(stored [2]byte) bool {
		copy(h[formatByte-1:], stored[:])
		traceSize := traceHeaderSize + h.field(sampleCountByte, 2)*int64(sampleType(code).Size)
		return (fileSize-fileHeaderSize)%traceSize == 0
	}
	big, little := [2]byte{0, byte(code)}, [2]byte{byte(code), 0}
	chosen := big
	if !fits(big) && fits(little) {
		chosen = little
	}
	copy(h[formatByte-1:], chosen[:])
}

// hasSwappedPairs reports whether the file is big-endian but for the bytes of each pair being swapped.
func (h *fileHeader) hasSwappedPairs() bool {
	return string(h[byteOrderByte-1:][:4]) == "\x02\x01\x04\x03"
}

// isRevision1OrLater reports whether the file has the fields that came with revision 1. That one kept
// its number in a single field, whose bytes a little-endian file may reverse.
func (h *fileHeader) isRevision1OrLater() bool {
	major, minor := h[majorRevisionByte-1], h[minorRevisionByte-1]
	return major == 1 || major == 2 || major == 0 && minor == 1
}

// clearUnassigned makes h a header of revision 0.
func (h *fileHeader) clearUnassigned() { clear(h[unassignedByte-1:]) }

// revision2Field is like field, but returns 0 in an older file, where the bytes may hold anything.
func (h *fileHeader) revision2Field(first, size int) int64 {
	if h[majorRevisionByte-1] != 2 {
		return 0
	}
	return h.field(first, size)
}
