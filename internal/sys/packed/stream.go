package packed

import (
	"encoding/binary"
	"fmt"
	"io"
)

// A Stream writes an array as little-endian float32, a part at a time.
type Stream struct {
	w    io.Writer
	left int64
}

// NewStream writes the header that precedes an array of the given shape.
func NewStream(w io.Writer, header []byte, shape []int) (*Stream, error) {
	bytes, ok := Bytes(shape, 4)
	if !ok {
		return nil, fmt.Errorf("%v is not the shape of an array", shape)
	}
	if _, err := w.Write(header); err != nil {
		return nil, err
	}
	return &Stream{w, bytes / 4}, nil
}

// Write appends elements.
func (s *Stream) Write(values []float32) error {
	if int64(len(values)) > s.left {
		return fmt.Errorf("%d values were given, but the array has room for %d more", len(values), s.left)
	}
	s.left -= int64(len(values))
	return binary.Write(s.w, binary.LittleEndian, values)
}

// Close reports whether the whole array was written.
func (s *Stream) Close() error {
	if s.left > 0 {
		return fmt.Errorf("the array lacks its last %d values", s.left)
	}
	return nil
}
