package segy

// A Field names a field of the standard trace header by the position of its first byte. A field
// that has no constant here may be named by its position, as in Field(17).
type Field int

// The trace header fields that number a trace and place it in space and time. Elevations and depths
// are scaled by ElevationScalar, map coordinates by CoordinateScalar, and times by TimeScalar.
const (
	SequenceInLine     Field = 1   // bytes 1-4: trace sequence number within the line
	FieldRecord        Field = 9   // bytes 9-12: original field record number
	Channel            Field = 13  // bytes 13-16: trace number within the field record
	CDP                Field = 21  // bytes 21-24: ensemble (CDP) number
	TraceInEnsemble    Field = 25  // bytes 25-28: trace number within the ensemble, from 1
	Identification     Field = 29  // bytes 29-30: trace identification code
	Offset             Field = 37  // bytes 37-40: distance from source to receiver, unscaled
	ReceiverElevation  Field = 41  // bytes 41-44: elevation of the receiver group
	SourceElevation    Field = 45  // bytes 45-48: elevation of the surface at the source
	SourceDepth        Field = 49  // bytes 49-52: depth of the source below that surface
	SourceWaterDepth   Field = 61  // bytes 61-64: water depth at the source
	ReceiverWaterDepth Field = 65  // bytes 65-68: water depth at the receiver group
	ElevationScalar    Field = 69  // bytes 69-70: scalar for bytes 41-68
	CoordinateScalar   Field = 71  // bytes 71-72: scalar for bytes 73-88 and 181-188
	SourceX            Field = 73  // bytes 73-76
	SourceY            Field = 77  // bytes 77-80
	ReceiverX          Field = 81  // bytes 81-84
	ReceiverY          Field = 85  // bytes 85-88
	CoordinateUnits    Field = 89  // bytes 89-90: 1 for lengths, and 2 to 4 for angles
	Delay              Field = 109 // bytes 109-110: recording delay, in milliseconds
	SampleCount        Field = 115 // bytes 115-116: number of samples in this trace
	CDPX               Field = 181 // bytes 181-184
	CDPY               Field = 185 // bytes 185-188
	Inline             Field = 189 // bytes 189-192: inline number
	Crossline          Field = 193 // bytes 193-196: crossline number
	TimeScalar         Field = 215 // bytes 215-216: scalar for bytes 95-114
)

// The trace header fields that shift, mute or scale a trace. [Header.Time] reads those that are times.
const (
	SourceStatic   Field = 99  // bytes 99-100: static correction at the source
	ReceiverStatic Field = 101 // bytes 101-102: static correction at the receiver group
	TotalStatic    Field = 103 // bytes 103-104: the static that has been applied
	LagA           Field = 105 // bytes 105-106: time from the first sample to the time break
	LagB           Field = 107 // bytes 107-108: time from the time break to the shot
	MuteStart      Field = 111 // bytes 111-112
	MuteEnd        Field = 113 // bytes 113-114
	InstrumentGain Field = 121 // bytes 121-122: instrument gain constant, in decibels
	Weighting      Field = 169 // bytes 169-170: trace weighting factor; see [File.WeightOf]
	ValueUnit      Field = 203 // bytes 203-204: see [File.ValueUnitOf]
	Transduction   Field = 205 // bytes 205-208: mantissa of the transduction constant; see [File.TransductionOf]
)

// The first bytes of the fields of trace header extension 1, other than the lengths that it repeats.
const (
	extensionFieldRecordByte   = 17  // 17-24
	extensionReceiverDepthByte = 41  // 41-48: an 8-byte float
	extensionSampleCountByte   = 137 // 137-140
	extensionIntervalByte      = 145 // 145-152: an 8-byte float
)

// The fields that callers read through methods.
const (
	sampleInterval       Field = 117 // bytes 117-118: sample interval of this trace, in microseconds
	transductionExponent Field = 209 // bytes 209-210
	transductionUnit     Field = 211 // bytes 211-212
)

// size returns the number of bytes that the standard gives the field.
func (f Field) size() int {
	switch {
	case f < 29, 37 <= f && f < 69, 73 <= f && f < 89, 181 <= f && f < 201, f == 205, f == 225:
		return 4
	case f == 233, f == 237: // Bytes 233-240 hold no number, but other programs read two there.
		return 4
	}
	return 2
}

// sizeInSU is size for a Seismic Unix header. SU has fields of its own from byte 181: seven of four
// bytes, and then fields of two bytes.
func (f Field) sizeInSU() int {
	switch {
	case f < 181:
		return f.size()
	case f < 209:
		return 4
	}
	return 2
}

// unsigned reports whether the field holds an unsigned integer. All others are signed.
func (f Field) unsigned() bool { return f == SampleCount || f == sampleInterval }

// extensionByte returns the first byte of the field's 8-byte float in trace header extension 1, or
// 0 if the field is not one of the lengths that the extension repeats.
func (f Field) extensionByte() int {
	switch {
	case f == ReceiverElevation:
		return 33
	case SourceElevation <= f && f <= ReceiverWaterDepth:
		return 49 + 2*int(f-SourceElevation)
	case SourceX <= f && f <= ReceiverY:
		return 97 + 2*int(f-SourceX)
	case f == CDPX || f == CDPY:
		return 161 + 2*int(f-CDPX)
	}
	return 0
}
