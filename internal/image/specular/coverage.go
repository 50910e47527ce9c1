package specular

import (
	"math"

	"rtm.example/rtm/grid"
)

// A coverage says what fraction of any square in plan view the receivers cover. It is a summed-area table
// (Crow 1984) of a raster.
type coverage struct {
	dims int
	// The raster has cells[a] cells along each axis, from origin on. Each is side metres wide.
	origin [2]float64
	cells  [2]int
	side   float64
	// sums holds the covered area before each corner of a cell, with y fastest.
	sums []float64
}

func newCoverage(s Shot) *coverage {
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
	c := &coverage{
		dims: s.Grid.Dims,
		side: max(math.Sqrt(width*length/mostCells), (width+length)/mostCells, s.Grid.Spacing[grid.X]),
	}
	for a := range c.cells {
		c.cells[a] = int((high[a]-low[a])/c.side) + 1
		c.origin[a] = (low[a] + high[a] - float64(c.cells[a])*c.side) / 2
	}

	covered, stride := s.Spread.Coverage(), c.cells[grid.Y]+1
	c.sums = make([]float64, (c.cells[grid.X]+1)*stride)
	for i := range c.cells[grid.X] {
		inRow := 0.0
		for j := range c.cells[grid.Y] {
			x, y := c.origin[grid.X]+(float64(i)+0.5)*c.side, c.origin[grid.Y]+(float64(j)+0.5)*c.side
			if covered.Distance(x, y) <= c.side/math.Sqrt2 {
				inRow++
			}
			c.sums[(i+1)*stride+j+1] = c.sums[i*stride+j+1] + inRow
		}
	}
	// The raster is coarse beside a narrow spread, so it is scaled to the area that the receivers stand for.
	scale := area / max(c.sums[len(c.sums)-1], 1)
	for i := range c.sums {
		c.sums[i] *= scale
	}
	return c
}

// fractionAround returns the covered fraction of the square that reaches radius metres from (x, y). In 2D that
// is an interval of x.
func (c *coverage) fractionAround(x, y, radius float64) float64 {
	x0, x1 := c.locate(grid.X, x-radius), c.locate(grid.X, x+radius)
	if x0 == x1 {
		return 0
	}
	if c.dims == 2 {
		return min((c.before(x1, 1)-c.before(x0, 1))/(2*radius), 1)
	}
	y0, y1 := c.locate(grid.Y, y-radius), c.locate(grid.Y, y+radius)
	area := c.before(x1, y1) - c.before(x0, y1) - c.before(x1, y0) + c.before(x0, y0)
	return min(max(area, 0)/(4*radius*radius), 1)
}

// locate returns a position along an axis in cells, limited to the raster.
func (c *coverage) locate(axis int, position float64) float64 {
	return min(max((position-c.origin[axis])/c.side, 0), float64(c.cells[axis]))
}

// before returns the covered area before a position, which is in cells.
func (c *coverage) before(x, y float64) float64 {
	i, j := min(int(x), c.cells[grid.X]-1), min(int(y), c.cells[grid.Y]-1)
	u, v := x-float64(i), y-float64(j)
	stride := c.cells[grid.Y] + 1
	near, far := c.sums[i*stride+j:], c.sums[(i+1)*stride+j:]
	return (1-u)*((1-v)*near[0]+v*near[1]) + u*((1-v)*far[0]+v*far[1])
}

// widest returns the greatest covered fraction of the squares with that radius around a few of the receivers.
func (c *coverage) widest(receivers []grid.Point, radius float64) (fraction float64) {
	const tries = 23 // A prime does not keep step with the cables of a spread.
	var centre grid.Point
	for k := range tries {
		p := receivers[(2*k+1)*len(receivers)/(2*tries)]
		centre[grid.X] += p[grid.X] / tries
		centre[grid.Y] += p[grid.Y] / tries
		fraction = max(fraction, c.fractionAround(p[grid.X], p[grid.Y], radius))
	}
	return max(fraction, c.fractionAround(centre[grid.X], centre[grid.Y], radius))
}
