package wavelet

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"rtm.example/rtm/internal/sys/bounded"
	"rtm.example/rtm/internal/sys/numtable"
	"rtm.example/rtm/internal/sys/unit"
)

const maxTextBytes = 16 << 20

// readText reads a text table of amplitudes, or of times and amplitudes.
func readText(path string) (series, error) {
	text, err := bounded.ReadText(path, maxTextBytes)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return series{}, fmt.Errorf(`%w; give "ricker", "ormsby" or a file`, err)
	}
	if err != nil {
		return series{}, fmt.Errorf("%w; a wavelet is a short text of columns, "+
			"or a file that ends in .sgy, .segy, .su, .rsf, .H or .npy", err)
	}
	table, err := numtable.Open(path, strings.NewReader(text), len(text)+1)
	if err != nil {
		return series{}, fmt.Errorf("%w; %s", err, wantedColumns)
	}
	columns := chooseColumns(table)
	var cells []float64
	for len(cells) <= maxCells {
		row, err := table.Next(columns)
		if err != nil {
			return series{}, err
		}
		if row == nil {
			break
		}
		cells = append(cells, row...)
	}
	if len(cells) > maxCells {
		return series{}, fmt.Errorf("%s %w", path, errTooManySamples)
	}
	s, err := fromTable(len(cells)/len(columns), len(columns), cells)
	if err != nil {
		return series{}, fmt.Errorf("%s %w", path, err)
	}
	s.convertFrom(timeUnit(table, columns[0]))
	return s, nil
}

// chooseColumns returns the columns of time and amplitude if the titles name them, and otherwise all.
func chooseColumns(table *numtable.Table) []numtable.Column {
	time := table.Find("time", "twt", "t")
	amplitude := table.Find("amplitude", "amp", "pressure", "signature", "wavelet", "value")
	if amplitude < 0 && len(table.Columns) == 2 {
		amplitude = 1 - time
	}
	if time < 0 || amplitude < 0 || time == amplitude {
		return table.Columns
	}
	return []numtable.Column{table.Columns[time], table.Columns[amplitude]}
}

// mentionsMilliseconds matches a line such as "Far field, times in ms".
var mentionsMilliseconds = regexp.MustCompile(`(?i)(^|[^a-z])(ms|msec|milliseconds)([^a-z]|$)`)

// timeUnit returns the unit of the times. That is their column's own, or else milliseconds if the last
// line of the heading says so, or else seconds.
func timeUnit(table *numtable.Table, times numtable.Column) unit.Unit {
	if times.Unit.Quantity == unit.Time {
		return times.Unit
	}
	if n := len(table.Heading); n > 0 && mentionsMilliseconds.MatchString(table.Heading[n-1]) {
		return unit.Parse("ms")
	}
	return unit.Parse("s")
}
