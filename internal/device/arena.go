package device

import "fmt"

// An Arena hands out a device's memory for the length of one shot. It keeps the
// memory between shots, so a survey pays for its pages once and stays flat.
type Arena struct {
	device   Device
	reserved int // words expected in all, less those allocated
	blocks   []block
	taken    int // words handed out since the last Reset
	err      error
}

type block struct {
	buffer     Buffer
	used, size int
}

// NewArena returns an arena that expects to hold that many words.
// It allocates on first use, and grows if the figure was too low.
func NewArena(d Device, words int) *Arena { return &Arena{device: d, reserved: words} }

// CountWords returns the device memory that a function takes from an arena, without allocating
// any. The spans that the function gets have no buffer. Memory estimates use it to run the very
// code that allocates, so that the two cannot disagree.
func CountWords(allocate func(*Arena)) int {
	var counting Arena
	allocate(&counting)
	return counting.Taken()
}

// Taken returns the words that have been handed out since the last Reset.
func (a *Arena) Taken() int { return a.taken }

// Footprint returns the words of an arena that a span of n words uses up. The extra
// line lets vector loads run past a row's end, and staggers equal fields in the caches.
func Footprint(n int) int {
	if n == 0 {
		return 0
	}
	return roundUp(n, line) + line
}

// Take returns a span with undefined contents. If that fails, Err says why.
func (a *Arena) Take(words int) Span {
	if words == 0 || a.err != nil {
		return Span{}
	}
	n := Footprint(words)
	a.taken += n
	if a.device == nil {
		return Span{Words: words} // the arena only counts
	}
	for i := range a.blocks {
		if b := &a.blocks[i]; b.used+n <= b.size {
			b.used += n
			return Span{b.buffer, b.used - n, words}
		}
	}
	size := a.reserved
	if limit := a.device.Info().MaxAlloc / 4; limit > 0 {
		size = min(size, limit)
	}
	size = max(size, n)
	buffer, err := a.device.Alloc(size)
	if err != nil {
		a.err = fmt.Errorf("allocating %d MiB of memory on %s: %w", size>>18, a.device.Info().Name, err)
		return Span{}
	}
	a.reserved -= size
	a.blocks = append(a.blocks, block{buffer, n, size})
	return Span{buffer, 0, words}
}

// Field returns a field with undefined contents.
func (a *Arena) Field(l Layout) Field { return a.Take(l.Words).Place(l, 0) }

// Err returns the first failure to allocate. Spans must not be used before it is checked.
func (a *Arena) Err() error { return a.err }

// Reset takes every span back.
func (a *Arena) Reset() {
	a.taken = 0
	for i := range a.blocks {
		a.blocks[i].used = 0
	}
}

// Close frees the memory.
func (a *Arena) Close() {
	for _, b := range a.blocks {
		b.buffer.Free()
	}
	a.blocks = nil
}
