package topography

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/npy"
)

// Read returns the surface over g that a file of elevations gives. Elevations are in metres and
// positive upward, and a point lies at the depth z = datum − elevation.
//
// A .npy file holds one elevation for each column of g. Any other file is a text table of map x,
// map y and elevation. A 2D line that runs along map x needs no y.
func Read(path string, g grid.Grid, datum float64) (grid.Surface, error) {
	if strings.EqualFold(filepath.Ext(path), ".npy") {
		return readNpy(path, g, datum)
	}
	return readTable(path, g, datum)
}

// isElevation reports whether a number can be an elevation in metres. Null values such as −99999
// and 1e30 cannot.
func isElevation(v float64) bool { return -9000 < v && v < 9000 }

func readNpy(path string, g grid.Grid, datum float64) (grid.Surface, error) {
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
		if !isElevation(float64(elevation)) {
			return grid.Surface{}, fmt.Errorf("%s: value %d is %g, which is not an elevation in metres; "+
				"fill it from its neighbours", path, k+1, elevation)
		}
		values[k] = float32(datum - float64(elevation) - g.Frame.Origin[grid.Z])
	}
	return grid.Surface{Grid: g, Depths: values}, nil
}
