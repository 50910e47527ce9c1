package npy

import (
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	"rtm.example/rtm/internal/packed"
)

// A Writer writes a little-endian float32 array in C order, a part at a time.
type Writer struct {
	w    io.Writer
	left int64
}

// NewWriter writes the header of an array with the given shape.
func NewWriter(w io.Writer, shape []int) (*Writer, error) {
	const maxAxes, alignment = 64, 64
	bytes, ok := packed.Bytes(shape, 4)
	if !ok || len(shape) > maxAxes {
		return nil, fmt.Errorf("%v is not the shape of an array", shape)
	}
	var lengths strings.Builder
	for _, n := range shape {
		fmt.Fprintf(&lengths, "%d,", n)
	}
	text := fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%s), }", &lengths)
	header := []byte(magic + "\x01\x00")
	text += strings.Repeat(" ", alignment-1-(len(header)+2+len(text))%alignment) + "\n"
	header = binary.LittleEndian.AppendUint16(header, uint16(len(text)))
	if _, err := w.Write(append(header, text...)); err != nil {
		return nil, err
	}
	return &Writer{w, bytes / 4}, nil
}

// Write appends elements, last axis fastest.
func (w *Writer) Write(values []float32) error {
	if int64(len(values)) > w.left {
		return fmt.Errorf("%d values were given, but the array has room for %d more", len(values), w.left)
	}
	w.left -= int64(len(values))
	return binary.Write(w.w, binary.LittleEndian, values)
}

// Close reports whether the whole array was written. It does not close the underlying writer.
func (w *Writer) Close() error {
	if w.left > 0 {
		return fmt.Errorf("the array lacks its last %d values", w.left)
	}
	return nil
}
