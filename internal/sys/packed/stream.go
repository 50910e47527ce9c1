package packed

import (
	"encoding/binary"
	"fmt"
	"io"
)

// A Stream writes an array as little-endian float32, a part at a time.
type Stream struct {
	w io.Writer
	// remaining counts the elements that are yet to be written.
	remaining int64
}

// NewStream writes the header, and returns a Stream for the array of that shape which follows it.
func NewStream(w io.Writer, header []byte, shape []int) (*Stream, error) {
	bytes, ok := Bytes(shape, 4)
	if !ok {
		return nil, fmt.Errorf("%v is not the shape of an array", shape)
	}
	if _, err := w.Write(header); err != nil {
		return nil, err
	}
	return &Stream{w: w, remaining: bytes / 4}, nil
}

// Write appends elements.
func (s *Stream) Write(values []float32) error {
	if int64(len(values)) > s.remaining {
		return fmt.Errorf("%d values were given, but the array has room for %d more",
			len(values), s.remaining)
	}
	s.remaining -= int64(len(values))
	return binary.Write(s.w, binary.LittleEndian, values)
}

// Close returns an error unless the whole array was written. It does not close the writer.
func (s *Stream) Close() error {
	if s.remaining > 0 {
		return fmt.Errorf("the array lacks its last %d values", s.remaining)
	}
	return nil
}
