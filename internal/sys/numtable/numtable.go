// Package numtable reads text tables of numbers, as spreadsheets and processing programs export them.
//
// A table has a heading of any lines, and then its rows. The last lines of the heading may give the
// titles and the units of the columns. Blanks, tabs, commas or semicolons separate the fields, which
// may be quoted, and # or % starts a comment. A number may have a decimal comma, separators of
// thousands, Fortran's exponent letter D, or the typographic minus sign.
package numtable

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxHeadingLines bounds the work that a text without numbers can cause.
const maxHeadingLines = 10_000

// A Table is a text whose heading has been read. Its errors name the file, and the line if there is one.
type Table struct {
	// Columns describes the columns that hold numbers, from left to right.
	Columns []Column
	// Heading holds the lines before the first row that are not blank.
	Heading []string

	name         string
	scanner      *bufio.Scanner
	maxLineBytes int
	linesRead    int
	// ahead holds the lines that have been read, but not yet used. None of them is blank.
	ahead []line
	// current is the row that Next returned last.
	current line
	// width is the number of fields up to the last number of a row. If namedFields is not 0, every field
	// has a title and a separator even if it is empty, so a row may have any number up to that.
	width, namedFields int
	marks              decimalMarks
}

// Open reads the heading of a table, which messages call name. The text is UTF-8 or, with a byte-order
// mark, UTF-16.
func Open(name string, text io.Reader, maxLineBytes int) (*Table, error) {
	decoded := transform.NewReader(text, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	t := &Table{name: name, scanner: bufio.NewScanner(decoded), maxLineBytes: maxLineBytes}
	t.scanner.Buffer(nil, maxLineBytes)
	t.scanner.Split(scanLines)
	const linesToCompare = 6
	var previous line
	for len(t.Heading) <= maxHeadingLines {
		if err := t.readAhead(linesToCompare); err != nil {
			return nil, err
		}
		if len(t.ahead) == 0 {
			break
		}
		rows := slices.DeleteFunc(slices.Clone(t.ahead), func(l line) bool { return l.isComment })
		if !t.ahead[0].isComment && startsRows(previous, rows) {
			t.ahead = rows
			t.describeColumns()
			return t, nil
		}
		previous, t.ahead = t.ahead[0], t.ahead[1:]
		t.Heading = append(t.Heading, previous.text)
	}
	return nil, fmt.Errorf("%s is not a text table, since it has no line of numbers under at most %d lines of titles",
		name, maxHeadingLines)
}

// scanLines is [bufio.ScanLines] for lines that may also end in a carriage return alone.
func scanLines(data []byte, atEOF bool) (advance int, token []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	if end >= 0 && end+1 < len(data) && data[end] == '\r' && data[end+1] != '\n' {
		return end + 1, data[:end], nil
	}
	return bufio.ScanLines(data, atEOF)
}

// readAhead reads until that many lines are waiting, or the text ends.
func (t *Table) readAhead(lines int) error {
	for len(t.ahead) < lines && t.scanner.Scan() {
		t.linesRead++
		l := parseLine(t.linesRead, t.scanner.Text())
		// A comment counts only in the heading, where it may hold the titles.
		if len(l.fields) > 0 || l.isComment && t.Columns == nil {
			t.ahead = append(t.ahead, l)
		}
	}
	err := t.scanner.Err()
	if errors.Is(err, bufio.ErrTooLong) {
		return fmt.Errorf("%s is not a text table, since it has a line of over %d bytes", t.name, t.maxLineBytes)
	}
	if err != nil {
		return fmt.Errorf("reading %s: %w", t.name, err)
	}
	return nil
}

// Next returns the numbers in some columns of the next row, or nil after the last. Only those columns
// need hold numbers. A doubt about the decimal mark is returned at the end, since any row may settle it.
func (t *Table) Next(columns []Column) ([]float64, error) {
	if err := t.readAhead(1); err != nil {
		return nil, err
	}
	if len(t.ahead) == 0 {
		return nil, t.checkDecimalMarks()
	}
	t.current = t.ahead[0]
	t.ahead = slices.Delete(t.ahead, 0, 1) // This keeps the storage for the next row.
	row := make([]float64, len(columns))
	for i, c := range columns {
		field := t.current.field(c.place)
		v, mark, ok := parseNumber(field)
		switch {
		case field == "":
			return nil, t.Errorf("column %d is empty; fill it, or remove the line", c.place+1)
		case !ok:
			return nil, t.Errorf("column %d holds %.20q; write only numbers, finite and without units, "+
				"or start the line with # and a blank", c.place+1, field)
		}
		t.marks.add(mark, t.current)
		row[i] = v
	}
	if t.current.width() != t.width && len(t.current.fields) > t.namedFields {
		return nil, t.Errorf("write %d numbers, as in the first row", len(t.Columns))
	}
	return row, nil
}

// Errorf returns an error about the row that [Table.Next] read last.
func (t *Table) Errorf(format string, values ...any) error {
	return fmt.Errorf("%s:%d: cannot read %.80q: %s",
		t.name, t.current.number, t.current.text, fmt.Sprintf(format, values...))
}

// checkDecimalMarks refuses a table in which a mark may separate either decimals or thousands.
func (t *Table) checkDecimalMarks() error {
	doubtful, found := t.marks.doubtfulLine()
	if !found {
		return nil
	}
	t.current = doubtful
	return t.Errorf("its comma or point may separate decimals or thousands; " +
		"write decimals with a point, as in 7.5, and nothing between thousands")
}
