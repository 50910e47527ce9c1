package device

import (
	"unsafe"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// line is the number of words in a cache line.
const line = 16

// A Layout says where the cells of a box lie in a span: cell (x, y, z) is
// word Base + x·SX + y·SY + z. Indices are global, so Base may be negative.
type Layout struct {
	Box          grid.Box // halo included
	Base, SX, SY int
	Words        int
}

// Offset returns the word that holds cell i.
func (l Layout) Offset(i grid.Index) int {
	return l.Base + i[grid.X]*l.SX + i[grid.Y]*l.SY + i[grid.Z]
}

// Dense returns the layout of a grid.Block: no halo and no padding.
func Dense(b grid.Box) Layout {
	if b.Empty() {
		return Layout{}
	}
	n := b.Size()
	l := Layout{Box: b, SX: n[grid.Y] * n[grid.Z], SY: n[grid.Z], Words: b.Cells()}
	l.Base = -l.Offset(b.Min)
	return l
}

// Padded returns the layout of b and its halo that stencils need. Rows hold
// whole aligned groups of four cells, which a GPU moves at once. In long rows, cache lines
// start at multiples of 16 in z, and the strides avoid the powers of two that make caches thrash.
func Padded(b grid.Box, halo grid.Index) Layout {
	if b.Empty() {
		return Layout{}
	}
	b = b.Slab(grid.Z, b.Min[grid.Z]&^3, roundUp(b.Max[grid.Z], 4))
	halo[grid.Z] = roundUp(halo[grid.Z], 4)
	l := Layout{Box: b.Grow(halo)}
	n := l.Box.Size()
	l.SY, l.SX = n[grid.Z], n[grid.Y]*n[grid.Z]
	if l.SY > 4*line {
		l.SY = skewed(l.SY, 8)
		l.SX = n[grid.Y] * l.SY
		if n[grid.Y] > 1 {
			l.SX = skewed(l.SX, 2)
		}
	}
	lead := line + l.Box.Min[grid.Z]&(line-1) // a load may start a line before a row
	l.Base = lead - l.Offset(l.Box.Min)
	l.Words = lead + n[grid.X]*l.SX
	return l
}

// Packed returns the layout of what kernel.Pack makes of b.
func Packed(b grid.Box) Layout {
	first, end := b.Min[grid.Z]/kernel.Block, roundUp(b.Max[grid.Z], kernel.Block)/kernel.Block
	return Dense(b.Slab(grid.Z, first*kernel.BlockWords, end*kernel.BlockWords))
}

// Row returns the box of n cells that tables and lists of values use.
func Row(n int) grid.Box { return grid.Box{Max: grid.Index{1, 1, n}} }

// skewed rounds words up to a number of cache lines that period does not divide.
func skewed(words, period int) int {
	words = roundUp(words, line)
	if words%(period*line) == 0 {
		words += line
	}
	return words
}

// roundUp rounds n up to a multiple of the power of two m.
func roundUp(n, m int) int { return (n + m - 1) &^ (m - 1) }

// A Field is a layout placed in a buffer. Its Base counts from the buffer's start.
type Field struct {
	Layout
	Buffer Buffer
	start  int
}

// Place lays l over the span, from its word at.
func (s Span) Place(l Layout, at int) Field {
	l.Base += s.Offset + at
	return Field{l, s.Buffer, s.Offset + at}
}

// Span returns all the field's memory, halo and padding included.
func (f Field) Span() Span { return Span{f.Buffer, f.start, f.Words} }

// Plane returns the view of f in which its plane x has the index 0.
func (f Field) Plane(x int) Field {
	f.Base += x * f.SX
	return f
}

// Slice returns that many words of s, from its word at.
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
