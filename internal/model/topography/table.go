package topography

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/bounded"
	"rtm.example/rtm/internal/sys/numtable"
	"rtm.example/rtm/internal/sys/packed"
)

// These limits on a text table bound the work that a wrong file can cause.
const (
	maxTableBytes = 2 << 30 // This holds about 70 million points.
	maxLineBytes  = 64 << 10
	maxTitleLines = 10_000
)

// readTable returns the surface through the points of a text table.
func readTable(path string, g grid.Grid, datum float64) (grid.Surface, error) {
	f, err := packed.Open(path)
	if err != nil {
		return grid.Surface{}, err
	}
	defer f.Close()
	if err := bounded.CheckSize(path, f.Size, maxTableBytes); err != nil {
		return grid.Surface{}, fmt.Errorf("%w; keep about one point for each column of the model, "+
			"or give a .npy array", err)
	}
	points := NewScatter(g)
	minY, maxY := math.Inf(1), math.Inf(-1)
	err = eachPoint(path, f, g, func(x, y, elevation float64) {
		p := g.Frame.Local(grid.Point{x, y, datum - elevation})
		minY, maxY = min(minY, p[grid.Y]), max(maxY, p[grid.Y])
		points.Add(p)
	})
	if err != nil {
		return grid.Surface{}, err
	}
	const maxLineWidth = 1000 // Even a crooked 2D line stays within this many metres.
	if g.Dims == 2 && maxY-minY > maxLineWidth {
		return grid.Surface{}, fmt.Errorf("%s covers an area %.0f m wide, whose hills would all be projected "+
			"onto the 2D model's line; give only the points along the line", path, maxY-minY)
	}
	surface, ok := points.Surface()
	if !ok {
		from, to := g.Frame.Origin, g.Frame.Map(g.Extent())
		return grid.Surface{}, fmt.Errorf("%s: every point is outside the model, which lies from %.1f to %.1f; "+
			"give map coordinates in metres", path, from[:2], to[:2])
	}
	return surface, nil
}

// eachPoint calls add with the map coordinates and the elevation in each row of a table. The text
// is UTF-8 or, with a byte-order mark, UTF-16.
func eachPoint(path string, text io.Reader, g grid.Grid, add func(x, y, elevation float64)) error {
	const remedy = "give lines of map x, map y and elevation, or a .npy array"
	lines := bufio.NewScanner(transform.NewReader(text, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	lines.Buffer(nil, maxLineBytes)
	table := numtable.Parser{Syntax: numtable.Syntax{Comments: "#", StrictTitles: true, MaxMagnitude: 1e9}}
	for n := 1; lines.Scan(); n++ {
		if table.Columns() == 0 && n > maxTitleLines {
			break
		}
		row, err := parsePoint(&table, lines.Text(), g)
		if err != nil {
			return fmt.Errorf("%s:%d: cannot read %.80q: %w", path, n, lines.Text(), err)
		}
		if row != nil {
			add(row[0], row[1], row[2])
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("%s is not a text table, since it has a line of over %d bytes; %s",
			path, maxLineBytes, remedy)
	}
	if lines.Err() != nil || table.Columns() == 0 {
		return fmt.Errorf("%s is not a text table of numbers, under at most %d lines of titles; %s",
			path, maxTitleLines, remedy)
	}
	return nil
}

// parsePoint returns the map x, map y and elevation on a line, or nil if it is blank or a title.
// Its errors say how to mend the line.
func parsePoint(table *numtable.Parser, line string, g grid.Grid) ([]float64, error) {
	row, err := table.Parse(line)
	switch {
	case errors.Is(err, numtable.ErrDecimalComma):
		return nil, errors.New("write decimals with a point, as in 7.5, and nothing between thousands")
	case errors.Is(err, numtable.ErrColumnCount):
		return nil, fmt.Errorf("write %d numbers, as on the first line", table.Columns())
	case err != nil:
		return nil, errors.New("write only numbers, in metres and without units, or start the line with #")
	case row == nil:
		return nil, nil
	}
	if alongMapX := g.Dims == 2 && g.Frame.X[1] == 0; alongMapX && len(row) == 2 {
		row = []float64{row[0], g.Frame.Origin[grid.Y], row[1]}
	}
	if len(row) != 3 {
		return nil, errors.New("write three numbers on each line: map x, map y and elevation")
	}
	if !isElevation(row[2]) {
		return nil, errors.New("its last number is not an elevation in metres; remove the line")
	}
	return row, nil
}
