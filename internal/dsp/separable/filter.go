package separable

import (
	"sync"

	"rtm.example/rtm/grid"
)

// A Filter applies one set of taps along each axis of a stream: z, then y, then x.
// It holds as many output-sized planes as one x stencil spans. Concurrent calls take turns.
type Filter struct {
	axes   [3]Axis
	source func(grid.Block) error

	mu          sync.Mutex
	section     grid.Box // the y and z ranges that the tables cover
	y, z        table
	window      Window // input planes, filtered along y and z
	input, rows Buffer
}

// New returns the filter of source, which must overwrite a block with the values in its box.
// Only the cells that the taps span are asked for.
func New(axes [3]Axis, source func(grid.Block) error) *Filter {
	f := &Filter{axes: axes, source: source}
	f.window.Read = f.readPlanes
	return f
}

// Read overwrites b with the filtered values in its box.
func (f *Filter) Read(b grid.Block) error {
	if b.Box.Empty() {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	lo, hi := b.Box.Min, b.Box.Max
	if section := b.Box.Slab(grid.X, 0, 1); section != f.section {
		f.section = section
		f.y = f.axes[grid.Y].table(lo[grid.Y], hi[grid.Y])
		f.z = f.axes[grid.Z].table(lo[grid.Z], hi[grid.Z])
	}
	n, x := f.section.Cells(), f.axes[grid.X].table(lo[grid.X], hi[grid.X])
	for i, t := range x.taps {
		planes, err := f.window.Planes(b.Box.Slab(grid.X, t.First, t.End()), x.hi)
		if err != nil {
			return err
		}
		t.across(b.Data[i*n:][:n], func(k int) []float32 { return planes[k] })
	}
	return nil
}

// readPlanes fills b, whose x indices are the input's and whose y and z indices are the output's.
func (f *Filter) readPlanes(b grid.Block) error {
	y0, z0, nz := b.Box.Min[grid.Y], b.Box.Min[grid.Z], len(f.z.taps)
	rows := f.rows.Block(f.section.Slab(grid.Y, f.y.lo, f.y.hi)).Data
	row := func(y int) []float32 { return rows[(y-f.y.lo)*nz:][:nz] }
	for slab := range Slabs(b.Box.Slab(grid.Y, f.y.lo, f.y.hi).Slab(grid.Z, f.z.lo, f.z.hi)) {
		in := f.input.Block(slab)
		if err := f.source(in); err != nil {
			return err
		}
		for x := slab.Min[grid.X]; x < slab.Max[grid.X]; x++ {
			for y := f.y.lo; y < f.y.hi; y++ {
				f.z.along(row(y), in.Row(grid.Index{x, y, f.z.lo}, f.z.hi-f.z.lo))
			}
			for j, t := range f.y.taps {
				t.across(b.Row(grid.Index{x, y0 + j, z0}, nz), func(k int) []float32 { return row(t.First + k) })
			}
		}
	}
	return nil
}
