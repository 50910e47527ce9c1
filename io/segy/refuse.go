package segy

import (
	"bytes"
	"errors"
	"fmt"

	"rtm.example/rtm/internal/sys/packed"
)

// wrapping names what a file that cannot be read is wrapped in, if anything.
func wrapping(file *packed.File) error {
	head := make([]byte, 16)
	n, _ := file.ReadAt(head, 0) // what cannot be read matches nothing
	switch {
	case bytes.HasPrefix(head[:n], []byte("\x1f\x8b\x08")):
		return errors.New("the file is compressed; unpack it with gunzip")
	case string(head[4:6]) == "SY" && string(head[9:15]) == "RECORD":
		return errors.New("the file begins with a tape label of 128 bytes; copy the rest with tail -c +129")
	}
	return nil
}

func uneven(trace, samples, first int) error {
	return fmt.Errorf("trace %d has %d samples and the first has %d; traces of several lengths in one file are not read, so export it padded with zeros to one trace length, or as a file for each length",
		trace+1, samples, first)
}

// checkEven looks for a trace whose length is not the n samples of the first, in traces that fill length bytes.
func (f *File) checkEven(n int, length int64) error {
	stride := f.stride(n)
	headers := int((length-f.prefix)/stride) + 1
	last, err := f.headerAt(f.start + int64(headers-1)*stride)
	if err != nil || n == 0 || last.Get(SampleCount) == n { // a cut file is not read through
		return err
	}
	h, found := Header{little: f.LittleEndian}, errors.New("found")
	var refusal error
	err = f.file.Records(f.start, stride, headers, headerBytes, func(i int, b []byte) error {
		h.raw = [headerBytes]byte(b)
		own := h.Get(SampleCount)
		if own == n {
			return nil
		}
		if f.bearsOut(f.start+int64(i)*stride, &h) {
			refusal = uneven(i, own, n)
		}
		return found
	})
	if errors.Is(err, found) {
		return refusal
	}
	return err
}

// bearsOut reports whether the file's end, or a header with the same interval, lies where the sample count of the header at an offset puts it.
func (f *File) bearsOut(at int64, h *Header) bool {
	at += f.stride(h.Get(SampleCount))
	next, err := f.headerAt(at)
	return at == f.file.Size || err == nil && h.Get(sampleInterval) != 0 && next.Get(sampleInterval) == h.Get(sampleInterval)
}
