package segy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"golang.org/x/text/encoding/charmap"
)

// readLayout finds where the traces of a SEG-Y file are, and how their samples are stored.
func (f *File) readLayout() error {
	if f.file.Size < fileHeaderSize+traceHeaderSize {
		return fmt.Errorf("the file has %d bytes, too few for SEG-Y headers and a trace; "+
			"copy or export it again", f.file.Size)
	}
	var h fileHeader
	if err := f.file.Fill(h[:], 0); err != nil {
		return err
	}
	if h.hasSwappedPairs() {
		return errors.New("bytes 3297-3300 say that each pair of its bytes is swapped; " +
			"copy it with dd conv=swab, or export it again")
	}
	if f.options.Format != 0 && h.field(formatByte, 2) == 0 {
		h.setFormat(f.options.Format, f.file.Size)
	}
	f.Text = decodeText(h[:textHeaderSize])
	f.Feet = h.field(unitsByte, 2) == unitsFeet
	f.Recording = h.recording()
	if err := f.setFormat(int(h.field(formatByte, 2)), h.littleEndian()); err != nil {
		return err
	}
	if err := f.setLayout(func() (Layout, error) { return f.findLayout(&h) }); err != nil {
		return err
	}
	if f.layout.AsRevision0 {
		if h.isRevision1OrLater() {
			f.warn("bytes 3505-3532 announce extended headers or trailers that the file does not have; ignoring them")
		}
		h.clearUnassigned()
	}
	f.hasRevision1Fields = h.isRevision1OrLater()
	if err := f.readSampling(h.sampling()); err != nil {
		return err
	}
	if err := f.warnOfLayoutStanza(); err != nil {
		return err
	}
	return f.detectSampleFormat()
}

// readBareLayout is readLayout for a file with no file headers. Its samples are IEEE floats, and
// the trace headers give their number and interval.
func (f *File) readBareLayout(littleEndian bool) error {
	if f.file.Size <= traceHeaderSize {
		return fmt.Errorf("the file has %d bytes, too few for a trace; copy or export it again", f.file.Size)
	}
	f.Bare = true
	if err := f.setFormat(formatIEEE, littleEndian); err != nil {
		return err
	}
	err := f.setLayout(func() (Layout, error) {
		return f.layoutOf(traceArea{size: f.file.Size, headerBytes: traceHeaderSize}, 0)
	})
	if err != nil {
		return err
	}
	if err := f.readSampling(sampling{}); err != nil {
		return err
	}
	return f.detectSampleFormat()
}

// setFormat takes the format code that the file states, unless the options replace it.
func (f *File) setFormat(stated int, littleEndian bool) error {
	f.Format = cmp.Or(f.options.Format, stated)
	f.LittleEndian = littleEndian
	f.sample = sampleType(f.Format)
	f.sample.Little = littleEndian
	if f.sample.Size == 0 {
		return &FormatError{fmt.Sprintf("bytes 3225-3226 hold the sample format %d, which is obsolete or not SEG-Y; "+
			"export the file as SEG-Y with IEEE or IBM floats", f.Format)}
	}
	return nil
}

// setLayout takes the layout in the options or, if they have none, the one that find returns.
func (f *File) setLayout(find func() (Layout, error)) (err error) {
	if f.options.Layout != nil {
		f.layout = *f.options.Layout
	} else if f.layout, err = find(); err != nil {
		return err
	}
	f.Traces = f.layout.Traces
	for _, run := range f.layout.Runs {
		f.Samples = max(f.Samples, run.Samples)
	}
	return nil
}

// findLayout finds the traces where the binary header says they are. Revision 0 left the fields that
// say so unassigned, and the revision number too, so any of them may be junk. They are taken to be
// junk if traces follow the binary header at once, and fill the file.
func (f *File) findLayout(h *fileHeader) (Layout, error) {
	plain := *h
	plain.clearUnassigned()
	stated, err := f.statedLayout(h)
	if err == nil && (stated.Runs[0].Offset == fileHeaderSize || f.hasTextAt(fileHeaderSize)) {
		return stated, nil
	}
	if plain == *h || f.hasTextAt(fileHeaderSize) && !f.hasZerosAt(fileHeaderSize) {
		return stated, err
	}
	layout, plainErr := f.statedLayout(&plain)
	if plainErr != nil || layout.Runs[0].Samples != plain.sampling().count {
		return stated, err
	}
	layout.AsRevision0 = true
	return layout, nil
}

// statedLayout finds the traces between the extended headers and the trailers that h announces.
func (f *File) statedLayout(h *fileHeader) (Layout, error) {
	start, err := f.findFirstTrace(h)
	if err != nil {
		return Layout{}, err
	}
	trailers := max(0, int64(int32(h.revision2Field(trailerCountByte, 4))))
	area := traceArea{
		start:       start,
		size:        f.file.Size - start - textHeaderSize*trailers,
		headerBytes: traceHeaderSize * (1 + f.extensionCount(h, start)),
	}
	if start < fileHeaderSize || area.size < area.headerBytes {
		return Layout{}, errors.New("no trace follows the extended headers that the binary header announces; " +
			"copy or export the file again")
	}
	return f.layoutOf(area, h.sampling().count)
}

// layoutOf finds the traces in an area, given the sample count in the binary header.
func (f *File) layoutOf(area traceArea, inBinary int) (layout Layout, err error) {
	area.file = f
	area.first, err = area.header(0)
	if err != nil {
		return Layout{}, err
	}
	return area.findLayout(inBinary)
}

// hasTextAt reports whether the 240 bytes at an offset could be text, in ASCII or EBCDIC. A trace
// header cannot, since its small numbers are control characters.
func (f *File) hasTextAt(offset int64) bool {
	const spacing = "\x00\x05\t\n\r\x15" // padding, tabs and line ends
	h, err := f.headerAt(offset, traceHeaderSize)
	isControl := func(c byte) bool { return c < ' ' && !bytes.Contains([]byte(spacing), []byte{c}) }
	return err == nil && !slices.ContainsFunc(h.raw[:], isControl)
}

// hasZerosAt reports whether most of the 240 bytes at an offset are zero, as in a blank trace header.
func (f *File) hasZerosAt(offset int64) bool {
	h, err := f.headerAt(offset, traceHeaderSize)
	return err == nil && bytes.Count(h.raw[:], []byte{0}) > traceHeaderSize-8
}

// findFirstTrace returns the offset of the first trace, past any extended textual headers.
func (f *File) findFirstTrace(h *fileHeader) (int64, error) {
	if offset := h.revision2Field(firstTraceByte, 8); offset != 0 {
		return offset, nil
	}
	if n := int16(h.field(textCountByte, 2)); n != -1 {
		return fileHeaderSize + textHeaderSize*int64(n), nil
	}
	// The count −1 means that the extended textual headers go on until an EndText stanza.
	end, err := f.findStanza("((seg:endtext))", f.file.Size)
	if err == nil && end == 0 {
		err = errors.New("the extended textual headers have no EndText stanza; correct their count in bytes 3505-3506")
	}
	return end, err
}

// findStanza returns the end of the first extended textual header before an offset that holds the
// name of a stanza, or 0 if none does. The name is in lower case and has no blanks, which do not matter.
func (f *File) findStanza(name string, before int64) (int64, error) {
	text := make([]byte, textHeaderSize)
	end := min(before, textHeaderSize*math.MaxInt16)
	for at := int64(fileHeaderSize); at+textHeaderSize <= end; at += textHeaderSize {
		if err := f.file.Fill(text, at); err != nil {
			return 0, err
		}
		fromEBCDIC, err := charmap.CodePage037.NewDecoder().Bytes(text)
		if err != nil {
			return 0, err
		}
		both := bytes.ReplaceAll(slices.Concat(text, fromEBCDIC), []byte(" "), nil)
		if bytes.Contains(bytes.ToLower(both), []byte(name)) {
			return at + textHeaderSize, nil
		}
	}
	return 0, nil
}

// warnOfLayoutStanza warns if the extended textual headers map the trace header fields to other bytes.
func (f *File) warnOfLayoutStanza() error {
	if f.options.Layout != nil {
		return nil
	}
	end, err := f.findStanza("((seg:layout", f.layout.Runs[0].Offset)
	if end != 0 {
		f.warn("its extended textual header has a Layout stanza, which is not read; " +
			"trace header fields are taken from their standard bytes unless they are remapped")
	}
	return err
}

// extensionCount returns the number of 240-byte extensions that follow each trace header.
//
// Revision 2.0 kept the count in bytes 3507-3510, and revision 2.1 gave bytes 3509-3510 to the survey
// type. Those two bytes are therefore taken as the count only in a file of revision 2.0 whose first
// trace does have an extension.
func (f *File) extensionCount(h *fileHeader, firstTrace int64) int64 {
	if n := h.revision2Field(extensionCountByte, 2); n != 0 {
		return n
	}
	n := h.revision2Field(extensionCountByte+2, 2)
	if n == 0 || h[minorRevisionByte-1] != 0 {
		return 0
	}
	first, err := f.headerAt(firstTrace, 2*traceHeaderSize)
	if err != nil || first.extension == nil {
		return 0
	}
	return n
}

// headerAt reads a trace header at an offset, with extension 1 if the headers' size leaves room for it.
func (f *File) headerAt(offset, headerBytes int64) (*Header, error) {
	b := make([]byte, min(headerBytes, 2*traceHeaderSize))
	err := f.file.Fill(b, offset)
	h := &Header{raw: [traceHeaderSize]byte(b), littleEndian: f.LittleEndian}
	h.extension = asExtension(b[traceHeaderSize:])
	return h, err
}

// headerOf reads the header of a trace.
func (f *File) headerOf(trace int) (*Header, error) {
	return f.headerAt(f.offsetOf(trace), f.layout.HeaderBytes)
}
