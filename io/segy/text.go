package segy

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

// lines decodes a textual header. No field says whether it is EBCDIC or ASCII, but its blanks do.
// What is not printable ASCII becomes a blank, so the lines are safe to show.
func lines(text []byte) (all []string) {
	const width, blankInEBCDIC = 80, 0x40
	ebcdic := bytes.Count(text, []byte{blankInEBCDIC}) > bytes.Count(text, []byte{' '})
	for card := range slices.Chunk(text, width) {
		var line [width]byte
		for i, c := range card {
			r := rune(c)
			if ebcdic {
				r = charmap.CodePage037.DecodeByte(c)
			}
			if r < ' ' || r > '~' {
				r = ' '
			}
			line[i] = byte(r)
		}
		all = append(all, strings.TrimRight(string(line[:]), " "))
	}
	return all
}
