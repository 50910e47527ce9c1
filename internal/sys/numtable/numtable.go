// Package numtable parses text tables of numbers, as spreadsheets and processing programs export
// them.
//
// A table has any number of title lines, and then rows that all hold the same count of numbers.
// Blanks, commas or semicolons separate the numbers, which may be quoted. A number may have
// Fortran's exponent letter D, or the typographic minus sign.
package numtable

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// These are the faults that a row can have. The caller adds the file, the line and the remedy.
var (
	ErrNotANumber   = errors.New("the row holds something other than numbers")
	ErrDecimalComma = errors.New("the row has a comma inside a number")
	ErrColumnCount  = errors.New("the row has more or fewer numbers than the first")
)

// A Syntax holds the rules that differ from one kind of table to another.
type Syntax struct {
	// Comments lists the characters that start a comment.
	Comments string
	// DecimalComma reads 7,5 as 7.5 on a line where something else separates the numbers. Without
	// it such a line is refused, since its comma might also separate thousands.
	DecimalComma bool
	// StrictTitles refuses a title that starts with a number or ends in two, as a damaged first row.
	StrictTitles bool
	// MaxMagnitude, if not 0, is a bound under which every number must stay. It rules out NaN too.
	MaxMagnitude float64
	// MaxColumns, if not 0, is how many numbers of a line are parsed. The rest are ignored.
	MaxColumns int
}

// A Parser parses the lines of one table, in order.
type Parser struct {
	Syntax
	columns int
	title   string
}

// Columns returns the count of numbers in each row, or 0 before the first row.
func (p *Parser) Columns() int { return p.columns }

// Title returns the last line before the first row that is not blank. It often names the units.
func (p *Parser) Title() string { return p.title }

// Parse returns the numbers on the next line. It returns nil for a title, a comment or a blank line.
func (p *Parser) Parse(line string) ([]float64, error) {
	content := line
	if i := strings.IndexAny(line, p.Comments); i >= 0 {
		content = line[:i]
	}
	fields := p.split(content)
	row, ok := p.numbers(fields)
	if p.columns == 0 && (len(fields) == 0 || !ok && p.canBeTitle(fields)) {
		if strings.TrimSpace(line) != "" {
			p.title = line
		}
		return nil, nil
	}
	switch {
	case len(fields) == 0:
		return nil, nil
	case !ok:
		return nil, ErrNotANumber
	case !p.DecimalComma && hasDecimalComma(content):
		return nil, ErrDecimalComma
	case p.columns != 0 && len(row) != p.columns:
		return nil, ErrColumnCount
	}
	p.columns = len(row)
	return row, nil
}

var (
	// clearSeparator matches every separator but a comma with no blank beside it.
	clearSeparator     = regexp.MustCompile(`\s*;\s*|\s*,\s+|\s+,|\s+`)
	commaBetweenDigits = regexp.MustCompile(`\d,\d`)
)

// hasDecimalComma reports whether a line has a comma between two digits, although something else
// separates its numbers.
func hasDecimalComma(line string) bool {
	return commaBetweenDigits.MatchString(line) && strings.ContainsAny(strings.TrimSpace(line), "; \t\"")
}

// split cuts a line without its comment into fields.
func (s Syntax) split(line string) []string {
	var fields []string
	if s.DecimalComma {
		fields = s.splitKeepingDecimalCommas(line)
	} else {
		fields = strings.FieldsFunc(line, func(r rune) bool {
			return unicode.IsSpace(r) || strings.ContainsRune(`,;"`, r)
		})
	}
	if s.MaxColumns > 0 && len(fields) > s.MaxColumns {
		return fields[:s.MaxColumns]
	}
	return fields
}

// splitKeepingDecimalCommas splits at a bare comma only if nothing else separates the fields.
func (s Syntax) splitKeepingDecimalCommas(line string) []string {
	line = strings.Trim(line, " \t,;")
	if line == "" {
		return nil
	}
	limit := -1
	if s.MaxColumns > 0 {
		limit = s.MaxColumns + 1 // The last field holds the rest of the line.
	}
	if fields := clearSeparator.Split(line, limit); len(fields) > 1 {
		return fields
	}
	return strings.SplitN(line, ",", limit)
}

// numbers parses all the fields, or returns false if one of them is not a number.
func (s Syntax) numbers(fields []string) ([]float64, bool) {
	row := make([]float64, len(fields))
	for i, field := range fields {
		v, ok := s.number(field)
		if !ok {
			return nil, false
		}
		row[i] = v
	}
	return row, true
}

// standardSpelling rewrites the other ways to write a number as strconv expects them.
var standardSpelling = strings.NewReplacer(",", ".", "D", "e", "d", "e", "−", "-")

func (s Syntax) number(field string) (float64, bool) {
	v, err := strconv.ParseFloat(field, 64)
	if err != nil {
		v, err = strconv.ParseFloat(standardSpelling.Replace(strings.Trim(field, `"`)), 64)
	}
	return v, err == nil && (s.MaxMagnitude == 0 || math.Abs(v) < s.MaxMagnitude)
}

// canBeTitle reports whether fields that are not all numbers may be skipped as a title.
func (s Syntax) canBeTitle(fields []string) bool {
	if !s.StrictTitles {
		return true
	}
	_, startsWithNumber := s.number(fields[0])
	_, endsInNumbers := s.numbers(fields[max(len(fields)-2, 0):])
	return !startsWithNumber && !endsInNumbers
}
