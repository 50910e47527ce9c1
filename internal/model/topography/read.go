package topography

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/filekind"
	"rtm.example/rtm/io/npy"
)

// Read returns the surface over g that a file of elevations gives. Elevations are in metres and
// positive upward, and a point lies at the depth z = datum − elevation.
//
// A .npy file holds one elevation for each column of g. Any other file is a text table of map x,
// map y and elevation. A 2D line that runs along map x needs no y. The titles of a table may
// give its columns another order, or other units. Unless the file is trusted, it is checked for spikes.
func Read(path string, g grid.Grid, datum float64, trusted bool) (s grid.Surface, warnings []string, err error) {
	points := NewScatter(g)
	if strings.EqualFold(filepath.Ext(path), ".npy") {
		s, err = readNpy(path, g, datum, points)
	} else {
		s, warnings, err = readTable(path, g, datum, points)
	}
	if err != nil {
		const cure = "give a text table of map x, map y and elevation, or a NumPy array whose name ends in .npy"
		return grid.Surface{}, nil, filekind.ExplainTable(path, err, cure)
	}
	if trusted {
		return s, warnings, nil
	}
	spikes, err := points.checkSpikes(path, datum)
	return s, append(warnings, spikes...), err
}

// isNull reports whether a number is one of the null values that could also be an elevation.
func isNull(v float64) bool { return v == -999 || v == -999.25 || v == -9999 }

// isElevation reports whether a number can be an elevation in metres. Null values such as −99999
// and 1e30 cannot.
func isElevation(v float64) bool { return -9000 < v && v < 9000 }

// readNpy returns the surface in a NumPy array, and adds its points to a Scatter.
func readNpy(path string, g grid.Grid, datum float64, points *Scatter) (grid.Surface, error) {
	f, err := npy.Open(path)
	if err != nil {
		return grid.Surface{}, err
	}
	defer f.Close()
	shape := g.Shape[:g.Dims-1]
	if !slices.Equal(f.Shape(), shape) {
		return grid.Surface{}, fmt.Errorf("%s has the shape %v, but the columns of model.vp have %v; "+
			"give one elevation for each, or a text table of x, y and elevation", path, f.Shape(), shape)
	}
	values := make([]float32, g.Shape[grid.X]*g.Shape[grid.Y])
	if err := f.Read(values, make([]int, len(shape)), shape); err != nil {
		return grid.Surface{}, err
	}
	for k, elevation := range values {
		if isNull(float64(elevation)) || !isElevation(float64(elevation)) {
			return grid.Surface{}, fmt.Errorf("%s: value %d is %g, which is not an elevation in metres; "+
				"fill it from its neighbours", path, k+1, elevation)
		}
		values[k] = float32(datum - float64(elevation) - g.Frame.Origin[grid.Z])
		p := g.Position(grid.Index{k / g.Shape[grid.Y], k % g.Shape[grid.Y]})
		points.Add(grid.Point{p[grid.X], p[grid.Y], float64(values[k])})
	}
	return grid.Surface{Grid: g, Depths: values}, nil
}
