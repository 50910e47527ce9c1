package picture

import (
	"fmt"
	"math"

	"rtm.example/rtm/grid"
)

// Planes plots all of a 2D volume, or the two sections and the depth slice through the cell at of a
// 3D one. The function read overwrites a block with the volume's values. The rasters are drawn as
// amplitudes, unless the caller gives them a label and a range.
func Planes(g grid.Grid, at grid.Index, read func(grid.Block) error) ([]Plot, error) {
	count := 1
	if g.Dims == 3 {
		count = 3
	}
	var plots []Plot
	for i := range count {
		axes := PlaneAxes(i)
		p, err := plotPlane(g, axes[0], axes[1], at, read)
		if err != nil {
			return nil, err
		}
		plots = append(plots, p)
	}
	return plots, nil
}

// PlaneAxes returns the axes of the grid that run across and down plot i of [Planes].
func PlaneAxes(i int) [2]int {
	return [...][2]int{{grid.X, grid.Z}, {grid.Y, grid.Z}, {grid.X, grid.Y}}[i]
}

// plotPlane plots the plane of g through the cell at. It reads the plane one strip at a time, and
// keeps only about as many samples as a page can show.
func plotPlane(g grid.Grid, across, down int, at grid.Index, read func(grid.Block) error) (Plot, error) {
	const maxSamples, stripWidth = 1500, 64
	fixed := grid.X + grid.Y + grid.Z - across - down
	plane := g.Box().Slab(fixed, at[fixed], at[fixed]+1)
	stepAcross := (g.Shape[across] + maxSamples - 1) / maxSamples
	stepDown := (g.Shape[down] + maxSamples - 1) / maxSamples
	var columns [][]float32
	for lo := 0; lo < g.Shape[across]; lo += stripWidth {
		strip := grid.NewBlock(plane.Slab(across, lo, min(lo+stripWidth, g.Shape[across])))
		if err := read(strip); err != nil {
			return Plot{}, err
		}
		i := at
		for i[across] = len(columns) * stepAcross; i[across] < strip.Box.Max[across]; i[across] += stepAcross {
			var column []float32
			for i[down] = 0; i[down] < g.Shape[down]; i[down] += stepDown {
				column = append(column, strip.At(i))
			}
			columns = append(columns, column)
		}
	}

	axes := gridAxes("", g, across, down)
	if g.Dims == 3 {
		heading := [...]string{"x = %.0f m", "y = %.0f m", "Depth %.0f m"}[fixed]
		axes.Heading = fmt.Sprintf(heading, GridRuler(g, fixed).First+g.Position(at)[fixed])
	}
	first := XY{axes.Across.First, axes.Down.First}
	spacing := XY{g.Spacing[across] * float64(stepAcross), g.Spacing[down] * float64(stepDown)}
	return Plot{Axes: axes, Raster: columnRaster(columns, first, spacing)}, nil
}

// columnRaster returns the raster of evenly spaced columns of samples. It takes the nearest column,
// and interpolates down it.
func columnRaster(columns [][]float32, first, spacing XY) Raster {
	return Raster{At: func(p XY) float32 {
		x := int(math.Round((p.X - first.X) / spacing.X))
		if x < 0 || x > len(columns) {
			return float32(math.NaN())
		}
		return interpolate(columns[min(x, len(columns)-1)], (p.Y-first.Y)/spacing.Y)
	}}
}

// interpolate interpolates linearly at a fractional index. It returns NaN for an index that lies a
// whole sample or more beyond the ends.
func interpolate(values []float32, index float64) float32 {
	last := len(values) - 1
	if last < 0 || !(index > -1 && index < float64(last+1)) {
		return float32(math.NaN())
	}
	i, fraction := math.Modf(max(index, 0))
	a, b := values[int(i)], values[min(int(i)+1, last)]
	return a + (b-a)*float32(fraction)
}
