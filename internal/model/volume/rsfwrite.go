package volume

import (
	"io"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/io/rsf"
)

// rsfWriter writes the RSF header of an image, and returns the writer of its samples.
func (im Image) rsfWriter(w io.Writer) (*rsf.Writer, error) {
	g := im.Grid
	origin := axisOrigins(g)
	var axes []rsf.Axis
	for _, a := range slices.Backward(grid.Axes(g.Dims)) {
		axes = append(axes, rsf.Axis{
			N: g.Shape[a], Origin: origin[a], Step: g.Spacing[a], Label: axisNames[a : a+1], Unit: "m",
		})
	}
	return rsf.NewWriter(w, axes, slices.Concat(im.geometryNotes(), im.Notes)...)
}

// axisOrigins returns the first value of each axis for RSF and SU, which cannot rotate their axes.
// That is the map position of the first sample, but a rotated grid starts at x = y = 0.
func axisOrigins(g grid.Grid) grid.Point {
	f := g.Frame
	if f.X != [2]float64{1, 0} || g.Dims == 3 && f.Y != [2]float64{0, 1} {
		return grid.Point{grid.Z: f.Origin[grid.Z]}
	}
	return f.Origin
}
