package segy

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"

	"golang.org/x/text/encoding/charmap"

	"rtm.example/rtm/internal/sys/packed"
)

// Positions in the binary file header.
const (
	atInterval     = 3217
	atSamples      = 3221
	atFormat       = 3225
	atUnits        = 3255
	atLongSamples  = 3269 // revision 2
	atLongInterval = 3273 // revision 2
	atRevision     = 3501
	atFixedLength  = 3503
	atTextHeaders  = 3505
	atExtraHeaders = 3507 // revision 2
	atFirstTrace   = 3521 // revision 2
	atTrailers     = 3529 // revision 2
)

// fileHeader is the textual and the binary header.
type fileHeader struct {
	raw    [fileBytes]byte
	little bool
}

func (h *fileHeader) unsigned(at, size int) int64 {
	return int64(packed.Type{Size: size, Little: h.little}.Bits(h.raw[at-1:]))
}

// revised returns a field of revision 2, or 0 in older files, where its bytes may hold anything.
func (h *fileHeader) revised(at, size int) int64 {
	if h.raw[atRevision-1] != 2 {
		return 0
	}
	return h.unsigned(at, size)
}

func sampleType(format int) (packed.Kind, int) {
	switch format {
	case 1:
		return packed.IBM, 4
	case 5, 6:
		return packed.Float, map[int]int{5: 4, 6: 8}[format]
	case 2, 3, 7, 8, 9:
		return packed.Signed, map[int]int{2: 4, 3: 2, 7: 3, 8: 1, 9: 8}[format]
	}
	return packed.Unsigned, map[int]int{10: 4, 11: 2, 12: 8, 15: 3, 16: 1}[format]
}

// readLayout finds where the traces are and how they are stored.
func (f *File) readLayout() error {
	if f.file.Size < fileBytes+headerBytes {
		return fmt.Errorf("the file has %d bytes, too few for SEG-Y headers and a trace; copy or export it again", f.file.Size)
	}
	var h fileHeader
	if err := f.file.Fill(h.raw[:], 0); err != nil {
		return err
	}
	h.little = h.raw[atFormat-1] != 0 // every format code is below 256
	f.LittleEndian, f.Format, f.Feet = h.little, int(h.unsigned(atFormat, 2)), h.unsigned(atUnits, 2) == 2
	f.Text = lines(h.raw[:textBytes])
	kind, size := sampleType(f.Format)
	if size == 0 {
		return fmt.Errorf("bytes 3225-3226 hold the sample format %d, which is obsolete or not SEG-Y; export the file as SEG-Y with IEEE or IBM floats", f.Format)
	}
	f.sample = packed.Type{Kind: kind, Size: size, Little: h.little}
	var err error
	if f.start, err = f.firstTrace(&h); err != nil {
		return err
	}
	f.prefix = headerBytes * (1 + f.extraHeaders(&h))
	length := f.file.Size - f.start - textBytes*max(0, int64(int32(h.revised(atTrailers, 4))))
	if f.start < fileBytes || length < f.prefix {
		return errors.New("no trace follows the extended headers that the binary header announces; copy or export the file again")
	}
	if err := f.readSampling(&h, length); err != nil {
		return err
	}
	return f.settleFloatKind()
}

// extraHeaders returns how many follow each standard trace header. Revision 2.0 counted them in four bytes,
// of which 2.1 gave the last two to the survey's type, so those count only if the first trace has an extension.
func (f *File) extraHeaders(h *fileHeader) int64 {
	n := h.revised(atExtraHeaders, 2)
	if low := h.revised(atExtraHeaders+2, 2); n == 0 && low != 0 && h.raw[atRevision] == 0 {
		if next, err := f.headerAt(f.start + headerBytes); err == nil && extensionIn(next.raw[:]) != nil {
			return low
		}
	}
	return n
}

// readBareLayout takes the sampling from the first trace header.
func (f *File) readBareLayout(little bool) error {
	const ieee = 5
	f.Bare, f.LittleEndian, f.Format = true, little, ieee
	f.sample, f.prefix = packed.Type{Kind: packed.Float, Size: 4, Little: little}, headerBytes
	if f.file.Size <= headerBytes {
		return fmt.Errorf("the file has %d bytes, too few for a trace; copy or export it again", f.file.Size)
	}
	return f.readSampling(&fileHeader{}, f.file.Size)
}

// firstTrace returns the offset of the first trace, past any extended textual headers.
func (f *File) firstTrace(h *fileHeader) (int64, error) {
	if at := h.revised(atFirstTrace, 8); at != 0 {
		return at, nil
	}
	if n := int16(h.unsigned(atTextHeaders, 2)); n != -1 {
		return fileBytes + textBytes*int64(n), nil
	}
	text := make([]byte, textBytes)
	for at := int64(fileBytes); at+textBytes <= min(f.file.Size, textBytes*math.MaxInt16); at += textBytes {
		if err := f.file.Fill(text, at); err != nil {
			return 0, err
		}
		fromEBCDIC, err := charmap.CodePage037.NewDecoder().Bytes(text)
		if err != nil {
			return 0, err
		}
		if endsText(text) || endsText(fromEBCDIC) {
			return at + textBytes, nil
		}
	}
	return 0, errors.New("the extended textual headers have no EndText stanza; correct their count in bytes 3505-3506")
}

func endsText(text []byte) bool {
	return bytes.Contains(bytes.ToLower(bytes.ReplaceAll(text, []byte(" "), nil)), []byte("((seg:endtext))"))
}

// readSampling settles the sample count and interval, which the binary header and the
// first trace header both give, against the number of bytes that the traces fill.
func (f *File) readSampling(h *fileHeader, length int64) error {
	first, err := f.headerAt(f.start)
	if err != nil {
		return err
	}
	counts := []int{int(h.unsigned(atSamples, 2)), first.Get(SampleCount)}
	intervals := []float64{float64(h.unsigned(atInterval, 2)), float64(first.Get(sampleInterval))}
	if n := h.revised(atLongSamples, 4); n > 0 {
		counts[0] = int(n)
	}
	if dt := math.Float64frombits(uint64(h.revised(atLongInterval, 8))); dt > 0 && !math.IsInf(dt, 0) {
		intervals[0] = dt
	}
	trusted, err := f.fittingCount(counts, length)
	if err != nil {
		return err
	}
	f.Samples, f.Interval = counts[trusted], intervals[trusted]
	if f.Interval == 0 {
		f.Interval = intervals[1-trusted]
	}
	f.Traces = int(length / f.stride(f.Samples))
	f.countsHold, f.intervalsHold = counts[1] == f.Samples, intervals[1] == f.Interval
	if counts[0] != counts[1] && slices.Min(counts) > 0 {
		f.Warnings = append(f.Warnings, fmt.Sprintf("%s: the binary header gives %d samples per trace and the first trace header %d; using %d, which fits the file's size",
			f.file.Name(), counts[0], counts[1], f.Samples))
	}
	if math.Abs(intervals[0]-intervals[1]) >= 1 && slices.Min(intervals) > 0 {
		warning := fmt.Sprintf("%s: the binary header gives a sample interval of %g and the first trace header %g; using %g",
			f.file.Name(), intervals[0], intervals[1], f.Interval)
		f.Warnings = append(f.Warnings, warning)
		if counts[0] == counts[1] || slices.Min(counts) == 0 {
			f.Conflict = &IntervalConflict{Other: intervals[1-trusted], Warning: warning}
		}
	}
	return nil
}

// fittingCount returns which of the binary header's count (0) and the trace header's (1) is true.
// A wrong count can divide the length by chance, so the trace header's must recur in the last trace.
func (f *File) fittingCount(counts []int, length int64) (int, error) {
	fits := func(n int) bool { return n > 0 && length%f.stride(n) == 0 }
	if stride := f.stride(counts[1]); counts[0] != counts[1] && fits(counts[1]) && (length > stride || !fits(counts[0])) {
		last, err := f.headerAt(f.start + length - stride)
		if err != nil || last.Get(SampleCount) == counts[1] {
			return 1, err
		}
	}
	n := counts[0]
	if fits(n) {
		return 0, nil
	}
	if err := f.checkEven(counts[1], length); err != nil {
		return 0, err
	}
	if n == 0 {
		n = counts[1]
	}
	if n == 0 {
		return 0, errors.New("no header gives a sample count; set bytes 115-116 of every trace header")
	}
	return 0, fmt.Errorf("the file holds %d whole traces of %d samples and %d bytes left over; it is truncated, padded or joined from several files, or bytes 3505-3508 miscount its extended headers, so copy or export it again",
		length/f.stride(n), n, length%f.stride(n))
}

// stride returns the bytes in a trace of n samples, with its headers.
func (f *File) stride(n int) int64 { return f.prefix + int64(n)*int64(f.sample.Size) }

func (f *File) headerAt(at int64) (*Header, error) {
	h := &Header{little: f.sample.Little}
	return h, f.file.Fill(h.raw[:], at)
}
