package wavelet

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
	"strings"

	"rtm.example/rtm/internal/sys/bounded"
)

const mostText = 16 << 20 // bytes

func readText(path string) (series, error) {
	text, err := bounded.ReadText(path, mostText)
	if _, failed := errors.AsType[*fs.PathError](err); failed {
		return series{}, fmt.Errorf(`%w; give "ricker", "ormsby" or a file`, err)
	}
	if err != nil {
		return series{}, fmt.Errorf("%w; a wavelet is a short text of columns, or a file that ends in .sgy, .segy, .su, .rsf or .npy", err)
	}
	s, err := parseText(text)
	if err != nil {
		return s, fmt.Errorf("%s %w", path, err)
	}
	return s, nil
}

// parseText reads a table of numbers. Lines before it are a heading, and # or % starts a comment.
// Times are seconds, or milliseconds if the heading's last line says so.
func parseText(text string) (series, error) {
	var cells []float64
	var heading string
	rows, columns := 0, 0
	separator := regexp.MustCompile(`\s*;\s*|\s*,\s+|\s+,|\s+`)
	lineNumber := 0
	for line := range strings.SplitSeq(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		lineNumber++
		row, ok := numbers(line, separator)
		switch {
		case rows == 0 && len(row) == 0:
			if strings.TrimSpace(line) != "" {
				heading = line
			}
		case !ok || len(row) > 0 && rows > 0 && len(row) != columns:
			return series{}, fmt.Errorf("has %.40q on line %d, where the lines before have %d numbers each; repair or remove it", line, lineNumber, columns)
		case len(row) > 0:
			cells, rows, columns = append(cells, row...), rows+1, len(row)
		}
		if len(cells) > 2*mostSamples {
			return series{}, errManySamples
		}
	}
	if rows == 0 {
		return series{}, errors.New("has no line of numbers; a wavelet is one column of amplitudes, or two of time and amplitude")
	}
	s, err := tabled(rows, columns, cells)
	if regexp.MustCompile(`(?i)(^|[^a-z])(ms|msec|milliseconds)([^a-z]|$)`).MatchString(heading) {
		s.start, s.interval = s.start/1000, s.interval/1000
	}
	return s, err
}

// numbers returns those on a line, or false if it holds anything else. Where something
// else separates them, a comma is a decimal one. Fortran's exponent, D, is understood.
func numbers(line string, separator *regexp.Regexp) (row []float64, ok bool) {
	if i := strings.IndexAny(line, "#%"); i >= 0 {
		line = line[:i]
	}
	if line = strings.Trim(line, " \t,;"); line == "" {
		return nil, true
	}
	const enough = 2*mostSamples + 1 // to tell that the line holds too many
	fields := separator.Split(line, enough+1)
	if len(fields) == 1 {
		fields = strings.SplitN(line, ",", enough+1)
	}
	for _, field := range fields[:min(len(fields), enough)] {
		field = strings.Replace(strings.Replace(strings.ToLower(strings.Trim(field, `"`)), ",", ".", 1), "d", "e", 1)
		v, err := strconv.ParseFloat(field, 64)
		if err != nil {
			return nil, false
		}
		row = append(row, v)
	}
	return row, true
}
