package numtable

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"rtm.example/rtm/internal/sys/unit"
)

// A Column is a column of numbers.
type Column struct {
	// Title is in lower case and without the unit. It is "" if the heading gives none.
	Title string
	Unit  unit.Unit
	// First is the number in the first row, or 0 if that is damaged.
	First float64

	// place counts the fields of a row from 0.
	place int
}

// Find returns the index of the first column whose title has one of the words, or −1 if none has. It
// tries the words in order.
func (t *Table) Find(words ...string) int {
	for _, word := range words {
		i := slices.IndexFunc(t.Columns, func(c Column) bool {
			return slices.Contains(strings.FieldsFunc(c.Title, func(r rune) bool { return !unicode.IsLetter(r) }), word)
		})
		if i >= 0 {
			return i
		}
	}
	return -1
}

// startsRows reports whether the first of some lines is the first row of a table, and not a line of its
// heading. A line that mixes words with numbers is a row if the following ones have numbers in the same
// places, and if it has two numbers or lies under a title for each field.
func startsRows(previous line, lines []line) bool {
	first := lines[0]
	numbers, words := 0, 0
	for _, field := range first.fields {
		switch {
		case meantAsNumber(field):
			numbers++
		case field != "":
			words++
		}
	}
	if !slices.ContainsFunc(first.fields, isNumber) {
		return false
	}
	if words == 0 {
		return true
	}
	for _, next := range lines[1:] {
		for place, field := range first.fields {
			if next.width() != first.width() || isNumber(field) && !meantAsNumber(next.field(place)) {
				return false
			}
		}
	}
	underTitles := len(previous.fields) == len(first.fields) && previous.width() == 0
	return numbers >= 2 || underTitles
}

// describeColumns finds the columns of numbers in the first rows, and their titles in the heading.
func (t *Table) describeColumns() {
	first := t.ahead[0]
	t.width = first.width()
	titles, units := t.titlesOf(first)
	if titles != nil && (first.separator == ';' || first.separator == ',') {
		t.namedFields = len(titles)
	}
	t.Columns = make([]Column, 0, t.width)
	for place := range max(t.width, t.namedFields) {
		if !slices.ContainsFunc(t.ahead, func(l line) bool { return meantAsNumber(l.field(place)) }) {
			continue
		}
		c := Column{place: place}
		c.First, _, _ = parseNumber(first.field(place))
		if titles != nil {
			c.Title, c.Unit = unit.InLabel(titles[place])
		}
		if place < len(units) && units[place].Quantity != unit.Unknown {
			c.Unit = units[place]
		}
		t.Columns = append(t.Columns, c)
	}
}

// titlesOf returns a title for each field of a row, from the end of the heading, or nil. The last line
// of the heading may give the units, under the titles.
func (t *Table) titlesOf(row line) (titles []string, units []unit.Unit) {
	for _, text := range slices.Backward(t.Heading[max(0, len(t.Heading)-3):]) {
		fields := splitTitles(text, row.separator)
		var asUnits []unit.Unit
		for _, field := range fields {
			asUnits = append(asUnits, unit.Parse(strings.Trim(field, "()[]")))
		}
		hasEmptyFields := row.separator == ';' || row.separator == ','
		switch {
		case strings.Trim(text, "#%-=_ \t") == "": // This is a rule under the titles.
		case len(fields) < row.width() || len(fields) > len(row.fields) && !hasEmptyFields:
			return nil, units
		case units == nil && slices.ContainsFunc(asUnits, func(u unit.Unit) bool { return u.Quantity != unit.Unknown }):
			units = asUnits
		default:
			return fields, units
		}
	}
	return nil, units
}

// titleWithUnit matches a title in a line of blanks, together with any unit in brackets after it.
var titleWithUnit = regexp.MustCompile(`"[^"]*"|[(\[][^\s,]*|[^\s,(\[]+(\s*[(\[][^)\]]*[)\]])?`)

// splitTitles cuts a line of the heading, which may be a comment, as the rows are cut.
func splitTitles(text string, separator rune) []string {
	text = strings.TrimLeft(text, "#% ")
	if separator != ' ' && strings.ContainsRune(text, separator) {
		return split(text, separator)
	}
	titles := titleWithUnit.FindAllString(text, maxFields)
	for i, title := range titles {
		titles[i] = strings.Trim(title, `"`)
	}
	return titles
}
