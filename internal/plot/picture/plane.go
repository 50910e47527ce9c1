package picture

import (
	"fmt"
	"math"

	"rtm.example/rtm/grid"
)

// Plane plots the plane of g through the cell at. It reads the plane a strip at a time, and keeps about
// as many samples as a page shows. The raster is one of amplitudes until the caller gives it a label.
func Plane(g grid.Grid, across, down int, at grid.Index, read func(grid.Block) error) (Plot, error) {
	const widest, tallest, strip = 1500, 1500, 64
	fixed := grid.X + grid.Y + grid.Z - across - down
	plane := g.Box().Slab(fixed, at[fixed], at[fixed]+1)
	xStep, yStep := (g.Shape[across]+widest-1)/widest, (g.Shape[down]+tallest-1)/tallest
	var columns [][]float32
	for lo := 0; lo < g.Shape[across]; lo += strip {
		b := grid.NewBlock(plane.Slab(across, lo, min(lo+strip, g.Shape[across])))
		if err := read(b); err != nil {
			return Plot{}, err
		}
		i := at
		for i[across] = len(columns) * xStep; i[across] < b.Box.Max[across]; i[across] += xStep {
			var column []float32
			for i[down] = 0; i[down] < g.Shape[down]; i[down] += yStep {
				column = append(column, b.At(i))
			}
			columns = append(columns, column)
		}
	}
	p := Plot{Axes: GridAxes("", g, across, down)}
	if g.Dims == 3 {
		p.Heading = fmt.Sprintf([...]string{"x = %.0f m", "y = %.0f m", "Depth %.0f m"}[fixed], GridRuler(g, fixed).First+g.Position(at)[fixed])
	}
	first, dx, dy := XY{p.Across.First, p.Down.First}, g.Spacing[across]*float64(xStep), g.Spacing[down]*float64(yStep)
	p.Raster.At = func(q XY) float32 {
		x := int(math.Round((q.X - first.X) / dx))
		if x < 0 || x > len(columns) {
			return float32(math.NaN())
		}
		return between(columns[min(x, len(columns)-1)], (q.Y-first.Y)/dy)
	}
	return p, nil
}

// Planes plots all of a 2D grid, or the two sections and the depth slice through a cell of a 3D one.
func Planes(g grid.Grid, at grid.Index, read func(grid.Block) error) (plots []Plot, err error) {
	for i := range 2*g.Dims - 3 {
		a := PlaneAxes(i)
		p, err := Plane(g, a[0], a[1], at, read)
		if err != nil {
			return nil, err
		}
		plots = append(plots, p)
	}
	return plots, nil
}

// PlaneAxes returns the axes across and down plot i of [Planes].
func PlaneAxes(i int) [2]int {
	return [...][2]int{{grid.X, grid.Z}, {grid.Y, grid.Z}, {grid.X, grid.Y}}[i]
}

// between interpolates linearly at a fractional index. It returns NaN more than a sample beyond the ends.
func between(values []float32, index float64) float32 {
	last := len(values) - 1
	if !(index > -1 && index < float64(last+1)) || last < 0 {
		return float32(math.NaN())
	}
	i, fraction := math.Modf(max(index, 0))
	a, b := values[int(i)], values[min(int(i)+1, last)]
	return a + (b-a)*float32(fraction)
}
