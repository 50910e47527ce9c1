package packed

import (
	"fmt"
	"slices"
)

// An Array is a dense array of numbers in a file.
type Array struct {
	File *File
	// Start is the offset of the first element, in bytes.
	Start int64
	Type  Type
	Shape []int
	// Fortran says that the first axis varies fastest in the file. Otherwise the last does.
	Fortran bool
}

// Bytes returns the total size of an array whose elements have size bytes each. It returns false if
// a length is negative, or if the total is too large for a file.
func Bytes(shape []int, size int) (int64, bool) {
	const limit = 1 << 62
	total := int64(size)
	for _, n := range shape {
		if n < 0 || n > 0 && total > limit/int64(n) {
			return 0, false
		}
		total *= int64(n)
	}
	return total, true
}

// An axis describes one axis of a window of the array.
type axis struct {
	length int
	// fileStride is the distance between neighbours in the file, in bytes.
	fileStride int64
	// memoryStride is the distance between neighbours in the destination, in elements.
	memoryStride int
}

// Read reads a window of the array into dst, in which the last axis varies fastest. Along axis k
// the window has size[k] elements, starting at first[k].
func (a Array) Read(dst []float32, first, size []int) error {
	if !a.contains(first, size) {
		return fmt.Errorf("%s: a window of size %v at %v is outside the shape %v",
			a.File.Name(), size, first, a.Shape)
	}
	if elements, _ := Bytes(size, 1); elements != int64(len(dst)) {
		return fmt.Errorf("%s: a window of size %v does not fill %d values", a.File.Name(), size, len(dst))
	}
	if len(dst) == 0 {
		return nil
	}
	start, axes := a.window(first, size)
	return a.readWindow(dst, start, axes)
}

func (a Array) contains(first, size []int) bool {
	if len(first) != len(a.Shape) || len(size) != len(a.Shape) {
		return false
	}
	for k, n := range a.Shape {
		if first[k] < 0 || size[k] < 0 || size[k] > n-first[k] {
			return false
		}
	}
	return true
}

// window returns the offset at which a window starts in the file, and its axes in the file's order,
// slowest first. It adds axes of length 1 so that there are at least two.
func (a Array) window(first, size []int) (start int64, axes []axis) {
	axes = make([]axis, len(size))
	memoryStride := 1
	for k, n := range slices.Backward(size) {
		axes[k] = axis{length: n, memoryStride: memoryStride}
		memoryStride *= n
	}

	fastestFirst := slices.Backward(a.Shape)
	if a.Fortran {
		fastestFirst = slices.All(a.Shape)
	}
	start = a.Start
	fileStride := int64(a.Type.Size)
	for k, n := range fastestFirst {
		axes[k].fileStride = fileStride
		start += int64(first[k]) * fileStride
		fileStride *= int64(n)
	}

	if a.Fortran {
		slices.Reverse(axes)
	}
	for len(axes) < 2 {
		axes = slices.Insert(axes, 0, axis{length: 1, fileStride: fileStride, memoryStride: 1})
	}
	return start, axes
}

// readWindow reads a window one plane at a time, in the order of the file.
func (a Array) readWindow(dst []float32, start int64, axes []axis) error {
	outer := axes[0]
	if len(axes) == 2 {
		return a.readPlane(dst, start, outer, axes[1])
	}
	for i := range outer.length {
		offset := start + int64(i)*outer.fileStride
		if err := a.readWindow(dst[i*outer.memoryStride:], offset, axes[1:]); err != nil {
			return err
		}
	}
	return nil
}

// readPlane reads a window of two axes. Each row along the inner axis is contiguous in the file.
func (a Array) readPlane(dst []float32, start int64, outer, inner axis) error {
	row := make([]float32, inner.length)
	decodeRow := func(i int, stored []byte) error {
		out := dst[i*outer.memoryStride:]
		if inner.memoryStride == 1 {
			a.Type.Decode(out[:inner.length], stored)
			return nil
		}
		a.Type.Decode(row, stored)
		for j, v := range row {
			out[j*inner.memoryStride] = v
		}
		return nil
	}
	return a.File.Records(start, outer.fileStride, outer.length, inner.length*a.Type.Size, decodeRow)
}
