// Package raw reads and writes files that hold nothing but little-endian float32 values.
// It reads any window of such an array, and writes an array as a stream.
package raw

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"rtm.example/rtm/internal/sys/packed"
)

const valueSize = 4 // bytes

// A File is an open array. Its methods are safe for concurrent use.
type File struct{ array packed.Array }

// Open opens an array of the given shape, whose last axis is the fastest. If the file has another
// length than that shape needs, the error wraps a [*SizeError].
func Open(path string, shape []int) (*File, error) {
	want, ok := packed.Bytes(shape, valueSize)
	if !ok || want == 0 || len(shape) == 0 {
		return nil, fmt.Errorf("%s: %v is not the shape of an array", path, shape)
	}
	shape = slices.Clone(shape)
	f, err := packed.Open(path)
	if err != nil {
		return nil, err
	}
	if f.Size != want {
		return nil, errors.Join(&SizeError{Path: path, Shape: shape, Want: want, Size: f.Size}, f.Close())
	}
	valueType := packed.Type{Kind: packed.Float, Size: valueSize, Little: true}
	return &File{packed.Array{File: f, Type: valueType, Shape: shape}}, nil
}

// Shape returns the array's length on each axis.
func (f *File) Shape() []int { return slices.Clone(f.array.Shape) }

// Read fills dst with the window that has size[k] values from index first[k] on each axis k.
func (f *File) Read(dst []float32, first, size []int) error { return f.array.Read(dst, first, size) }

// Close closes the file.
func (f *File) Close() error { return f.array.File.Close() }

// A Writer writes an array a part at a time.
type Writer struct{ stream *packed.Stream }

// NewWriter returns a writer that takes exactly the values of an array of the given shape.
func NewWriter(w io.Writer, shape []int) (*Writer, error) {
	stream, err := packed.NewStream(w, nil, shape)
	if err != nil {
		return nil, err
	}
	return &Writer{stream}, nil
}

// Write appends values, with the last axis fastest.
func (w *Writer) Write(values []float32) error { return w.stream.Write(values) }

// Close returns an error unless the whole array was written. It does not close the underlying writer.
func (w *Writer) Close() error { return w.stream.Close() }
