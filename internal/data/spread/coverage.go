package spread

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
)

// A Coverage is the ground that a spread covers in plan view: its stations, and the gaps that they share.
type Coverage struct {
	// The raster has nx by ny nodes, from origin on and side metres apart.
	origin r2.Vec
	side   float64
	nx, ny int
	// nearest holds the nearest covered node to each node, with y fastest.
	nearest []bin
}

// Coverage returns the ground that the spread covers. Its resolution is a sixteenth of the wavelength,
// or 1/256 of the width of a large 3D spread.
func (s *Spread) Coverage() *Coverage {
	if len(s.stations) == 0 {
		return &Coverage{}
	}
	stations := make([]r2.Vec, len(s.stations))
	for i, p := range s.stations {
		stations[i] = plan(p)
	}
	c := newCoverage(boundsOf(stations), s.wavelength/16)
	for _, p := range stations {
		c.cover(c.node(p))
	}
	for _, l := range s.links {
		c.coverLine(s.sites[l.a].at, s.sites[l.b].at)
	}
	for _, t := range s.triangles {
		c.coverTriangle([3]r2.Vec{s.sites[t[0]].at, s.sites[t[1]].at, s.sites[t[2]].at})
	}
	c.sweep(1)
	c.sweep(-1)
	return c
}

// Distance returns how far a horizontal position is from the covered ground, in metres. It is 0 on that
// ground, and infinite if there is none. In 2D, y is 0. It takes constant time.
func (c *Coverage) Distance(x, y float64) float64 {
	if c.nearest == nil {
		return math.Inf(1)
	}
	p := r2.Vec{X: x, Y: y}
	offset := r2.Sub(p, c.position(c.nearest[c.index(c.node(p))]))
	// A covered node stands for the square around it.
	dx, dy := max(math.Abs(offset.X)-c.side/2, 0), max(math.Abs(offset.Y)-c.side/2, 0)
	return math.Sqrt(dx*dx + dy*dy)
}

func boundsOf(points []r2.Vec) r2.Box {
	box := r2.Box{Min: points[0], Max: points[0]}
	for _, p := range points {
		box.Min = r2.Vec{X: min(box.Min.X, p.X), Y: min(box.Min.Y, p.Y)}
		box.Max = r2.Vec{X: max(box.Max.X, p.X), Y: max(box.Max.Y, p.Y)}
	}
	return box
}

func newCoverage(box r2.Box, finest float64) *Coverage {
	const nodes = 1 << 16
	size := box.Size()
	side := max(finest, math.Sqrt(size.X*size.Y/nodes), (size.X+size.Y)/nodes)
	c := &Coverage{origin: box.Min, side: side, nx: int(size.X/side) + 2, ny: int(size.Y/side) + 2}
	const nowhere = 1 << 28
	c.nearest = slices.Repeat([]bin{{nowhere, nowhere}}, c.nx*c.ny)
	return c
}

// node returns the node that is nearest to a position.
func (c *Coverage) node(p r2.Vec) bin {
	along := func(offset float64, n int) int32 { return int32(max(0, min(offset/c.side+0.5, float64(n-1)))) }
	return bin{along(p.X-c.origin.X, c.nx), along(p.Y-c.origin.Y, c.ny)}
}

func (c *Coverage) position(b bin) r2.Vec {
	return r2.Vec{X: c.origin.X + float64(b.x)*c.side, Y: c.origin.Y + float64(b.y)*c.side}
}

func (c *Coverage) index(b bin) int { return int(b.x)*c.ny + int(b.y) }

func (c *Coverage) cover(b bin) { c.nearest[c.index(b)] = b }

func (c *Coverage) coverLine(from, to r2.Vec) {
	steps := int(2*distance(from, to)/c.side) + 1
	for k := range steps + 1 {
		c.cover(c.node(r2.Add(from, r2.Scale(float64(k)/float64(steps), r2.Sub(to, from)))))
	}
}

// coverTriangle covers the nodes whose squares meet an anticlockwise triangle.
func (c *Coverage) coverTriangle(corners [3]r2.Vec) {
	meets := func(p r2.Vec) bool {
		for k, from := range corners {
			along := r2.Sub(corners[(k+1)%3], from)
			if r2.Cross(along, r2.Sub(p, from)) < -(math.Abs(along.X)+math.Abs(along.Y))*c.side/2 {
				return false
			}
		}
		return true
	}
	box := boundsOf(corners[:])
	low, high := c.node(box.Min), c.node(box.Max)
	for x := low.x; x <= high.x; x++ {
		for y := low.y; y <= high.y; y++ {
			if meets(c.position(bin{x, y})) {
				c.cover(bin{x, y})
			}
		}
	}
}

// sweep hands the nearest covered nodes on from row to row in one direction of x, and both ways along
// each row. A sweep each way is the distance transform of Danielsson (1980).
func (c *Coverage) sweep(direction int) {
	for step := range c.nx {
		x := step
		if direction < 0 {
			x = c.nx - 1 - step
		}
		for y := range c.ny {
			c.adopt(x, y, x-direction, y-1)
			c.adopt(x, y, x-direction, y)
			c.adopt(x, y, x-direction, y+1)
			c.adopt(x, y, x, y-1)
		}
		for y := c.ny - 1; y >= 0; y-- {
			c.adopt(x, y, x, y+1)
		}
	}
}

// adopt gives a node the nearest covered node of a neighbour, if that is nearer than its own.
func (c *Coverage) adopt(x, y, fromX, fromY int) {
	if fromX < 0 || fromX >= c.nx || fromY < 0 || fromY >= c.ny {
		return
	}
	square := func(b bin) int {
		dx, dy := int(b.x)-x, int(b.y)-y
		return dx*dx + dy*dy
	}
	own, other := &c.nearest[x*c.ny+y], c.nearest[fromX*c.ny+fromY]
	if square(other) < square(*own) {
		*own = other
	}
}
