package main

import (
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// printable replaces each control character of s, other than tabs and line ends, with \uXXXX.
// Names and text in any output may come from users' files, and must not be able to send commands
// to a terminal. JSON has the same escape, so a JSON document keeps its meaning.
// A byte that is not UTF-8 becomes \xXX.
func printable(s string) string { return escape(s, false) }

// printableScript is like [printable], but keeps the bytes that are letters and signs in Latin-1,
// so that the paths in a script still lead to their files.
func printableScript(s string) string { return escape(s, true) }

func escape(s string, keepLatin1 bool) string {
	var safe strings.Builder
	for s = strings.ReplaceAll(s, "\r\n", "\n"); s != ""; {
		r, size := utf8.DecodeRuneInString(s)
		notUTF8 := r == utf8.RuneError && size == 1
		control := unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
		switch {
		case notUTF8 && (!keepLatin1 || unicode.IsControl(rune(s[0]))):
			fmt.Fprintf(&safe, `\x%02x`, s[0])
		case control && r != '\n' && r != '\t':
			fmt.Fprintf(&safe, `\u%04x`, r)
		default:
			safe.WriteString(s[:size])
		}
		s = s[size:]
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
