package segy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"golang.org/x/text/encoding/charmap"
)

// These fields of the binary file header say what the traces of a written file are.
const (
	ensembleTracesByte  = 3213 // 3213-3214: data traces per ensemble
	ensembleFoldByte    = 3227 // 3227-3228: expected data traces per ensemble
	ensembleSortingByte = 3229 // 3229-3230: trace sorting code
	impulsePolarityByte = 3257 // 3257-3258: impulse signal polarity
)

// A Sorting is a trace sorting code, which says what the traces of one ensemble have in common.
// The zero value is the code for "unknown".
type Sorting int

// These are some of the standard's codes for bytes 3229-3230.
const (
	CDPEnsemble         Sorting = 2
	HorizontallyStacked Sorting = 4
	CommonSource        Sorting = 5
	CommonReceiver      Sorting = 6
)

// An Encoder writes the parts of a file whose lengths are in metres. It keeps no state, so traces
// may be written to a stream in order, or each at its [Encoder.Offset] in any order.
type Encoder struct {
	// Samples is the number of samples in each trace.
	Samples int
	// Interval is the sample interval in microseconds or, in a depth section, in millimetres.
	Interval int
	// LittleEndian chooses the byte order. Standard SEG-Y of revision 1 is big-endian.
	LittleEndian bool
	// Bare leaves the file headers out, as in SU.
	Bare bool

	// Sorting is the kind of ensemble, and Fold is the number of traces in a full one. A fold over
	// 32,767 does not fit its fields, and is left unstated, as 0 is.
	Sorting Sorting
	Fold    int
	// PositivePolarity states that an increase in pressure, or in an image an increase in impedance,
	// is a positive number. Otherwise the polarity is left unstated.
	PositivePolarity bool
}

// Check returns an error unless the sample count and interval fit their two-byte fields.
func (e Encoder) Check() error {
	if e.Samples < 1 || e.Samples > math.MaxUint16 {
		return fmt.Errorf("SEG-Y and SU hold 1 to 65535 samples per trace, not %d", e.Samples)
	}
	if e.Interval < 1 || e.Interval > math.MaxUint16 {
		return fmt.Errorf("SEG-Y and SU hold a sample interval of 1 to 65535 microseconds or millimetres, "+
			"not %d", e.Interval)
	}
	return nil
}

// Offset returns where a trace starts in the file. That is also the size of a file with that many
// traces.
func (e Encoder) Offset(trace int) int64 {
	offset := int64(trace) * (traceHeaderSize + 4*int64(e.Samples))
	if e.Bare {
		return offset
	}
	return fileHeaderSize + offset
}

func (e Encoder) byteOrder() binary.ByteOrder {
	if e.LittleEndian {
		return binary.LittleEndian
	}
	return binary.BigEndian
}

// WriteHeaders writes the textual and the binary file header, unless the file is bare. The text is
// wrapped at 76 characters, cut after 38 lines, and stored in EBCDIC. It keeps only the characters
// on which the EBCDIC code pages agree: brackets and braces become parentheses, and most others
// become question marks.
func (e Encoder) WriteHeaders(w io.Writer, text []string) error {
	if err := e.Check(); err != nil {
		return err
	}
	if e.Bare {
		return nil
	}
	var h fileHeader
	for i, r := range formatText(text) {
		h[i], _ = charmap.CodePage037.EncodeRune(r) // The code page has all of ASCII.
	}
	h[majorRevisionByte-1] = 1
	put := func(first, value int) { e.byteOrder().PutUint16(h[first-1:], uint16(value)) }
	put(intervalByte, e.Interval)
	put(sampleCountByte, e.Samples)
	put(formatByte, formatIEEE)
	put(unitsByte, unitsMetres)
	put(fixedLengthByte, 1)
	put(ensembleSortingByte, int(e.Sorting))
	if e.Fold <= math.MaxInt16 {
		put(ensembleTracesByte, e.Fold)
		put(ensembleFoldByte, e.Fold)
	}
	if e.PositivePolarity {
		const increaseIsPositive = 2
		put(impulsePolarityByte, increaseIsPositive)
	}
	if e.LittleEndian { // A reader takes a file without the mark for big-endian.
		const byteOrderMark = 0x01020304
		e.byteOrder().PutUint32(h[byteOrderByte-1:], byteOrderMark)
	}
	_, err := w.Write(h[:])
	return err
}

// WriteTrace writes one trace. It puts the encoder's sample count and interval in bytes 115-118 of
// the header.
func (e Encoder) WriteTrace(w io.Writer, h Header, samples []float32) error {
	if len(samples) != e.Samples {
		return fmt.Errorf("a trace has %d samples, but the file's have %d", len(samples), e.Samples)
	}
	if err := errors.Join(h.Set(SampleCount, e.Samples), h.Set(sampleInterval, e.Interval)); err != nil {
		return err
	}
	if e.Bare && !h.fromSU && h.Start() != float64(h.Get(Delay)) { // SU has no time scalar.
		return fmt.Errorf("SU holds a recording delay of whole milliseconds up to 32767, not %g; "+
			"write SEG-Y", h.Start())
	}
	if h.littleEndian != e.LittleEndian {
		e.swapBytes(&h.raw)
	}
	if _, err := w.Write(h.raw[:]); err != nil {
		return err
	}
	return binary.Write(w, e.byteOrder(), samples)
}

// swapBytes reverses the bytes of each field of a trace header.
func (e Encoder) swapBytes(header *[traceHeaderSize]byte) {
	for f := Field(1); f < traceHeaderSize; {
		size := f.size()
		if e.Bare {
			size = f.sizeInSU()
		}
		slices.Reverse(header[f-1:][:size])
		f += Field(size)
	}
}
