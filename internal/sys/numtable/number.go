package numtable

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A mark says what a number shows of the decimal mark of its table.
type mark int

const (
	noEvidence mark = iota
	// decimalComma is a comma that can only separate decimals, as in 7,5 or 0,125.
	decimalComma
	// doubtfulComma and doubtfulPoint are read as decimal marks, but may separate thousands, as in 1,250.
	doubtfulComma
	doubtfulPoint
)

// decimalMarks holds the first line of a table that has each mark, or one whose number is 0.
type decimalMarks [doubtfulPoint + 1]line

func (d *decimalMarks) add(m mark, l line) {
	if d[m].number == 0 {
		d[m] = l
	}
}

// doubtfulLine returns a line whose mark may separate thousands. A point is a decimal mark unless the
// table has decimal commas, and a comma is one only if another comma of the table must be.
func (d *decimalMarks) doubtfulLine() (l line, found bool) {
	l = d[doubtfulComma]
	if d[decimalComma].number != 0 {
		l = d[doubtfulPoint]
	}
	return l, l.number != 0
}

var (
	// standardSpelling rewrites the other ways to write a number as strconv expects them.
	standardSpelling = strings.NewReplacer(",", ".", "D", "e", "d", "e", "−", "-")
	// grouped matches a number with separators of thousands. It captures the whole part and the decimals.
	grouped = regexp.MustCompile(`^([-+−]?[1-9]\d{0,2})(?:` +
		`((?:,\d{3})+)(\.\d*)?|((?:\.\d{3})+)(,\d*)?|((?:[ '\x{a0}\x{202f}]\d{3})+)([.,]\d*)?)$`)
	separatorsOfThousands = strings.NewReplacer(",", "", ".", "", " ", "", "'", "", "\u00a0", "", "\u202f", "")
)

// parseNumber returns the value of a field, if it is a finite number.
func parseNumber(field string) (v float64, m mark, ok bool) {
	if mayGroupThousands(field, '.') {
		m = doubtfulPoint
	}
	v, err := strconv.ParseFloat(field, 64)
	if err != nil {
		field, m = withoutThousands(field)
		v, err = strconv.ParseFloat(standardSpelling.Replace(field), 64)
	}
	return v, m, err == nil && math.Abs(v) <= math.MaxFloat64
}

// mayGroupThousands reports whether a field has one to three digits, then a separator, and then three more.
func mayGroupThousands(field string, separator byte) bool {
	digits := strings.TrimLeft(field, "+-−")
	at := strings.IndexByte(digits, separator)
	return 1 <= at && at <= 3 && len(digits) == at+4 && digits[0] != '0'
}

// withoutThousands removes from a field the separators of thousands that cannot be anything else.
func withoutThousands(field string) (string, mark) {
	if mayGroupThousands(field, ',') {
		return field, doubtfulComma
	}
	if m := grouped.FindStringSubmatch(field); m != nil {
		field = m[1] + separatorsOfThousands.Replace(m[2]+m[4]+m[6]) + m[3] + m[5] + m[7]
	}
	if strings.Contains(field, ",") {
		return field, decimalComma
	}
	return field, noEvidence
}

func isNumber(field string) bool {
	_, _, ok := parseNumber(field)
	return ok
}

// meantAsNumber reports whether a field is a number, a damaged one such as 250m, or a sign that one is
// missing.
func meantAsNumber(field string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(field, "+-−.,("))
	return unicode.IsDigit(first) || spreadsheetError.MatchString(field) ||
		slices.Contains([]string{"n/a", "na", "nan", "null", "inf", "-inf"}, strings.ToLower(field))
}
