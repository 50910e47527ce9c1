package numtable

import (
	"encoding/csv"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// maxFields is how many fields of a line are kept. It bounds the memory that a long line takes.
const maxFields = 1 << 19

// A line is one line of a table, cut into fields.
type line struct {
	// number counts from 1.
	number int
	text   string
	// isComment says that the whole line is a comment, so that it has no fields.
	isComment bool
	// separator is ';', ',', '\t' or ' '. Only the first two can enclose an empty field.
	separator rune
	fields    []string
}

// field returns a field by its place, or "" if the line ends before it.
func (l line) field(place int) string {
	if place >= len(l.fields) {
		return ""
	}
	return l.fields[place]
}

// width returns the number of fields up to the last that is meant as a number.
func (l line) width() int {
	for place, field := range slices.Backward(l.fields) {
		if meantAsNumber(field) {
			return place + 1
		}
	}
	return 0
}

var (
	// spreadsheetError matches what a spreadsheet writes in a cell that it cannot compute.
	spreadsheetError = regexp.MustCompile(`^#(N/A|[A-Z/0]+[!?])`)
	quoted           = regexp.MustCompile(`"[^"]*"`)
)

func parseLine(number int, text string) line {
	content := text
	if i := strings.IndexAny(text, "#%"); i >= 0 && !spreadsheetError.MatchString(text[i:]) {
		content = text[:i]
	}
	if strings.HasPrefix(content, "```") { // A table that is copied from Markdown lies between such lines.
		return line{}
	}
	l := line{number: number, text: text, separator: separatorOf(content)}
	l.isComment = len(content) < len(text) && strings.TrimSpace(content) == ""
	l.fields = split(content, l.separator)
	return l
}

// separatorOf returns what separates the fields of a line. That is the comma only if it cannot be a
// decimal comma, between fields that something else separates.
func separatorOf(content string) rune {
	if strings.Contains(content, `"`) {
		content = quoted.ReplaceAllString(content, "0")
	}
	content = strings.TrimSpace(content)
	switch {
	case strings.Contains(content, ";"):
		return ';'
	case strings.Contains(content, "\t"):
		return '\t'
	case !strings.Contains(content, ","):
		return ' '
	case !strings.ContainsFunc(content, unicode.IsSpace):
		return ','
	}
	for word := range strings.FieldsSeq(content) {
		if word = strings.Trim(word, ","); strings.Contains(word, ",") && !isNumber(word) {
			return ','
		}
	}
	return ' '
}

// split cuts a line without its comment into fields, and leaves out empty ones at its end.
func split(content string, separator rune) []string {
	keepsEmpty := separator == ';' || separator == ','
	var fields []string
	for field := range cells(content, separator) {
		field = strings.TrimSpace(field)
		if !keepsEmpty {
			field = strings.Trim(field, ",")
		}
		switch {
		case len(fields) >= maxFields:
			return fields
		case separator != ';' && areSeveralNumbers(field): // Two kinds of separator are mixed.
			fields = append(fields, split(field, ' ')...)
		case field != "" || keepsEmpty:
			fields = append(fields, field)
		}
	}
	for len(fields) > 0 && fields[len(fields)-1] == "" {
		fields = fields[:len(fields)-1]
	}
	return fields
}

// cells yields the parts of a line between its separators, without their quotes.
func cells(content string, separator rune) iter.Seq[string] {
	if strings.Contains(content, `"`) && strings.Count(content, string(separator)) < maxFields {
		r := csv.NewReader(strings.NewReader(strings.TrimSpace(content)))
		r.Comma, r.LazyQuotes, r.TrimLeadingSpace = separator, true, true
		if record, err := r.Read(); err == nil {
			return slices.Values(record)
		}
	}
	if separator == ' ' {
		return strings.FieldsSeq(content)
	}
	return strings.SplitSeq(content, string(separator))
}

// areSeveralNumbers reports whether a field is numbers with blanks between them.
func areSeveralNumbers(field string) bool {
	if !strings.Contains(field, " ") {
		return false
	}
	for word := range strings.FieldsSeq(field) {
		if !isNumber(strings.Trim(word, ",")) {
			return false
		}
	}
	return true
}
