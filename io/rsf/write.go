package rsf

import (
	"fmt"
	"io"
	"math"
	"strings"
	"unicode"

	"rtm.example/rtm/internal/sys/packed"
)

// A Writer writes one file that holds both the header and its little-endian float32 samples.
type Writer struct{ stream *packed.Stream }

// NewWriter writes the header of an array with the given axes, fastest first.
// The notes become lines of its history.
func NewWriter(w io.Writer, axes []Axis, notes ...string) (*Writer, error) {
	if len(axes) == 0 || len(axes) > maxAxes {
		return nil, fmt.Errorf("RSF holds 1 to %d axes, not %d", maxAxes, len(axes))
	}
	var text strings.Builder
	for _, note := range notes {
		fmt.Fprintln(&text, inert(note))
	}
	var shape []int
	for k, a := range axes {
		if sum := a.Origin + a.Step; a.N < 1 || math.IsNaN(sum) || math.IsInf(sum, 0) {
			return nil, fmt.Errorf("axis %d has n=%d o=%g d=%g; RSF needs a positive length and finite positions", k+1, a.N, a.Origin, a.Step)
		}
		shape = append(shape, a.N)
		fmt.Fprintf(&text, "\tn%[1]d=%[2]d\n\to%[1]d=%[3]v\n\td%[1]d=%[4]v\n\tlabel%[1]d=\"%[5]s\"\n\tunit%[1]d=\"%[6]s\"\n",
			k+1, a.N, a.Origin, a.Step, inert(a.Label), inert(a.Unit))
	}
	text.WriteString("\tdata_format=\"native_float\"\n\tesize=4\n\tin=\"stdin\"\n\n" + separator)
	if text.Len() > maxHeader {
		return nil, fmt.Errorf("a header of %d bytes is too long; give fewer notes", text.Len())
	}
	stream, err := packed.NewStream(w, []byte(text.String()), shape)
	if err != nil {
		return nil, err
	}
	return &Writer{stream}, nil
}

// inert replaces what a reader would take for a key, the end of a string or the end of the header.
func inert(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '=':
			return ':'
		case r == '"':
			return '\''
		case !unicode.IsPrint(r):
			return '?'
		}
		return r
	}, text)
}

// Write appends samples, first axis fastest.
func (w *Writer) Write(values []float32) error { return w.stream.Write(values) }

// Close reports whether the whole array was written. It does not close the underlying writer.
func (w *Writer) Close() error { return w.stream.Close() }
