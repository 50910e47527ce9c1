package bounded

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
)

// These are the limits of a TOML text. The parser keeps the full dotted name of every key, and of
// each table above it. Its time and memory therefore grow as the product of the number of keys,
// their depth and the length of their names.
const (
	// maxTOMLDepth counts levels of tables and lists.
	maxTOMLDepth = 16
	// maxTOMLKeyBytes includes the names of the tables that hold the key.
	maxTOMLKeyBytes = 512
	// maxTOMLKeys counts keys and tables.
	maxTOMLKeys = 20_000
	// maxTOMLValues counts the entries of all lists.
	maxTOMLValues = 1_500_000
)

// A TOMLError says which limit a TOML text exceeds, and where.
type TOMLError struct {
	Line   int
	Reason string
}

func (e *TOMLError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

// CheckTOML returns a [*TOMLError] if a text is too deep or too long to be parsed safely. It takes
// one pass, and leaves errors of syntax to the parser, which stops at the first of them.
func CheckTOML(text string) error {
	s := tomlScanner{inKey: true}
	for at := 0; at < len(text); {
		token := tomlToken(text[at:])
		s.scan(token)
		if reason := s.exceededLimit(); reason != "" {
			return &TOMLError{Line: 1 + strings.Count(text[:at], "\n"), Reason: reason}
		}
		at += len(token)
	}
	return nil
}

// A tomlPath measures the dotted path to a value. For a.bc = [1], the path to the 1 has a depth of
// three, and three bytes of names.
type tomlPath struct{ depth, nameBytes int }

// A tomlBracket is a list or an inline table that is not yet closed.
type tomlBracket struct {
	// path is where each of its entries starts.
	path   tomlPath
	isList bool
}

// A tomlScanner follows the structure of a TOML text without keeping its contents.
type tomlScanner struct {
	// path leads to the current token, and table to the latest [table] header.
	path, table tomlPath
	open        []tomlBracket
	// inKey reports that the current token is part of a key, and inHeader that the key is a header.
	inKey, inHeader bool
	// keys and values count what has been scanned so far.
	keys, values int
}

func (s *tomlScanner) scan(token string) {
	c := token[0]
	switch {
	case c == ' ' || c == '\t' || c == '\r' || c == '#':
		// Space and comments change nothing.
	case c == '\n':
		if len(s.open) == 0 {
			s.path = s.table
			s.inKey = true
			s.inHeader = false
		}
	case s.inKey && c != '}':
		s.scanKey(token)
	default:
		s.scanValue(c)
	}
}

func (s *tomlScanner) scanKey(token string) {
	switch token[0] {
	case '[':
		s.path = tomlPath{}
		s.inHeader = true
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

func (s *tomlScanner) scanValue(c byte) {
	innermost := len(s.open) - 1
	switch {
	case c == '[':
		s.path.depth++
		s.values++
		s.open = append(s.open, tomlBracket{path: s.path, isList: true})
	case c == '{':
		s.keys++
		s.open = append(s.open, tomlBracket{path: s.path})
		s.inKey = true
	case c == ',' && innermost >= 0:
		s.values++
		s.path = s.open[innermost].path
		s.inKey = !s.open[innermost].isList
	case (c == ']' || c == '}') && innermost >= 0:
		s.open = s.open[:innermost]
		s.inKey = false
	}
}

// exceededLimit describes the limit that the text has exceeded, with the remedy, or returns "".
func (s *tomlScanner) exceededLimit() string {
	switch {
	case s.path.depth > maxTOMLDepth:
		return fmt.Sprintf("tables, dotted keys and lists are nested over %d deep; "+
			"no key needs that, so check the brackets", maxTOMLDepth)
	case s.path.nameBytes > maxTOMLKeyBytes:
		return fmt.Sprintf("a key's name is over %d bytes long; "+
			"write key = value, and start a comment with #", maxTOMLKeyBytes)
	case s.keys > maxTOMLKeys:
		return fmt.Sprintf("there are over %s keys and tables; remove those that are not used",
			humanize.Comma(maxTOMLKeys))
	case s.values > maxTOMLValues:
		return fmt.Sprintf("the lists have over %s entries; shorten them", humanize.Comma(maxTOMLValues))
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
			// The contents of a multi-line string may themselves end in quotes.
			for multiline && end < len(text) && text[end] == quote {
				end++
			}
			return end
		}
	}
	return len(text)
}
