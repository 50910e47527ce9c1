package topography

import (
	"fmt"
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/bounded"
	"rtm.example/rtm/internal/sys/numtable"
	"rtm.example/rtm/internal/sys/packed"
)

// These limits on a text table bound the work that a wrong file can cause.
const (
	maxTableBytes = 2 << 30 // This holds about 70 million points.
	maxLineBytes  = 64 << 10
)

// readTable returns the surface through the points of a text table, and adds them to a Scatter.
func readTable(path string, g grid.Grid, datum float64, points *Scatter) (_ grid.Surface, warnings []string, _ error) {
	f, err := packed.Open(path)
	if err != nil {
		return grid.Surface{}, nil, err
	}
	defer f.Close()
	if err := bounded.CheckSize(path, f.Size, maxTableBytes); err != nil {
		return grid.Surface{}, nil, fmt.Errorf("%w; keep about one point for each column of the model, "+
			"or give a .npy array", err)
	}
	table, err := numtable.Open(path, f, maxLineBytes)
	if err != nil {
		return grid.Surface{}, nil, fmt.Errorf("%w; give lines of map x, map y and elevation, or a .npy array", err)
	}
	columns, doubt, err := chooseColumns(table, g)
	if err != nil {
		return grid.Surface{}, nil, fmt.Errorf("%s: %w", path, err)
	}
	metres, err := metresPerUnit(columns)
	if err != nil {
		return grid.Surface{}, nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, warning := range [...]string{doubt, warnOfFeet(table, columns[len(columns)-1])} {
		if warning != "" {
			warnings = append(warnings, path+": "+warning)
		}
	}
	surface, err := pointTable{table, path, columns, metres}.surface(g, datum, points)
	return surface, warnings, err
}

// A pointTable is a table of points whose heading has been read.
type pointTable struct {
	*numtable.Table
	path string
	// columns are those of map x, of map y if there is one, and of elevation. Their units are so many metres.
	columns []numtable.Column
	metres  []float64
}

// surface reads the points, and interpolates them to the columns of g.
func (t pointTable) surface(g grid.Grid, datum float64, points *Scatter) (grid.Surface, error) {
	var ranges columnRanges
	minY, maxY := math.Inf(1), math.Inf(-1)
	for {
		row, err := t.Next(t.columns)
		if err != nil {
			return grid.Surface{}, err
		}
		if row == nil {
			break
		}
		position, err := t.position(row, g, datum)
		if err != nil {
			return grid.Surface{}, err
		}
		ranges.add(row)
		p := g.Frame.Local(position)
		minY, maxY = min(minY, p[grid.Y]), max(maxY, p[grid.Y])
		points.Add(p)
	}
	if t.mayLackY(g) {
		if err := ranges.checkSecondIsY(g, datum); err != nil {
			return grid.Surface{}, fmt.Errorf("%s: %w", t.path, err)
		}
	}
	const maxLineWidth = 1000 // Even a crooked 2D line stays within this many metres.
	if g.Dims == 2 && maxY-minY > maxLineWidth {
		return grid.Surface{}, fmt.Errorf("%s covers an area %.0f m wide, whose hills would all be projected "+
			"onto the 2D model's line; give only the points along the line", t.path, maxY-minY)
	}
	surface, ok := points.Surface()
	if !ok {
		from, to := g.Frame.Origin, g.Frame.Map(g.Extent())
		return grid.Surface{}, fmt.Errorf("%s: every point is outside the model, which lies from %.1f to %.1f; "+
			"give map coordinates in metres, with x as the easting", t.path, from[:2], to[:2])
	}
	return surface, nil
}

// position returns the map position and the depth of the point in a row.
func (t pointTable) position(row []float64, g grid.Grid, datum float64) (grid.Point, error) {
	const maxCoordinate = 1e9 // m
	last := len(row) - 1
	elevation := row[last] * t.metres[last]
	if isNull(row[last]) || !isElevation(elevation) {
		return grid.Point{}, t.Errorf("%g is a null value, or not an elevation; "+
			"remove the line, or check that the table has map x, map y and elevation", row[last])
	}
	p := grid.Point{0, g.Frame.Origin[grid.Y], datum - elevation}
	for a, v := range row[:last] {
		p[a] = v * t.metres[a]
		if math.Abs(p[a]) >= maxCoordinate {
			return grid.Point{}, t.Errorf("%g is not a map coordinate; remove the line", v)
		}
	}
	return p, nil
}
