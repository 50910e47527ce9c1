package npy

import (
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	"rtm.example/rtm/internal/sys/packed"
)

// A Writer writes a little-endian float32 array in C order, a part at a time.
type Writer struct{ stream *packed.Stream }

// NewWriter writes the header of an array with the given shape.
func NewWriter(w io.Writer, shape []int) (*Writer, error) {
	const maxAxes, alignment = 64, 64
	if len(shape) > maxAxes {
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
	stream, err := packed.NewStream(w, append(header, text...), shape)
	if err != nil {
		return nil, err
	}
	return &Writer{stream}, nil
}

// Write appends elements, last axis fastest.
func (w *Writer) Write(values []float32) error { return w.stream.Write(values) }

// Close reports whether the whole array was written. It does not close the underlying writer.
func (w *Writer) Close() error { return w.stream.Close() }
