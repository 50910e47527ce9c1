package topography

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/numtable"
	"rtm.example/rtm/internal/sys/unit"
)

// This file decides which columns of a table hold the points, and in which units.

// chooseColumns returns the columns of map x, map y and elevation. A 2D line that runs along map x may
// have no y. The warning is "" unless the choice is in doubt.
func chooseColumns(table *numtable.Table, g grid.Grid) (chosen []numtable.Column, warning string, err error) {
	all := table.Columns
	x := table.Find("x", "easting", "east", "e", "distance")
	y := table.Find("y", "northing", "north", "n")
	z := table.Find("elevation", "elev", "topography", "topo", "altitude", "height", "z", "h")
	named := x >= 0 && z >= 0 && x != z
	inUsualOrder := len(all) == 3 && x == 0 && z == 2
	switch {
	case z < 0 && table.Find("depth") >= 0:
		return nil, "", errors.New("it has a column of depth, and none of elevation; give elevations, positive upward")
	case named && y >= 0 && y != x && y != z:
		return []numtable.Column{all[x], all[y], all[z]}, "", nil
	case named && !needsY(g) && !inUsualOrder:
		return []numtable.Column{all[x], all[z]}, "", nil
	case len(all) == 3 || len(all) == 2 && !needsY(g):
		return all, "", nil
	case len(all) < 3:
		return nil, "", errors.New("write three numbers on each line: map x, map y and elevation")
	}
	return chooseByPosition(all, g)
}

// needsY reports whether a table over g must give map y, as all must but that of a line along map x.
func needsY(g grid.Grid) bool { return g.Dims == 3 || g.Frame.X[1] != 0 }

// chooseByPosition chooses among more than three columns without titles. Map x and y are the only two
// adjacent ones that put the first point near the model, and the elevation follows them.
func chooseByPosition(all []numtable.Column, g grid.Grid) (chosen []numtable.Column, warning string, err error) {
	const remedy = `name them in a line of titles, such as "station x y elevation"`
	var candidates []int
	for i := range len(all) - 2 {
		if isNear(g, grid.Point{all[i].First, all[i+1].First}) {
			candidates = append(candidates, i)
		}
	}
	if len(candidates) != 1 {
		return nil, "", fmt.Errorf("it has %d columns of numbers, and does not show which three are map x, "+
			"map y and elevation; %s", len(all), remedy)
	}
	x := candidates[0]
	if x+3 < len(all) {
		warning = fmt.Sprintf("columns %d to %d of its %d columns of numbers are read as map x, map y "+
			"and elevation; %s", x+1, x+3, len(all), remedy)
	}
	return all[x : x+3], warning, nil
}

// isNear reports whether a map position lies over a grid, or no farther from it than the grid is wide.
func isNear(g grid.Grid, position grid.Point) bool {
	p, extent := g.Frame.Local(position), g.Extent()
	for a := range grid.Z {
		if math.Abs(p[a]-extent[a]/2) > max(1.5*extent[a], g.Spacing[grid.X]) {
			return false
		}
	}
	return true
}

// metresPerUnit returns the unit of each chosen column, in metres. Map x and y share their unit.
func metresPerUnit(columns []numtable.Column) ([]float64, error) {
	last := len(columns) - 1
	metres := make([]float64, len(columns))
	horizontal := cmp.Or(columns[0].Unit, columns[last-1].Unit)
	for i, c := range columns {
		u := c.Unit
		if i < last {
			u = cmp.Or(u, horizontal)
		}
		if u.Quantity != unit.Unknown && u.Quantity != unit.Length {
			return nil, fmt.Errorf("its column %q is in %s, which is not a length; "+
				"give projected coordinates and elevations", c.Title, u.Name)
		}
		metres[i] = cmp.Or(u.Factor, 1)
	}
	if horizontal.InFeet && columns[last].Unit.Quantity == unit.Unknown {
		return nil, fmt.Errorf("its coordinates are in %s, and its elevations have no unit; "+
			`end their title in "(ft)" or "(m)"`, horizontal.Name)
	}
	return metres, nil
}

var mentionsFeet = regexp.MustCompile(`(?i)\b(feet|ft)\b`)

// warnOfFeet returns a warning if the heading speaks of feet but the elevations have no unit, or "".
func warnOfFeet(table *numtable.Table, elevation numtable.Column) string {
	i := slices.IndexFunc(table.Heading, mentionsFeet.MatchString)
	if i < 0 || elevation.Unit.Quantity == unit.Length {
		return ""
	}
	return fmt.Sprintf("its heading says %.60q, but it is read in metres; "+
		`give the units in the titles of its columns, as in "x (m), y (m), elevation (ft)"`, table.Heading[i])
}
