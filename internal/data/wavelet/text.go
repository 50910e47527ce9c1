package wavelet

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"rtm.example/rtm/internal/sys/bounded"
	"rtm.example/rtm/internal/sys/numtable"
)

const maxTextBytes = 16 << 20

// mentionsMilliseconds matches a title such as "Time (ms)".
var mentionsMilliseconds = regexp.MustCompile(`(?i)(^|[^a-z])(ms|msec|milliseconds)([^a-z]|$)`)

// readText reads a text table of amplitudes, or of times and amplitudes.
func readText(path string) (series, error) {
	text, err := bounded.ReadText(path, maxTextBytes)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return series{}, fmt.Errorf(`%w; give "ricker", "ormsby" or a file`, err)
	}
	if err != nil {
		return series{}, fmt.Errorf("%w; a wavelet is a short text of columns, "+
			"or a file that ends in .sgy, .segy, .su, .rsf or .npy", err)
	}
	s, err := parseText(text)
	if err != nil {
		return series{}, fmt.Errorf("%s %w", path, err)
	}
	return s, nil
}

// parseText parses a table of numbers, in which # or % starts a comment. Times are in seconds,
// or in milliseconds if the last line of the title says so.
func parseText(text string) (series, error) {
	table := numtable.Parser{Syntax: numtable.Syntax{
		Comments:     "#%",
		DecimalComma: true,
		MaxColumns:   maxCells + 1, // That is enough to tell that a line holds too many.
	}}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	var cells []float64
	lineNumber := 0
	for line := range strings.SplitSeq(text, "\n") {
		lineNumber++
		row, err := table.Parse(line)
		if err != nil {
			return series{}, fmt.Errorf("has %.40q on line %d, where the lines before have %d numbers each; "+
				"repair or remove it", line, lineNumber, table.Columns())
		}
		cells = append(cells, row...)
		if len(cells) > maxCells {
			return series{}, errTooManySamples
		}
	}
	if len(cells) == 0 {
		return series{}, errors.New("has no line of numbers; " + wantedColumns)
	}
	s, err := fromTable(len(cells)/table.Columns(), table.Columns(), cells)
	if err != nil {
		return series{}, err
	}
	if mentionsMilliseconds.MatchString(table.Title()) {
		s.convertFromMilliseconds()
	}
	return s, nil
}
