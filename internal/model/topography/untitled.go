package topography

import (
	"fmt"
	"math"

	"rtm.example/rtm/grid"
)

// A line along map x needs no y, so three columns without titles may be x and elevation with a third
// number before or after them. This file finds that from the ranges of the columns.

// mayLackY reports whether the table is read as map x, map y and elevation only because it has three columns.
func (t pointTable) mayLackY(g grid.Grid) bool {
	return !needsY(g) && len(t.Columns) == 3 && len(t.columns) == 3 && t.columns[1].Title == ""
}

// columnRanges holds the least and the greatest number in each of up to three columns.
type columnRanges struct {
	rows      int
	low, high [3]float64
	// fractional says that some number of the first column is not whole.
	fractional bool
}

func (r *columnRanges) add(row []float64) {
	for c, v := range row {
		if r.rows == 0 {
			r.low[c], r.high[c] = v, v
		}
		r.low[c], r.high[c] = min(r.low[c], v), max(r.high[c], v)
	}
	r.fractional = r.fractional || row[0] != math.Round(row[0])
	r.rows++
}

// checkSecondIsY refuses three columns whose second fits the line g better as map x or as elevation.
func (r columnRanges) checkSecondIsY(g grid.Grid, datum float64) error {
	const format = "its three columns have no titles and are read as map x, map y and elevation, but the second, " +
		`from %.10g to %.10g, looks like %s. If it is, start the file with the line %q; ` +
		`if it is map y, start it with "x y elevation"`
	origin, extent := g.Frame.Origin, g.Extent()
	ends := [2]float64{origin[grid.X], g.Frame.Map(extent)[grid.X]}
	coverage := func(c int) float64 {
		return max(0, min(r.high[c], max(ends[0], ends[1]))-max(r.low[c], min(ends[0], ends[1])))
	}
	// Each station has its own number, whereas the points over an area share their x.
	numbersStations := !r.fractional && r.high[0]-r.low[0] >= float64(r.rows-1)
	if numbersStations && coverage(1) > 2*coverage(0) && coverage(1) > extent[grid.X]/4 {
		return fmt.Errorf(format, r.low[1], r.high[1], "map x", "station x elevation")
	}

	// A model starts a little above its highest ground, and a crooked line crosses that of the model.
	depth := func(elevation float64) float64 { return datum - elevation - origin[grid.Z] }
	besideLine := r.low[1] > origin[grid.Y] || r.high[1] < origin[grid.Y]
	inModel := depth(r.high[1]) >= -g.Spacing[grid.Z] && depth(r.low[1]) < extent[grid.Z]
	nearerTop := math.Abs(depth(r.high[1])) < math.Abs(depth(r.high[2]))
	if r.low[1] < r.high[1] && besideLine && inModel && nearerTop {
		return fmt.Errorf(format, r.low[1], r.high[1], "elevation", "x elevation other")
	}
	return nil
}
