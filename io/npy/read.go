// Package npy reads windows of NumPy .npy arrays, and writes arrays as a stream.
//
// It reads format versions 1.0 to 3.0 with real floating-point or integer
// elements, in either byte order and in C or Fortran order.
package npy

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"rtm.example/rtm/internal/sys/packed"
)

const magic = "\x93NUMPY"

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

// Read fills dst with size[k] elements from index first[k] on each axis k.
// The last axis is the fastest in dst, whatever the file's order.
func (f *File) Read(dst []float32, first, size []int) error { return f.array.Read(dst, first, size) }

// Close closes the file.
func (f *File) Close() error { return f.array.File.Close() }

func readHeader(f *packed.File) (packed.Array, error) {
	text, start, err := headerText(f)
	if err != nil {
		return packed.Array{}, err
	}
	a := packed.Array{File: f, Start: start}
	if a.Type, err = parseType(entry(text, "descr", `['"]([^'"]*)['"]`)); err != nil {
		return a, err
	}
	order, shape := entry(text, "fortran_order", `(True|False)`), entry(text, "shape", `(\([^)]*\))`)
	if order == "" || shape == "" {
		return a, errors.New("the header lacks its order or shape; save the array again with numpy.save")
	}
	a.Fortran = order == "True"
	for _, word := range strings.FieldsFunc(shape, func(r rune) bool { return strings.ContainsRune("(), L", r) }) {
		n, err := strconv.Atoi(word)
		if err != nil {
			return a, fmt.Errorf("the shape %.60q is not a list of lengths; save the array again with numpy.save", shape)
		}
		a.Shape = append(a.Shape, n)
	}
	if want, ok := packed.Bytes(a.Shape, a.Type.Size); !ok || want != f.Size-start {
		return a, fmt.Errorf("the shape %v of %d-byte values does not match the %d bytes after the header; the file is truncated or damaged, so copy it again",
			a.Shape, a.Type.Size, f.Size-start)
	}
	return a, nil
}

// headerText returns the Python dictionary that describes the array, and where the elements start.
func headerText(f *packed.File) (text string, start int64, err error) {
	const longest = 1 << 16
	b := make([]byte, min(f.Size, longest))
	if err := f.Fill(b, 0); err != nil {
		return "", 0, err
	}
	if len(b) < 12 || string(b[:len(magic)]) != magic {
		return "", 0, errors.New("this is not a .npy file; save the array with numpy.save")
	}
	length := packed.Type{Size: 4, Little: true}
	if version := b[6]; version == 1 {
		length.Size = 2
	} else if version != 2 && version != 3 {
		return "", 0, fmt.Errorf(".npy version %d is unknown; versions 1 to 3 are read", version)
	}
	start = 8 + int64(length.Size) + int64(length.Bits(b[8:]))
	if start > int64(len(b)) {
		return "", 0, fmt.Errorf("a header of %d bytes is too long; the file is truncated or damaged, so copy it again", start)
	}
	return string(b[8+length.Size : start]), start, nil
}

// entry returns the group that pattern captures in the value of a key, or "".
func entry(text, key, pattern string) string {
	if m := regexp.MustCompile(`['"]` + key + `['"]\s*:\s*` + pattern).FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return ""
}

func parseType(descr string) (packed.Type, error) {
	if !regexp.MustCompile(`^([<>](f[248]|[iu][1248])|\|[iu]1)$`).MatchString(descr) {
		return packed.Type{}, fmt.Errorf("the element type %.20q is not a plain real number; save the array as float32", descr)
	}
	kinds := map[byte]packed.Kind{'f': packed.Float, 'i': packed.Signed, 'u': packed.Unsigned}
	return packed.Type{Kind: kinds[descr[1]], Size: int(descr[2] - '0'), Little: descr[0] == '<'}, nil
}
