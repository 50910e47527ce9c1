package device

import (
	"unsafe"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// cacheLine is the number of words in a cache line.
const cacheLine = 16

// A Layout says where the cells of a box lie in a span: cell (x, y, z) is word
// Base + x·SX + y·SY + z. The indices are those of the whole grid, so Base may be negative.
type Layout struct {
	// Box holds the cells, with their halo.
	Box          grid.Box
	Base, SX, SY int
	// Words is the size of the span, with its padding.
	Words int
}

// Offset returns the word that holds cell i.
func (l Layout) Offset(i grid.Index) int {
	return l.Base + i[grid.X]*l.SX + i[grid.Y]*l.SY + i[grid.Z]
}

// Dense returns the layout of a grid.Block, which has no halo and no padding.
func Dense(b grid.Box) Layout {
	if b.Empty() {
		return Layout{}
	}
	n := b.Size()
	l := Layout{Box: b, SX: n[grid.Y] * n[grid.Z], SY: n[grid.Z], Words: b.Cells()}
	l.Base = -l.Offset(b.Min)
	return l
}

// Padded returns the layout of b and a halo around it, for a field that stencils work on.
//
// Each row holds whole, aligned groups of four cells, which a GPU moves in one access. In rows of a cache line or
// more, lines start at multiples of 16 in z. Their strides also avoid multiples of large powers of
// two, which would make the rows of a stencil evict each other from the cache.
func Padded(b grid.Box, halo grid.Index) Layout {
	if b.Empty() {
		return Layout{}
	}
	b = b.Slab(grid.Z, b.Min[grid.Z]&^3, roundUp(b.Max[grid.Z], 4))
	halo[grid.Z] = roundUp(halo[grid.Z], 4)
	l := Layout{Box: b.Grow(halo)}
	n := l.Box.Size()
	l.SY = n[grid.Z]
	l.SX = n[grid.Y] * l.SY
	if b.Size()[grid.Z] >= cacheLine {
		l.SY = padStride(l.SY, 8)
		l.SX = n[grid.Y] * l.SY
		if n[grid.Y] > 1 {
			l.SX = padStride(l.SX, 2)
		}
	}
	// A vector load may start one cache line before the first row.
	lead := cacheLine + l.Box.Min[grid.Z]&(cacheLine-1)
	l.Base = lead - l.Offset(l.Box.Min)
	l.Words = lead + n[grid.X]*l.SX
	return l
}

// Interleaved is like Padded, for a field with several components. Each row holds one component after
// another, so the layout's box has that many times the depth. [Field.Component] picks one.
func Interleaved(b grid.Box, halo grid.Index, components int) Layout {
	l := Padded(b, halo)
	if b.Empty() {
		return l
	}
	lead := l.Offset(l.Box.Min)
	l.SX, l.SY = components*l.SX, components*l.SY
	l.Base += lead - l.Offset(l.Box.Min)
	l.Box.Max[grid.Z] = l.Box.Min[grid.Z] + l.SY
	l.Words = lead + l.Box.Size()[grid.X]*l.SX
	return l
}

// Packed returns the layout of the cells b after kernel.Pack has compressed them. Along z its box
// counts words, and not cells.
func Packed(b grid.Box) Layout {
	firstBlock := b.Min[grid.Z] / kernel.Block
	endBlock := roundUp(b.Max[grid.Z], kernel.Block) / kernel.Block
	return Dense(b.Slab(grid.Z, firstBlock*kernel.BlockWords, endBlock*kernel.BlockWords))
}

// Row returns a box of one row of n cells. Tables and lists of values have that shape.
func Row(n int) grid.Box { return grid.Box{Max: grid.Index{1, 1, n}} }

// padStride rounds words up to a whole number of cache lines that is not a multiple of period.
func padStride(words, period int) int {
	words = roundUp(words, cacheLine)
	if words%(period*cacheLine) == 0 {
		words += cacheLine
	}
	return words
}

// roundUp rounds n up to a multiple of the power of two m.
func roundUp(n, m int) int { return (n + m - 1) &^ (m - 1) }

// A Field is a layout placed in a buffer. Its Base counts from the buffer's start.
type Field struct {
	Layout
	Buffer Buffer
	// start is the word of the buffer at which the field's span begins.
	start int
}

// Place returns the field that has the layout l, and starts at word at of the span.
func (s Span) Place(l Layout, at int) Field {
	l.Base += s.Offset + at
	return Field{l, s.Buffer, s.Offset + at}
}

// Span returns all the field's memory, halo and padding included.
func (f Field) Span() Span { return Span{f.Buffer, f.start, f.Words} }

// Plane returns f shifted along x, so that its plane x has the index 0.
func (f Field) Plane(x int) Field {
	f.Base += x * f.SX
	return f
}

// Component returns component i of a field whose layout is [Interleaved] with that many.
func (f Field) Component(i, components int) Field { return f.Lifted(i * f.SY / components) }

// Lifted returns f shifted along z, so that its depth z + rows has the index z.
func (f Field) Lifted(rows int) Field {
	f.Base += rows
	return f
}

// Slice returns that many words of s, starting at its word at.
func (s Span) Slice(at, words int) Span { return Span{s.Buffer, s.Offset + at, words} }

// Address returns a span of CUDA memory as a slice that only a CUDA-aware
// library may use: the host cannot read it. It is nil for other memory.
func (s Span) Address() []byte {
	b, ok := s.Buffer.(interface{ Address() uintptr })
	if !ok || b.Address() == 0 {
		return nil
	}
	address := b.Address() + uintptr(4*s.Offset)
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), 4*s.Words)
}
