package shell

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ScriptWords is like [Words], for a script that may be shown on a terminal. It writes a word that
// has control characters in bash's form $'...', which spells them out.
func ScriptWords(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if IsPrintable(word) {
			quoted[i] = Words(word)
		} else {
			quoted[i] = spellOut(word)
		}
	}
	return strings.Join(quoted, " ")
}

// IsPrintable reports whether each character of a word can be shown as it is. A byte that is not
// UTF-8 is taken for Latin-1.
func IsPrintable(word string) bool {
	for word != "" {
		r, size := utf8.DecodeRuneInString(word)
		if size == 1 {
			r = rune(word[0])
		}
		if !unicode.IsGraphic(r) {
			return false
		}
		word = word[size:]
	}
	return true
}

// spellOut quotes a word in printable ASCII, which bash reads alike in every locale.
func spellOut(word string) string {
	var text strings.Builder
	for _, c := range []byte(word) {
		switch {
		case c == '\'' || c == '\\':
			fmt.Fprintf(&text, `\%c`, c)
		case c < ' ' || c > '~':
			fmt.Fprintf(&text, `\x%02x`, c)
		default:
			text.WriteByte(c)
		}
	}
	return "$'" + text.String() + "'"
}
