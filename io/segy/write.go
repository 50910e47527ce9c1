package segy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

// An Encoder writes the parts of a file whose lengths are in metres. It keeps no state,
// so traces may go to a stream in order, or each to its [Encoder.Offset] in any order.
type Encoder struct {
	Samples  int // per trace
	Interval int // microseconds, or millimetres in depth

	LittleEndian bool
	Bare         bool // no file headers: an SU file
}

// Check reports whether the sample count and interval fit the format.
func (e Encoder) Check() error {
	if e.Samples < 1 || e.Samples > math.MaxUint16 {
		return fmt.Errorf("SEG-Y and SU hold 1 to 65535 samples per trace, not %d", e.Samples)
	}
	if e.Interval < 1 || e.Interval > math.MaxUint16 {
		return fmt.Errorf("SEG-Y and SU hold a sample interval of 1 to 65535 microseconds or millimetres, not %d", e.Interval)
	}
	return nil
}

// Offset returns where a trace starts, which is also the size of a file with that many traces.
func (e Encoder) Offset(trace int) int64 {
	at := int64(trace) * (headerBytes + 4*int64(e.Samples))
	if e.Bare {
		return at
	}
	return fileBytes + at
}

func (e Encoder) order() binary.ByteOrder {
	if e.LittleEndian {
		return binary.LittleEndian
	}
	return binary.BigEndian
}

// WriteHeaders writes the textual and binary file headers, unless the file is bare. Lines of text are wrapped at 76
// characters and cut after 38 lines; characters outside printable ASCII become question marks.
func (e Encoder) WriteHeaders(w io.Writer, text []string) error {
	if err := e.Check(); err != nil || e.Bare {
		return err
	}
	var b [fileBytes]byte
	for i, r := range cards(text) {
		b[i], _ = charmap.CodePage037.EncodeRune(r) // the code page has all of ASCII
	}
	const ieee, metres = 5, 1
	b[atRevision-1] = 1
	for at, v := range map[int]int{atInterval: e.Interval, atSamples: e.Samples, atFormat: ieee, atUnits: metres, atFixedLength: 1} {
		e.order().PutUint16(b[at-1:], uint16(v))
	}
	_, err := w.Write(b[:])
	return err
}

// cards lays text out as 40 numbered lines of 80 ASCII characters.
func cards(text []string) string {
	const width, free = 76, 38
	var lines []string
	for _, line := range text {
		line = strings.Map(func(r rune) rune {
			if r < ' ' || r > '~' {
				return '?'
			}
			return r
		}, line)
		for ; len(line) > width; line = line[width:] {
			lines = append(lines, line[:width])
		}
		lines = append(lines, line)
	}
	lines = slices.Concat(lines, make([]string, free))[:free]
	var all strings.Builder
	for i, line := range append(lines, "SEG Y REV1", "END TEXTUAL HEADER") {
		fmt.Fprintf(&all, "C%2d %-*s", i+1, width, line)
	}
	return all.String()
}

// WriteTrace writes one trace, with the encoder's sample count and interval in its header.
func (e Encoder) WriteTrace(w io.Writer, h Header, samples []float32) error {
	if len(samples) != e.Samples {
		return fmt.Errorf("a trace has %d samples, but the file's have %d", len(samples), e.Samples)
	}
	if err := errors.Join(h.Set(SampleCount, e.Samples), h.Set(sampleInterval, e.Interval)); err != nil {
		return err
	}
	if e.Bare && !h.bare && h.Start() != float64(h.Get(Delay)) {
		return fmt.Errorf("SU holds a recording delay of whole milliseconds up to 32767, not %g; write SEG-Y", h.Start())
	}
	for f, size := Field(1), 0; h.little != e.LittleEndian && f < headerBytes; f += Field(size) {
		if size = f.size(); e.Bare && f > 200 {
			size = suSize(f)
		}
		slices.Reverse(h.raw[f-1:][:size])
	}
	if _, err := w.Write(h.raw[:]); err != nil {
		return err
	}
	return binary.Write(w, e.order(), samples)
}

// suSize returns the size of one of SU's own fields: seven of four bytes from byte 181, then two bytes each.
func suSize(f Field) int {
	if f < 209 {
		return 4
	}
	return 2
}

// SetAll stores several fields, or reports a value that does not fit.
func (h *Header) SetAll(values map[Field]int) error {
	for f, v := range values {
		if err := h.Set(f, v); err != nil {
			return err
		}
	}
	return nil
}
