package main

import (
	"fmt"
	"io"
	"strings"
	"unicode"
)

// printable replaces each control character of s, other than tabs and line ends, with \uXXXX.
// Names and text in any output may come from users' files, and must not be able to send commands
// to a terminal. JSON has the same escape, so a JSON document keeps its meaning.
func printable(s string) string {
	var safe strings.Builder
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		control := unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
		if control && r != '\n' && r != '\t' {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// An escapingWriter applies [printable] to everything that is written to it.
type escapingWriter struct{ io.Writer }

func (e escapingWriter) Write(b []byte) (int, error) {
	if _, err := io.WriteString(e.Writer, printable(string(b))); err != nil {
		return 0, err
	}
	return len(b), nil
}
