package specular

import (
	"math"

	"rtm.example/rtm/grid"
)

// A ground says what share of any square in plan view the receivers cover. It is a summed-area table
// (Crow 1984) of a raster.
type ground struct {
	dims int
	// The raster has cells[a] cells along each axis, from origin on. Each is side metres wide.
	origin [2]float64
	cells  [2]int
	side   float64
	// sums holds the covered area before each corner of a cell, with y fastest.
	sums []float64
}

func newGround(s Shot) *ground {
	const mostCells = 1 << 14
	low, high := s.Receivers[0], s.Receivers[0]
	var area float64
	for i, p := range s.Receivers {
		for a := range p {
			low[a], high[a] = min(low[a], p[a]), max(high[a], p[a])
		}
		area += s.Spread.Patches[i].Area
	}
	width, length := high[grid.X]-low[grid.X], high[grid.Y]-low[grid.Y]
	g := &ground{
		dims: s.Grid.Dims,
		side: max(math.Sqrt(width*length/mostCells), (width+length)/mostCells, s.Grid.Spacing[grid.X]),
	}
	for a := range g.cells {
		g.cells[a] = int((high[a]-low[a])/g.side) + 1
		g.origin[a] = (low[a] + high[a] - float64(g.cells[a])*g.side) / 2
	}

	coverage, stride := s.Spread.Coverage(), g.cells[grid.Y]+1
	g.sums = make([]float64, (g.cells[grid.X]+1)*stride)
	for i := range g.cells[grid.X] {
		inRow := 0.0
		for j := range g.cells[grid.Y] {
			x, y := g.origin[grid.X]+(float64(i)+0.5)*g.side, g.origin[grid.Y]+(float64(j)+0.5)*g.side
			if coverage.Distance(x, y) <= g.side/math.Sqrt2 {
				inRow++
			}
			g.sums[(i+1)*stride+j+1] = g.sums[i*stride+j+1] + inRow
		}
	}
	// The raster is coarse beside a narrow spread, so it is scaled to the area that the receivers stand for.
	scale := area / max(g.sums[len(g.sums)-1], 1)
	for i := range g.sums {
		g.sums[i] *= scale
	}
	return g
}

// shareAround returns the covered share of the square that reaches radius metres from (x, y). In 2D that
// is an interval of x.
func (g *ground) shareAround(x, y, radius float64) float64 {
	x0, x1 := g.locate(grid.X, x-radius), g.locate(grid.X, x+radius)
	if x0 == x1 {
		return 0
	}
	if g.dims == 2 {
		return min((g.before(x1, 1)-g.before(x0, 1))/(2*radius), 1)
	}
	y0, y1 := g.locate(grid.Y, y-radius), g.locate(grid.Y, y+radius)
	area := g.before(x1, y1) - g.before(x0, y1) - g.before(x1, y0) + g.before(x0, y0)
	return min(max(area, 0)/(4*radius*radius), 1)
}

// locate returns a position along an axis in cells, limited to the raster.
func (g *ground) locate(axis int, position float64) float64 {
	return min(max((position-g.origin[axis])/g.side, 0), float64(g.cells[axis]))
}

// before returns the covered area before a position, which is in cells.
func (g *ground) before(x, y float64) float64 {
	i, j := min(int(x), g.cells[grid.X]-1), min(int(y), g.cells[grid.Y]-1)
	u, v := x-float64(i), y-float64(j)
	stride := g.cells[grid.Y] + 1
	near, far := g.sums[i*stride+j:], g.sums[(i+1)*stride+j:]
	return (1-u)*((1-v)*near[0]+v*near[1]) + u*((1-v)*far[0]+v*far[1])
}
