package boxes

import (
	"encoding/binary"
	"slices"

	"rtm.example/rtm/grid"
)

// A message is a list of integers, which travel as varints. A tree needs thousands of small messages,
// and gob would describe their types anew in each.
type message []int

func (m message) appendTo(b []byte) []byte {
	for _, v := range m {
		b = binary.AppendVarint(b, int64(v))
	}
	return b
}

func parseMessage(b []byte) message {
	m := make(message, 0, len(b))
	for {
		v, size := binary.Varint(b)
		if size <= 0 {
			return m
		}
		m = append(m, int(v))
		b = b[size:]
	}
}

// boxLength is the number of integers that a box takes: its Min, and then its Max.
const boxLength = 6

// withBox appends a box to m.
func (m message) withBox(b grid.Box) message {
	m = append(m, b.Min[:]...)
	return append(m, b.Max[:]...)
}

// cutBox returns the box with which m starts, and the rest of m.
func (m message) cutBox() (grid.Box, message) {
	return grid.Box{Min: grid.Index(m), Max: grid.Index(m[3:])}, m[boxLength:]
}

// message encodes a signature as its box, and then the counts along each axis.
func (s signature) message() message {
	return slices.Concat(message{}.withBox(s.box), s.planes[grid.X], s.planes[grid.Y], s.planes[grid.Z])
}

// signature decodes a signature, which shares the memory of m.
func (m message) signature() signature {
	box, counts := m.cutBox()
	s := signature{box: box}
	for a, n := range box.Size() {
		s.planes[a] = counts[:n]
		counts = counts[n:]
	}
	return s
}

// message encodes a decision as 1 for a cut or else 0, and then its boxes.
func (d decision) message() message {
	m := make(message, 1, 1+boxLength*len(d.boxes))
	if d.cut {
		m[0] = 1
	}
	for _, b := range d.boxes {
		m = m.withBox(b)
	}
	return m
}

// decision decodes a decision.
func (m message) decision() decision {
	d := decision{cut: m[0] == 1, boxes: make([]grid.Box, len(m)/boxLength)}
	rest := m[1:]
	for i := range d.boxes {
		d.boxes[i], rest = rest.cutBox()
	}
	return d
}
