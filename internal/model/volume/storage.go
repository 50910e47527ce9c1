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
	// Upward says that the samples of a column run from the bottom to the top.
	Upward bool
}

const axisNames = "xyz"

// String formats s as model.axes takes it, such as "x,-z".
func (s Storage) String() string {
	var names []string
	for _, a := range s.Axes {
		name := axisNames[a : a+1]
		if a == grid.Z && s.Upward {
			name = "-z"
		}
		names = append(names, name)
	}
	return strings.Join(names, ",")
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
		name = strings.TrimSpace(name)
		if name == "-z" {
			name = "z"
			stated.Upward = true
		}
		stated.Axes = append(stated.Axes, slices.Index([]string{"x", "y", "z"}, name))
	}
	if !slices.Equal(slices.Sorted(slices.Values(stated.Axes)), usual.Axes) {
		return Storage{}, fmt.Errorf("%s is %q, and %s is %dD; name each of the axes %q once, "+
			"from the slowest in the file to the fastest, with -z for a depth axis that points up",
			s.AxesKey(), s.Axes, s.Path, dims, usual)
	}
	if s.HasHeaders() && !slices.Equal(stated.Axes, usual.Axes) {
		return Storage{}, fmt.Errorf("%s is %q, but each trace of %s is a column that its header places; "+
			"give %q or %q, or export the model with one trace for each column",
			s.AxesKey(), s.Axes, s.Path, usual, Storage{Axes: usual.Axes, Upward: true})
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

// flipDepth wraps a reader of columns whose nz samples run upward, so that they run downward.
func flipDepth(read func(grid.Block) error, nz int) func(grid.Block) error {
	return func(b grid.Block) error {
		b.Box = b.Box.Slab(grid.Z, nz-b.Box.Max[grid.Z], nz-b.Box.Min[grid.Z])
		if err := read(b); err != nil {
			return err
		}
		for column := range slices.Chunk(b.Data, b.Box.Size()[grid.Z]) {
			slices.Reverse(column)
		}
		return nil
	}
}
