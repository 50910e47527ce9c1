package segy

import (
	"bytes"
	"cmp"
	"fmt"
	"math"

	"rtm.example/rtm/internal/sys/packed"
)

// A File is an open SEG-Y or SU file. Its methods but Remap and ReadAsStated are safe for concurrent use.
// Traces and samples count from 0, except in messages.
type File struct {
	Traces       int
	Samples      int     // per trace
	Interval     float64 // microseconds, or thousandths of the length unit in depth; 0 if no header gives it
	Format       int     // the standard's sample format code, as the file states it
	LittleEndian bool
	Feet         bool     // lengths are in feet, not metres
	Bare         bool     // it has no file headers: an SU file
	Text         []string // the lines of the textual header, in printable ASCII
	Warnings     []string // contradictions between headers, and how they were settled

	// Conflict is not nil where the binary header and the first trace header give different intervals,
	// and the file's size does not show which header is stale.
	Conflict *IntervalConflict

	file          *packed.File
	sample        packed.Type
	moved         *[headerBytes]Place
	start, prefix int64 // bytes before the first trace, and before each trace's samples

	countsHold, intervalsHold bool // the first trace header agrees with Samples, and with Interval
}

// An IntervalConflict is a second sample interval that a file's headers give.
type IntervalConflict struct {
	Other   float64 // the interval that was not taken
	Warning string  // the one of [File.Warnings] that tells of it
}

// Open reads the file headers at path, and checks them against the file's length.
func Open(path string) (*File, error) { return open(path, (*File).readLayout) }

// OpenBare opens traces of IEEE floats that no file header precedes. Package su finds their byte order.
func OpenBare(path string, littleEndian bool) (*File, error) {
	return open(path, func(f *File) error { return f.readBareLayout(littleEndian) })
}

func open(path string, readLayout func(*File) error) (*File, error) {
	file, err := packed.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{file: file}
	if err := readLayout(f); err != nil {
		defer file.Close()
		return nil, fmt.Errorf("%s: %w", path, cmp.Or(wrapping(file), err))
	}
	return f, nil
}

// Close closes the file.
func (f *File) Close() error { return f.file.Close() }

// UnitLength returns the file's unit of length in metres.
func (f *File) UnitLength() float64 {
	if f.Feet {
		return 0.3048
	}
	return 1
}

// IntervalOf returns a trace's own sample interval, or the file's if the
// trace gives none or the trace headers are known to be wrong.
func (f *File) IntervalOf(h *Header) float64 {
	if dt := h.Get(sampleInterval); f.intervalsHold && dt != 0 {
		return float64(dt)
	}
	return f.Interval
}

// WeightOf returns what a trace's integer samples stand for: 2⁻ᴺ, where N is its weighting factor. [File.Read] does not apply it.
// It is 1 for floats, whose writers leave stale factors behind, and for a factor that no recording can have.
func (f *File) WeightOf(h *Header) float32 {
	const most = 64
	if n := h.Get(weightingFactor); max(n, -n) <= most && (f.sample.Kind == packed.Signed || f.sample.Kind == packed.Unsigned) {
		return float32(math.Ldexp(1, -n))
	}
	return 1
}

// UnsignedBits returns the number of bits in a sample if the samples are unsigned integers, and else 0.
// [File.Read] returns such samples as they are stored, with their bias.
func (f *File) UnsignedBits() int {
	if f.sample.Kind != packed.Unsigned {
		return 0
	}
	return 8 * f.sample.Size
}

// Scan calls visit with the header of each of n traces from first, until it returns an error.
// The header is valid during the call only.
func (f *File) Scan(first, n int, visit func(trace int, h *Header) error) error {
	at, err := f.locate(first, n)
	if err != nil {
		return err
	}
	h := Header{little: f.LittleEndian, bare: f.Bare, moved: f.moved}
	return f.file.Records(at, f.stride(f.Samples), n, int(min(f.prefix, 2*headerBytes)), func(i int, b []byte) error {
		h.raw, h.extension = [headerBytes]byte(b), extensionIn(b[headerBytes:])
		if own := h.Get(SampleCount); f.countsHold && own != f.Samples && own != 0 && (h.Live() || f.bearsOut(at+int64(i)*f.stride(f.Samples), &h)) {
			return fmt.Errorf("%s: %w", f.file.Name(), uneven(first+i, own, f.Samples))
		}
		return visit(first+i, &h)
	})
}

// extensionIn returns b if it is trace header extension 1, which ends in its name in ASCII or EBCDIC.
func extensionIn(b []byte) *[headerBytes]byte {
	if bytes.HasSuffix(b, []byte("SEG00001")) || bytes.HasSuffix(b, []byte("\xe2\xc5\xc7\xf0\xf0\xf0\xf0\xf1")) {
		return (*[headerBytes]byte)(b)
	}
	return nil
}

// Read fills dst with samples [from, to) of consecutive traces from first, one trace after another.
// The length of dst sets the number of traces.
func (f *File) Read(dst []float32, first, from, to int) error {
	n := to - from
	if from < 0 || n <= 0 || to > f.Samples || len(dst)%n != 0 {
		return fmt.Errorf("%s: samples [%d, %d) of traces of %d cannot fill %d values", f.file.Name(), from, to, f.Samples, len(dst))
	}
	at, err := f.locate(first, len(dst)/n)
	if err != nil {
		return err
	}
	return f.file.Records(at+f.stride(from), f.stride(f.Samples), len(dst)/n, n*f.sample.Size, func(i int, b []byte) error {
		f.sample.Decode(dst[i*n:][:n], b)
		return nil
	})
}

// locate returns the offset of the first of n traces, if the file holds them all.
func (f *File) locate(first, n int) (int64, error) {
	if first < 0 || n < 0 || n > f.Traces-first {
		return 0, fmt.Errorf("%s has %d traces, and so not traces %d to %d", f.file.Name(), f.Traces, first+1, first+n)
	}
	return f.start + int64(first)*f.stride(f.Samples), nil
}
