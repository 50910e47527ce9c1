package segy

import (
	"errors"
	"fmt"
	"math"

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
	f.Text = decodeText(h[:textHeaderSize])
	f.Feet = h.field(unitsByte, 2) == unitsFeet
	f.setFormat(int(h.field(formatByte, 2)), h.littleEndian())
	if f.sample.Size == 0 {
		return fmt.Errorf("bytes 3225-3226 hold the sample format %d, which is obsolete or not SEG-Y; "+
			"export the file as SEG-Y with IEEE or IBM floats", f.Format)
	}

	start, err := f.findFirstTrace(&h)
	if err != nil {
		return err
	}
	f.firstTrace = start
	f.headersSize = traceHeaderSize * (1 + f.extensionCount(&h))
	trailers := max(0, int64(int32(h.revision2Field(trailerCountByte, 4))))
	dataSize := f.file.Size - start - textHeaderSize*trailers
	if start < fileHeaderSize || dataSize < f.headersSize {
		return errors.New("no trace follows the extended headers that the binary header announces; " +
			"copy or export the file again")
	}

	if err := f.readSampling(&h, dataSize); err != nil {
		return err
	}
	return f.detectFloatFormat()
}

// readBareLayout is readLayout for a file with no file headers. Its samples are IEEE floats, and
// the first trace header gives their number and interval.
func (f *File) readBareLayout(littleEndian bool) error {
	if f.file.Size <= traceHeaderSize {
		return fmt.Errorf("the file has %d bytes, too few for a trace; copy or export it again", f.file.Size)
	}
	f.Bare = true
	f.headersSize = traceHeaderSize
	f.setFormat(formatIEEE, littleEndian)
	return f.readSampling(&fileHeader{}, f.file.Size)
}

func (f *File) setFormat(code int, littleEndian bool) {
	f.Format = code
	f.LittleEndian = littleEndian
	f.sample = sampleType(code)
	f.sample.Little = littleEndian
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
	text := make([]byte, textHeaderSize)
	end := min(f.file.Size, textHeaderSize*math.MaxInt16)
	for at := int64(fileHeaderSize); at+textHeaderSize <= end; at += textHeaderSize {
		if err := f.file.Fill(text, at); err != nil {
			return 0, err
		}
		fromEBCDIC, err := charmap.CodePage037.NewDecoder().Bytes(text)
		if err != nil {
			return 0, err
		}
		if hasEndText(text) || hasEndText(fromEBCDIC) {
			return at + textHeaderSize, nil
		}
	}
	return 0, errors.New("the extended textual headers have no EndText stanza; " +
		"correct their count in bytes 3505-3506")
}

// extensionCount returns the number of 240-byte extensions that follow each trace header.
//
// Revision 2.0 kept the count in bytes 3507-3510, and revision 2.1 gave bytes 3509-3510 to the survey
// type. Those two bytes are therefore taken as the count only in a file of revision 2.0 whose first
// trace does have an extension.
func (f *File) extensionCount(h *fileHeader) int64 {
	if n := h.revision2Field(extensionCountByte, 2); n != 0 {
		return n
	}
	n := h.revision2Field(extensionCountByte+2, 2)
	if n == 0 || h[minorRevisionByte-1] != 0 {
		return 0
	}
	next, err := f.headerAt(f.firstTrace + traceHeaderSize)
	if err != nil || asExtension(next.raw[:]) == nil {
		return 0
	}
	return n
}

// traceSize returns the bytes in a trace of n samples, with its headers. That is also the offset of
// sample n within a longer trace.
func (f *File) traceSize(n int) int64 { return f.headersSize + int64(n)*int64(f.sample.Size) }

// headerAt reads the 240 bytes at an offset as a trace header.
func (f *File) headerAt(offset int64) (*Header, error) {
	h := &Header{littleEndian: f.LittleEndian}
	err := f.file.Fill(h.raw[:], offset)
	return h, err
}
