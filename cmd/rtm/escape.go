package main

import (
	"fmt"
	"io"
	"strings"
	"unicode"
)

// printable writes as \uXXXX what a terminal would obey instead of showing, but keeps tabs and line ends.
// That escape is JSON's too, so a document keeps its meaning.
func printable(s string) string {
	var safe strings.Builder
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// escaped passes on only what is [printable]. Names and text in any output may come from users' files.
type escaped struct{ io.Writer }

func (e escaped) Write(b []byte) (int, error) {
	if _, err := io.WriteString(e.Writer, printable(string(b))); err != nil {
		return 0, err
	}
	return len(b), nil
}
