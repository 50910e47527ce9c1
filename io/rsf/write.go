package rsf

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"rtm.example/rtm/internal/sys/packed"
)

// A Writer writes one file that holds both the header and its little-endian float32 samples.
type Writer struct{ stream *packed.Stream }

// NewWriter writes the header of an array with the given axes, fastest first, and returns a writer
// for its samples. The notes become lines of the header's history.
func NewWriter(w io.Writer, axes []Axis, notes ...string) (*Writer, error) {
	if len(axes) == 0 || len(axes) > maxAxes {
		return nil, fmt.Errorf("RSF holds 1 to %d axes, not %d", maxAxes, len(axes))
	}
	var shape []int
	for i, a := range axes {
		if a.N < 1 || !finite(a.Origin+a.Step) {
			return nil, fmt.Errorf("axis %d has n=%d o=%g d=%g; RSF needs a positive length and finite positions",
				i+1, a.N, a.Origin, a.Step)
		}
		shape = append(shape, a.N)
	}
	text := formatHeader(axes, notes)
	if len(text) > maxHeaderSize {
		return nil, fmt.Errorf("a header of %d bytes is too long; give fewer notes", len(text))
	}
	stream, err := packed.NewStream(w, []byte(text), shape)
	if err != nil {
		return nil, err
	}
	return &Writer{stream}, nil
}

func formatHeader(axes []Axis, notes []string) string {
	var text strings.Builder
	for _, note := range notes {
		fmt.Fprintln(&text, sanitize(note))
	}
	for i, a := range axes {
		k := i + 1
		fmt.Fprintf(&text, "\tn%d=%d\n", k, a.N)
		fmt.Fprintf(&text, "\to%d=%v\n", k, a.Origin)
		fmt.Fprintf(&text, "\td%d=%v\n", k, a.Step)
		fmt.Fprintf(&text, "\tlabel%d=\"%s\"\n", k, sanitize(a.Label))
		fmt.Fprintf(&text, "\tunit%d=\"%s\"\n", k, sanitize(a.Unit))
	}
	text.WriteString("\tdata_format=\"native_float\"\n\tesize=4\n\tin=\"stdin\"\n\n" + endOfHeader)
	return text.String()
}

// sanitize replaces the characters that a reader would take for an entry, for the end of a string,
// or for the end of the header.
func sanitize(text string) string {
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

// Write appends samples, with the first axis fastest.
func (w *Writer) Write(values []float32) error { return w.stream.Write(values) }

// Close returns an error unless the whole array was written. It does not close the underlying writer.
func (w *Writer) Close() error { return w.stream.Close() }
