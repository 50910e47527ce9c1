// Package rsf reads windows of Madagascar's regularly sampled files (.rsf, .hh), and writes them as a stream.
//
// It reads real floating-point and integer samples in native (little-endian) or XDR form,
// whether they follow the header or lie in the file that its in= names.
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

// An Axis holds the positions Origin + i·Step for i below N, in its Unit.
type Axis struct {
	N            int
	Origin, Step float64 // 0 where the header gives none
	Label, Unit  string
}

// A File is an open array. Its methods are safe for concurrent use.
type File struct {
	Axes   []Axis // from n1, the fastest, to the last that is longer than 1
	Unit   string // of the samples
	Binary string // the file that holds the samples, which may be the header's own
	array  packed.Array
}

// Open reads the header at path, and checks it against the length of its binary.
// A relative in= starts at the header's folder. A binary that is not where in= says is
// looked for under the same name beside the header, as when the two were copied together.
func Open(path string) (*File, error) {
	h, err := readHeader(path)
	if err != nil {
		return nil, err
	}
	f, err := h.open(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// Shape returns the length of each axis, slowest first: the reverse of the order of Axes.
func (f *File) Shape() []int { return slices.Clone(f.array.Shape) }

// Read fills dst with size[k] samples from index first[k] on each axis k of [File.Shape].
func (f *File) Read(dst []float32, first, size []int) error { return f.array.Read(dst, first, size) }

// Close closes the file.
func (f *File) Close() error { return f.array.File.Close() }

func (h header) open(path string) (f *File, err error) {
	f = &File{Unit: h.values["unit"]}
	if f.Axes, err = h.axes(); err != nil {
		return nil, err
	}
	for _, a := range slices.Backward(f.Axes) {
		f.array.Shape = append(f.array.Shape, a.N)
	}
	if f.array.Type, err = h.sampleType(); err != nil {
		return nil, err
	}
	if f.Binary, f.array.Start, err = h.binary(path); err != nil {
		return nil, err
	}
	if f.array.File, err = packed.Open(f.Binary); err != nil {
		return nil, err
	}
	have := f.array.File.Size - f.array.Start
	if want, ok := packed.Bytes(f.array.Shape, f.array.Type.Size); !ok || want != have {
		return nil, errors.Join(fmt.Errorf("its lengths (..., n2, n1) of %v need %.0f bytes, but %q has %d bytes of samples; correct the header, or copy the binary again",
			f.array.Shape, bytesOf(f.array), f.Binary, have), f.Close())
	}
	return f, nil
}

// bytesOf returns the size of an array whose shape may overflow an integer.
func bytesOf(a packed.Array) float64 {
	size := float64(a.Type.Size)
	for _, n := range a.Shape {
		size *= float64(n)
	}
	return size
}

// binary returns the file of the samples, and where in it they start.
func (h header) binary(path string) (string, int64, error) {
	in := h.values["in"]
	switch {
	case in == "stdin" && h.end > 0:
		return path, h.end, nil
	case in == "" || in == "stdin" || in == "stdout":
		return "", 0, fmt.Errorf(`it has in=%q, and no samples follow the header; add a line in="FILE" that names its binary`, in)
	}
	named, beside := in, filepath.Join(filepath.Dir(path), filepath.Base(in))
	if !filepath.IsAbs(in) {
		named = filepath.Join(filepath.Dir(path), in)
	}
	_, err := os.Stat(named)
	if err == nil {
		return named, 0, nil
	}
	if _, err := os.Stat(beside); err == nil {
		return beside, 0, nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		return "", 0, fmt.Errorf("its binary in=%.300q is missing; copy that file beside the header, or correct in=", in)
	}
	return "", 0, fmt.Errorf("its binary in=%.300q cannot be read: %w; copy that file beside the header, or correct in=", in, errors.Unwrap(err))
}
