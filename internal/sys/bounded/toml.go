package bounded

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
)

// Limits of a TOML text. The parser keeps the full dotted name of every key and of each table above it, so its time
// and memory grow as the product of the keys, their depth and the length of their names.
const (
	deepestTOML    = 16        // levels of tables and lists
	longestTOMLKey = 512       // bytes, with the names of the tables that hold it
	mostTOMLKeys   = 20_000    // keys and tables
	mostTOMLValues = 1_500_000 // entries of all lists
)

// A TOMLError says which limit a TOML text exceeds, and where.
type TOMLError struct {
	Line   int
	Reason string
}

func (e *TOMLError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

// CheckTOML returns a [*TOMLError] if a text is too deep or too long to be parsed safely. It takes one pass, and
// leaves faults of syntax to the parser, which stops at the first of them.
func CheckTOML(text string) error {
	s := tomlScanner{inKey: true}
	for at := 0; at < len(text); {
		token := tomlToken(text[at:])
		s.take(token)
		if reason := s.excess(); reason != "" {
			return &TOMLError{Line: 1 + strings.Count(text[:at], "\n"), Reason: reason}
		}
		at += len(token)
	}
	return nil
}

// A tomlPath measures the way from the top of a TOML text to a value.
type tomlPath struct{ depth, nameBytes int }

// A tomlBracket is a list or an inline table that is not yet closed.
type tomlBracket struct {
	path   tomlPath // at which each of its entries starts
	isList bool
}

// A tomlScanner follows the structure of a TOML text without keeping its contents.
type tomlScanner struct {
	path, table     tomlPath // of the current place, and of the last table header
	open            []tomlBracket
	inKey, inHeader bool
	keys, values    int
}

func (s *tomlScanner) take(token string) {
	switch c := token[0]; {
	case c == ' ' || c == '\t' || c == '\r' || c == '#':
	case c == '\n':
		if len(s.open) == 0 {
			s.path, s.inKey, s.inHeader = s.table, true, false
		}
	case s.inKey && c != '}':
		s.takeInKey(token)
	default:
		s.takeInValue(c)
	}
}

func (s *tomlScanner) takeInKey(token string) {
	switch token[0] {
	case '[':
		s.path, s.inHeader = tomlPath{}, true
	case '.':
		s.path.depth++
		s.keys++
	case '=', ']':
		s.path.depth++
		s.keys++
		s.inKey = false
		if s.inHeader {
			s.table = s.path
		}
	default:
		s.path.nameBytes += len(token)
	}
}

func (s *tomlScanner) takeInValue(c byte) {
	last := len(s.open) - 1
	switch {
	case c == '[':
		s.path.depth++
		s.values++
		s.open = append(s.open, tomlBracket{path: s.path, isList: true})
	case c == '{':
		s.keys++
		s.open = append(s.open, tomlBracket{path: s.path})
		s.inKey = true
	case c == ',' && last >= 0:
		s.values++
		s.path, s.inKey = s.open[last].path, !s.open[last].isList
	case (c == ']' || c == '}') && last >= 0:
		s.open, s.inKey = s.open[:last], false
	}
}

// excess describes the limit that has been passed, with the cure, or returns "".
func (s *tomlScanner) excess() string {
	switch {
	case s.path.depth > deepestTOML:
		return fmt.Sprintf("tables, dotted keys and lists are nested over %d deep; no key needs that, so check the brackets",
			deepestTOML)
	case s.path.nameBytes > longestTOMLKey:
		return fmt.Sprintf("a key's name is over %d bytes long; write key = value, and start a comment with #", longestTOMLKey)
	case s.keys > mostTOMLKeys:
		return fmt.Sprintf("there are over %s keys and tables; remove those that are not used", humanize.Comma(mostTOMLKeys))
	case s.values > mostTOMLValues:
		return fmt.Sprintf("the lists have over %s entries; shorten them", humanize.Comma(mostTOMLValues))
	}
	return ""
}

// tomlToken returns the comment or string with which a text starts, or else its first byte.
func tomlToken(text string) string {
	switch text[0] {
	case '#':
		comment, _, _ := strings.Cut(text, "\n")
		return comment
	case '"', '\'':
		return text[:tomlStringLength(text)]
	}
	return text[:1]
}

// tomlStringLength returns the length, with its quotes, of the string with which a text starts.
func tomlStringLength(text string) int {
	quote := text[0]
	delimiter := text[:1]
	if len(text) >= 3 && text[1] == quote && text[2] == quote {
		delimiter = text[:3]
	}
	multiline := len(delimiter) == 3
	for at := len(delimiter); at < len(text); at++ {
		switch {
		case text[at] == '\\' && quote == '"':
			at++
		case text[at] == '\n' && !multiline:
			return at
		case strings.HasPrefix(text[at:], delimiter):
			end := at + len(delimiter)
			for multiline && end < len(text) && text[end] == quote { // its contents may end in quotes
				end++
			}
			return end
		}
	}
	return len(text)
}
