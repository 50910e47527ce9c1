package npy

import (
	"fmt"
	"io"

	"rtm.example/rtm/internal/sys/packed"
)

// A Writer writes a little-endian float32 array in C order, a part at a time.
type Writer struct{ stream *packed.Stream }

// NewWriter writes the header of an array with the given shape, and returns a writer for its elements.
func NewWriter(w io.Writer, shape []int) (*Writer, error) {
	const maxAxes = 64 // This is NumPy's own limit.
	if len(shape) > maxAxes {
		return nil, fmt.Errorf("%v is not the shape of an array", shape)
	}
	stream, err := packed.NewStream(w, formatHeader(shape), shape)
	if err != nil {
		return nil, err
	}
	return &Writer{stream}, nil
}

// Write appends elements, with the last axis fastest.
func (w *Writer) Write(values []float32) error { return w.stream.Write(values) }

// Close returns an error unless the whole array was written. It does not close the underlying writer.
func (w *Writer) Close() error { return w.stream.Close() }
