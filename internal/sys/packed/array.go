package packed

import (
	"fmt"
	"slices"
)

// An Array is a dense array in a file.
type Array struct {
	File    *File
	Start   int64
	Type    Type
	Shape   []int
	Fortran bool // the first axis is fastest in the file, not the last
}

// Bytes returns the size of the elements of an array, and false if that overflows.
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

// An axis is a window's length, and its strides in the file (bytes) and in memory (elements).
type axis struct {
	n      int
	file   int64
	memory int
}

// Read fills dst, last axis fastest, with size[k] elements from first[k] on each axis k.
func (a Array) Read(dst []float32, first, size []int) error {
	if !a.holds(first, size) {
		return fmt.Errorf("%s: a window of size %v at %v is outside the shape %v", a.File.Name(), size, first, a.Shape)
	}
	if n, _ := Bytes(size, 1); n != int64(len(dst)) {
		return fmt.Errorf("%s: a window of size %v does not fill %d values", a.File.Name(), size, len(dst))
	}
	if len(dst) == 0 {
		return nil
	}
	start, axes := a.window(first, size)
	return a.read(dst, start, axes)
}

func (a Array) holds(first, size []int) bool {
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

// window returns where a window starts, and at least two axes, slowest in the file first.
func (a Array) window(first, size []int) (start int64, axes []axis) {
	axes = make([]axis, len(size))
	memory := 1
	for k, n := range slices.Backward(size) {
		axes[k] = axis{n: n, memory: memory}
		memory *= n
	}
	start, stride := a.Start, int64(a.Type.Size)
	for k := range axes {
		if !a.Fortran {
			k = len(axes) - 1 - k
		}
		axes[k].file = stride
		start += int64(first[k]) * stride
		stride *= int64(a.Shape[k])
	}
	if a.Fortran {
		slices.Reverse(axes)
	}
	for len(axes) < 2 {
		axes = slices.Insert(axes, 0, axis{1, stride, 1})
	}
	return start, axes
}

func (a Array) read(dst []float32, start int64, axes []axis) error {
	outer, inner := axes[0], axes[1]
	if len(axes) > 2 {
		for i := range outer.n {
			if err := a.read(dst[i*outer.memory:], start+int64(i)*outer.file, axes[1:]); err != nil {
				return err
			}
		}
		return nil
	}
	row := make([]float32, inner.n)
	return a.File.Records(start, outer.file, outer.n, inner.n*a.Type.Size, func(i int, b []byte) error {
		out := dst[i*outer.memory:]
		if inner.memory == 1 {
			a.Type.Decode(out[:inner.n], b)
			return nil
		}
		a.Type.Decode(row, b)
		for j, v := range row {
			out[j*inner.memory] = v
		}
		return nil
	})
}
