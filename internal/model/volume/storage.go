package volume

import (
	"fmt"
	"slices"
	"strings"

	"rtm.example/rtm/grid"
)

// A Storage says in which order and direction a file holds the axes of a grid.
type Storage struct {
	// Axes lists the axes of the grid from the slowest in the file to the fastest.
	Axes []int
	// Backward says, for each axis of the grid, that the file holds its last sample first. Along z the
	// samples then run from the bottom to the top.
	Backward [3]bool
}

const axisNames = "xyz"

// String formats s as model.axes takes it, such as "x,-z".
func (s Storage) String() string {
	var names []string
	for _, a := range s.Axes {
		name := axisNames[a : a+1]
		if s.Backward[a] {
			name = "-" + name
		}
		names = append(names, name)
	}
	return strings.Join(names, ",")
}

// Reversed returns s with the direction of an axis reversed.
func (s Storage) Reversed(axis int) Storage {
	s.Backward[axis] = !s.Backward[axis]
	return s
}

// Exchanged returns s with two axes of the grid in each other's places.
func (s Storage) Exchanged(a, b int) Storage {
	s.Axes = slices.Clone(s.Axes)
	i, k := slices.Index(s.Axes, a), slices.Index(s.Axes, b)
	s.Axes[i], s.Axes[k] = b, a
	s.Backward[a], s.Backward[b] = s.Backward[b], s.Backward[a]
	return s
}

// AxesKey returns the key that states the order of the source's axes, such as "model.axes.vp".
func (s Source) AxesKey() string { return "model.axes." + strings.TrimPrefix(s.Key, "model.") }

// storage parses model.axes for a file with two or three axes. Without that key, x is the slowest
// axis and z the fastest.
func (s Source) storage(dims int) (Storage, error) {
	usual := Storage{Axes: grid.Axes(dims)}
	if s.Axes == "" {
		return usual, nil
	}
	var stated Storage
	for name := range strings.SplitSeq(s.Axes, ",") {
		name, backward := strings.CutPrefix(strings.TrimSpace(name), "-")
		axis := slices.Index([]string{"x", "y", "z"}, name)
		if axis >= 0 {
			stated.Backward[axis] = backward
		}
		stated.Axes = append(stated.Axes, axis)
	}
	if !slices.Equal(slices.Sorted(slices.Values(stated.Axes)), usual.Axes) {
		return Storage{}, fmt.Errorf("%s is %q, and %s is %dD; name each of the axes %q once, "+
			"from the slowest in the file to the fastest, with a minus sign before any that runs backward",
			s.AxesKey(), s.Axes, s.Path, dims, usual)
	}
	if s.HasHeaders() && !slices.Equal(stated.Axes, usual.Axes) {
		return Storage{}, fmt.Errorf("%s is %q, but each trace of %s is a column that its header places; "+
			"give the order %q, or export the model with one trace for each column",
			s.AxesKey(), s.Axes, s.Path, usual)
	}
	return stated, nil
}

// inFileOrder returns the entries of i in the order of the file's axes, with the slowest first.
func (s Storage) inFileOrder(i grid.Index) []int {
	entries := make([]int, len(s.Axes))
	for k, a := range s.Axes {
		entries[k] = i[a]
	}
	return entries
}

// inGridOrder sorts values that are given for the file's axes into the order x, y, z.
func inGridOrder[T any](s Storage, values []T) []T {
	var sorted []T
	for _, a := range grid.Axes(len(s.Axes)) {
		sorted = append(sorted, values[slices.Index(s.Axes, a)])
	}
	return sorted
}

// readArray fills b from an array whose axes are stored as s says, and transposes it if need be.
func (s Storage) readArray(f array, b grid.Block) error {
	n := b.Box.Size()
	first, size := s.inFileOrder(b.Box.Min), s.inFileOrder(n)
	if slices.IsSorted(s.Axes) {
		return f.Read(b.Data, first, size)
	}
	stored := make([]float32, len(b.Data))
	if err := f.Read(stored, first, size); err != nil {
		return err
	}
	var stride grid.Index
	step := 1
	for _, a := range slices.Backward(s.Axes) {
		stride[a] = step
		step *= n[a]
	}
	for k := range n[grid.X] * n[grid.Y] {
		top := k/n[grid.Y]*stride[grid.X] + k%n[grid.Y]*stride[grid.Y]
		column := b.Data[k*n[grid.Z]:][:n[grid.Z]]
		for z := range column {
			column[z] = stored[top+z*stride[grid.Z]]
		}
	}
	return nil
}

// reverseAxis wraps a reader of a file whose n samples along an axis run backward.
func reverseAxis(read func(grid.Block) error, axis, n int) func(grid.Block) error {
	return func(b grid.Block) error {
		b.Box = b.Box.Slab(axis, n-b.Box.Max[axis], n-b.Box.Min[axis])
		if err := read(b); err != nil {
			return err
		}
		size := b.Box.Size()
		stride := [...]int{size[grid.Y] * size[grid.Z], size[grid.Z], 1}[axis]
		// Reversing a run reverses the later axes too, so each step along the axis is reversed again.
		for run := range slices.Chunk(b.Data, size[axis]*stride) {
			slices.Reverse(run)
		}
		if stride > 1 {
			for step := range slices.Chunk(b.Data, stride) {
				slices.Reverse(step)
			}
		}
		return nil
	}
}
