// Package rsf reads and writes Madagascar's regularly sampled format (.rsf, .hh). It reads any window
// of an array, and writes an array as a stream. It also reads SEPlib's format (.H, .h, .HH), from which
// RSF descends. The two differ in that the samples of SEP are XDR unless the header says otherwise.
//
// It reads real floating-point and integer samples in native (little-endian) or XDR form, whether
// they follow the header or lie in the binary file that the header's in= names.
package rsf

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"rtm.example/rtm/internal/sys/packed"
)

// An Axis has N samples, of which sample i is at Origin + i·Step, in the axis's Unit.
// Origin and Step are 0 where the header does not give them.
type Axis struct {
	N            int
	Origin, Step float64
	Label, Unit  string
}

// A File is an open array. Its methods are safe for concurrent use.
type File struct {
	// Axes runs from n1, which is the fastest, to the last axis that is longer than 1.
	Axes []Axis
	// Unit is the unit of the samples, and Label says what they are.
	Unit, Label string
	// Binary is the path of the file that holds the samples, which may be the header's own.
	Binary string

	array packed.Array
}

// Open reads the header at path, and checks it against the length of its binary.
//
// A relative in= starts at the header's folder. If the binary is not where in= says, Open looks for
// a file of the same name beside the header, which is where it is after both have been copied.
func Open(path string) (*File, error) {
	h, err := readHeader(path)
	if err != nil {
		return nil, err
	}
	f, err := h.openBinary(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// Shape returns the length of each axis, slowest first. That is the reverse of the order of Axes.
func (f *File) Shape() []int { return slices.Clone(f.array.Shape) }

// Read fills dst with the window that has size[k] samples from index first[k] on each axis k of
// [File.Shape].
func (f *File) Read(dst []float32, first, size []int) error { return f.array.Read(dst, first, size) }

// Close closes the file.
func (f *File) Close() error { return f.array.File.Close() }

// openBinary opens the samples that the header at headerPath describes.
func (h header) openBinary(headerPath string) (*File, error) {
	axes, err := h.axes()
	if err != nil {
		return nil, err
	}
	sampleType, err := h.sampleType(headerPath)
	if err != nil {
		return nil, err
	}
	path, start, err := h.findBinary(headerPath)
	if err != nil {
		return nil, err
	}
	file, err := packed.Open(path)
	if err != nil {
		return nil, err
	}

	array := packed.Array{File: file, Start: start, Type: sampleType}
	for _, a := range slices.Backward(axes) {
		array.Shape = append(array.Shape, a.N)
	}
	have := file.Size - start
	if want, ok := packed.Bytes(array.Shape, sampleType.Size); !ok || want != have {
		file.Close()
		return nil, fmt.Errorf("its lengths (..., n2, n1) of %v need %.0f bytes, "+
			"but %q has %d bytes of samples; correct the header, or copy the binary again",
			array.Shape, sizeAsFloat(array), path, have)
	}
	return &File{Axes: axes, Unit: h.values["unit"], Label: h.values["label"], Binary: path, array: array}, nil
}

// sizeAsFloat returns the bytes in an array, even if their number overflows an integer.
func sizeAsFloat(a packed.Array) float64 {
	size := float64(a.Type.Size)
	for _, n := range a.Shape {
		size *= float64(n)
	}
	return size
}

// findBinary returns the file that holds the samples, and their offset in it.
func (h header) findBinary(headerPath string) (path string, start int64, err error) {
	in := h.values["in"]
	switch {
	case in == "stdin" && h.samplesOffset > 0:
		return headerPath, h.samplesOffset, nil
	case in == "" || in == "stdin" || in == "stdout":
		return "", 0, fmt.Errorf(`it has in=%q, and no samples follow the header; `+
			`add a line in="FILE" that names its binary`, in)
	}

	folder := filepath.Dir(headerPath)
	named := in
	if !filepath.IsAbs(in) {
		named = filepath.Join(folder, in)
	}
	_, err = os.Stat(named)
	if err == nil {
		return named, 0, nil
	}
	beside := filepath.Join(folder, filepath.Base(in))
	if _, err := os.Stat(beside); err == nil {
		return beside, 0, nil
	}

	const remedy = "copy that file beside the header, or correct in="
	if errors.Is(err, fs.ErrNotExist) {
		return "", 0, fmt.Errorf("its binary in=%.300q is missing; "+remedy, in)
	}
	return "", 0, fmt.Errorf("its binary in=%.300q cannot be read: %w; "+remedy, in, errors.Unwrap(err))
}
