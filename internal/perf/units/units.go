// Package units writes measured quantities as text. The findings and the HTML report both use it,
// and the report's format.js follows it, so that one figure reads the same wherever it is shown.
package units

import (
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize"
)

// Round rounds v to three significant digits. A tie goes away from zero, as in JavaScript.
func Round(v float64) float64 {
	const tieBreaker = 1 + 1e-9
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v*tieBreaker, 'e', 2, 64), 64)
	return v
}

// SI writes three significant digits, and the unit with an SI prefix, as in "1.25 GB".
func SI(v float64, unit string) string {
	v, prefix := humanize.ComputeSI(Round(v))
	return fmt.Sprintf("%v %s%s", Round(v), prefix, unit)
}

// InWords writes three significant digits, and the power of a thousand as a word, as in
// "476 million cells/s".
func InWords(v float64, unit string) string {
	v = Round(v)
	word := ""
	for _, next := range []string{"thousand ", "million ", "billion ", "trillion "} {
		if v < 1000 {
			break
		}
		v, word = v/1000, next
	}
	return fmt.Sprintf("%s %s%s", strconv.FormatFloat(Round(v), 'f', -1, 64), word, unit)
}

// Duration writes a time with three significant digits. Long times are in minutes or hours.
func Duration(seconds float64) string {
	seconds = Round(seconds)
	switch {
	case seconds >= 2*3600:
		return fmt.Sprintf("%v h", Round(seconds/3600))
	case seconds >= 300:
		return fmt.Sprintf("%v min", Round(seconds/60))
	}
	return SI(seconds, "s")
}
