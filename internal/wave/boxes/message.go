package boxes

import (
	"encoding/binary"
	"slices"

	"rtm.example/rtm/grid"
)

// A message is a list of integers, which travel as varints. A tree has thousands of small ones,
// and gob would describe their types anew in each.
type message []int

func (m message) appendTo(b []byte) []byte {
	for _, v := range m {
		b = binary.AppendVarint(b, int64(v))
	}
	return b
}

func parse(b []byte) message {
	m := make(message, 0, len(b))
	for v, n := binary.Varint(b); n > 0; v, n = binary.Varint(b) {
		m, b = append(m, int(v)), b[n:]
	}
	return m
}

const boxLength = 6

func (m message) with(b grid.Box) message { return append(append(m, b.Min[:]...), b.Max[:]...) }

func (m message) box() (grid.Box, message) {
	return grid.Box{Min: grid.Index(m), Max: grid.Index(m[3:])}, m[boxLength:]
}

func (s signature) message() message {
	return slices.Concat(message{}.with(s.box), s.planes[grid.X], s.planes[grid.Y], s.planes[grid.Z])
}

func (m message) signature() (s signature) {
	s.box, m = m.box()
	for a, n := range s.box.Size() {
		s.planes[a], m = m[:n], m[n:]
	}
	return s
}

func (v verdict) message() message {
	m := make(message, 1, 1+boxLength*len(v.boxes))
	if v.cut {
		m[0] = 1
	}
	for _, b := range v.boxes {
		m = m.with(b)
	}
	return m
}

func (m message) verdict() verdict {
	v := verdict{m[0] == 1, make([]grid.Box, len(m)/boxLength)}
	m = m[1:]
	for i := range v.boxes {
		v.boxes[i], m = m.box()
	}
	return v
}
