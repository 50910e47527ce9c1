package separable

import (
	"slices"
	"sync"

	"rtm.example/rtm/grid"
)

// A Filter applies one 1D filter along each axis of a volume: first z, then y, then x. It keeps as
// many output-sized planes as the taps of one x span. Concurrent calls take turns.
type Filter struct {
	axes   [3]Axis
	source func(grid.Block) error

	mu sync.Mutex
	// section is one x plane of the latest box read. The tables y and z hold the taps for it.
	section grid.Box
	y, z    table
	// window holds planes of the input that are already filtered along y and z.
	window Window
	// input holds a slab of the source, and rows one plane of it after the filter along z.
	input, rows Buffer

	// slopeWindow holds the slopes along x of the planes in window, and slopes those along z or y
	// of one plane. Both stay empty unless some taps use slopes.
	slopeWindow Window
	slopes      []float32
}

// New returns a filter of the volume that source reads. The source must overwrite a block with the
// values in its box, and is asked only for the cells that the taps span.
func New(axes [3]Axis, source func(grid.Block) error) *Filter {
	f := &Filter{axes: axes, source: source}
	f.window.Read = f.readPlanes
	f.slopeWindow.Read = f.readSlopePlanes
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
	planeCells := f.section.Cells()
	x := f.axes[grid.X].table(lo[grid.X], hi[grid.X])
	if x.identity && f.y.identity && f.z.identity {
		return f.readUnchanged(b)
	}
	for i, t := range x.taps {
		planes, err := f.window.Planes(b.Box.Slab(grid.X, t.First, t.End()), x.hi)
		if err != nil {
			return err
		}
		out := b.Data[i*planeCells:][:planeCells]
		t.combine(out, func(k int) []float32 { return planes[k] })
		if len(t.Slopes) == 0 {
			continue
		}
		slopes, err := f.slopeWindow.Planes(b.Box.Slab(grid.X, t.First+1, t.End()-1), t.End()-1)
		if err != nil {
			return err
		}
		t.addSlopes(out, func(k int) []float32 { return slopes[k] })
	}
	return nil
}

// readUnchanged fills b straight from the source.
func (f *Filter) readUnchanged(b grid.Block) error {
	for slab := range Slabs(b.Box) {
		if err := f.source(Planes(b, slab)); err != nil {
			return err
		}
	}
	return nil
}

// readSlopePlanes fills b with slopes along x. The window must hold its planes and one on each side.
func (f *Filter) readSlopePlanes(b grid.Block) error {
	planes := f.window.planes[b.Box.Min[grid.X]-1-f.window.held.Min[grid.X]:]
	for plane := range slices.Chunk(b.Data, f.section.Cells()) {
		limitedSlopes(plane, planes[0], planes[1], planes[2])
		planes = planes[1:]
	}
	return nil
}

// slopesOf returns the slopes of values whose neighbours lie stride apart. They begin with that of
// values[stride], and the last 2·stride of them mean nothing. The result is valid until the next call.
func (f *Filter) slopesOf(values []float32, stride int) []float32 {
	f.slopes = slices.Grow(f.slopes[:0], len(values))[:len(values)]
	limitedSlopes(f.slopes[:len(values)-2*stride], values, values[stride:], values[2*stride:])
	return f.slopes
}

// readPlanes fills b with planes of the source, filtered along z and y. So the x indices of b are
// those of the input, and its y and z indices those of the output.
func (f *Filter) readPlanes(b grid.Block) error {
	y0, z0 := b.Box.Min[grid.Y], b.Box.Min[grid.Z]
	nz := len(f.z.taps)
	rows := f.rows.Block(f.section.Slab(grid.Y, f.y.lo, f.y.hi)).Data
	row := func(y int) []float32 { return rows[(y-f.y.lo)*nz:][:nz] }
	for slab := range Slabs(b.Box.Slab(grid.Y, f.y.lo, f.y.hi).Slab(grid.Z, f.z.lo, f.z.hi)) {
		in := f.input.Block(slab)
		if err := f.source(in); err != nil {
			return err
		}
		for x := slab.Min[grid.X]; x < slab.Max[grid.X]; x++ {
			plane := Planes(in, slab.Slab(grid.X, x, x+1)).Data
			f.z.filterRows(rows, plane)
			if f.z.sloped {
				f.z.addTerms(rows, f.slopesOf(plane, 1), true)
			}
			var slopes []float32
			if f.y.sloped {
				slopes = f.slopesOf(rows, nz)
			}
			for j, t := range f.y.taps {
				out := b.Row(grid.Index{x, y0 + j, z0}, nz)
				t.combine(out, func(k int) []float32 { return row(t.First + k) })
				t.addSlopes(out, func(k int) []float32 { return slopes[(t.First+k-f.y.lo)*nz:][:nz] })
			}
		}
	}
	return nil
}
