package segy

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

// The textual file header is 40 lines of 80 characters, with nothing between them.
const textLines, textLineWidth = 40, 80

func isPrintableASCII(r rune) bool { return ' ' <= r && r <= '~' }

// decodeText returns the lines of a textual file header. No field says whether it is in EBCDIC or in
// ASCII, so the commoner of their two blanks decides. Anything but printable ASCII becomes a blank,
// which makes the lines safe to show on a terminal.
func decodeText(header []byte) []string {
	const ebcdicBlank = 0x40
	ebcdic := bytes.Count(header, []byte{ebcdicBlank}) > bytes.Count(header, []byte{' '})
	var lines []string
	for stored := range slices.Chunk(header, textLineWidth) {
		var line [textLineWidth]byte
		for i, c := range stored {
			r := rune(c)
			if ebcdic {
				r = charmap.CodePage037.DecodeByte(c)
			}
			if !isPrintableASCII(r) {
				r = ' '
			}
			line[i] = byte(r)
		}
		lines = append(lines, strings.TrimRight(string(line[:]), " "))
	}
	return lines
}

// formatText lays text out as a textual file header, in ASCII. Each line starts with its number, as
// in "C 1 ", and the last two are those that revision 1 asks for.
func formatText(text []string) string {
	const width, freeLines = textLineWidth - len("C 1 "), textLines - 2
	var lines []string
	for _, line := range text {
		line = strings.Map(invariant, line)
		for len(line) > width {
			lines = append(lines, line[:width])
			line = line[width:]
		}
		lines = append(lines, line)
	}
	lines = slices.Concat(lines, make([]string, freeLines))[:freeLines] // Pad or cut.
	lines = append(lines, "SEG Y REV1", "END TEXTUAL HEADER")

	var header strings.Builder
	for i, line := range lines {
		fmt.Fprintf(&header, "C%2d %-*s", i+1, width, line)
	}
	return header.String()
}

// invariant returns r if the common EBCDIC code pages all store it as the same byte, and otherwise
// the nearest character that they do. A file does not say which code page it uses.
func invariant(r rune) rune {
	switch r {
	case '[', '{':
		return '('
	case ']', '}':
		return ')'
	case '\\', '|':
		return '/'
	case '`':
		return '\''
	case '!':
		return '.'
	case '×':
		return 'x'
	}
	if !isPrintableASCII(r) || strings.ContainsRune("#$@^~", r) {
		return '?'
	}
	return r
}
