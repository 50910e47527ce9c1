// Package npy reads windows of NumPy .npy arrays, and writes arrays as a stream.
//
// It reads format versions 1.0 to 3.0 with real floating-point or integer elements, in either byte
// order and in C or Fortran order. NumPy documents the format in numpy.lib.format.
package npy

import (
	"fmt"
	"slices"

	"rtm.example/rtm/internal/sys/packed"
)

// A File is an open array. Its methods are safe for concurrent use.
type File struct{ array packed.Array }

// Open reads the header of the array at path, and checks it against the file's length.
func Open(path string) (*File, error) {
	f, err := packed.Open(path)
	if err != nil {
		return nil, err
	}
	array, err := readHeader(f)
	if err != nil {
		f.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &File{array}, nil
}

// Shape returns the array's length on each axis.
func (f *File) Shape() []int { return slices.Clone(f.array.Shape) }

// Read fills dst with the window that has size[k] elements from index first[k] on each axis k.
// The last axis is the fastest in dst, whatever the file's order.
func (f *File) Read(dst []float32, first, size []int) error { return f.array.Read(dst, first, size) }

// Close closes the file.
func (f *File) Close() error { return f.array.File.Close() }
