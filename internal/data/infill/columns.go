package infill

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/spread"
)

// This file lays out the new stations of a surface. They lie on columns of the grid, where a station
// touches one column of cells and not 64. Each stands for the sparse ground in the rectangle around it.

// A column is the indices of a new station on the lattice of [Sampling.columnSpacing].
type column struct{ x, y int }

// fillTriangles covers the large triangles with new stations, and returns them.
func (l *Layout) fillTriangles(triangles [][3]int) (filled []gap) {
	gaps := make([]gap, len(triangles))
	for i, corners := range triangles {
		t := l.triangle(corners)
		gaps[i] = gap{t.Size(), t.Area()}
	}
	// The sum over the surface is least accurate where filled ground ends. So a spread with intervals
	// near the limit is filled throughout or only in its larger gaps, and not in patches.
	interval := l.sampling.Interval()
	least := 1.5 * interval
	if quantile(gaps, 0.5) > tolerated*interval {
		least = interval / 2
	}
	parts := map[column][]part{}
	for i, corners := range triangles {
		if gaps[i].size <= least || gaps[i].size > widest*interval {
			continue
		}
		filled = append(filled, gaps[i])
		for k, share := range l.triangle(corners).Shares() {
			l.given[corners[k]] += share / l.nodes[corners[k]].PlanArea
		}
		l.divide(corners, parts)
	}
	inOrder := func(a, b column) int { return cmp.Or(cmp.Compare(a.x, b.x), cmp.Compare(a.y, b.y)) }
	for _, c := range slices.SortedFunc(maps.Keys(parts), inOrder) {
		l.addStation(l.place(c), parts[c])
	}
	return filled
}

// place returns the position of a column's station. At the edge of the spread it moves inward by whole
// cells, so that it touches no cell that the receivers do not.
func (l *Layout) place(c column) r2.Vec {
	along := func(axis, index int, low, high float64) float64 {
		h := l.sampling.Grid.Spacing[axis]
		cell := float64(index * l.sampling.columnStride(axis))
		return h * min(max(cell, math.Ceil(low/h)), math.Floor(high/h))
	}
	return r2.Vec{
		X: along(grid.X, c.x, l.bounds.Min.X, l.bounds.Max.X),
		Y: along(grid.Y, c.y, l.bounds.Min.Y, l.bounds.Max.Y),
	}
}

func (l *Layout) triangle(corners [3]int) spread.Triangle {
	return spread.Triangle{l.position(corners[0]), l.position(corners[1]), l.position(corners[2])}
}

// divide cuts a triangle into the rectangles of the columns. Each piece takes its area from the corners
// in proportion to their weights in linear interpolation.
func (l *Layout) divide(corners [3]int, parts map[column][]part) {
	spacing := l.sampling.columnSpacing()
	var whole polygon // In units of the spacing, so that column i spans from i to i+1.
	for k, p := range l.triangle(corners) {
		v := vertex{at: [2]float64{p.X/spacing.X + 0.5, p.Y/spacing.Y + 0.5}}
		v.weights[k] = 1
		whole = append(whole, v)
	}
	whole.slice(0, func(x int, strip polygon) {
		strip.slice(1, func(y int, piece polygon) {
			c := column{x, y}
			for k, integral := range piece.integrals() {
				const negligible = 1e-6
				if integral > negligible {
					parts[c] = withPart(parts[c], part{corners[k], integral * spacing.X * spacing.Y})
				}
			}
		})
	})
}

func withPart(parts []part, p part) []part {
	i := slices.IndexFunc(parts, func(q part) bool { return q.node == p.node })
	if i < 0 {
		return append(parts, p)
	}
	parts[i].area += p.area
	return parts
}

// A polygon is a convex piece of a triangle.
type polygon []vertex

// A vertex has a position, and there the weight of each corner of the triangle.
type vertex struct {
	at      [2]float64
	weights [3]float64
}

// slice cuts a polygon at the whole numbers along an axis, and visits each piece with the number below it.
func (p polygon) slice(axis int, visit func(i int, piece polygon)) {
	if len(p) < 3 {
		return
	}
	lowest := slices.MinFunc(p, func(a, b vertex) int { return cmp.Compare(a.at[axis], b.at[axis]) })
	for i := int(math.Floor(lowest.at[axis])); len(p) >= 3; i++ {
		var below polygon
		below, p = p.cut(axis, float64(i+1))
		visit(i, below)
	}
}

// cut returns the pieces of a polygon below and above a value along an axis.
func (p polygon) cut(axis int, value float64) (below, above polygon) {
	if !slices.ContainsFunc(p, func(v vertex) bool { return v.at[axis] > value }) {
		return p, nil
	}
	below, above = make(polygon, 0, len(p)+1), make(polygon, 0, len(p)+1)
	for i, v := range p {
		if v.at[axis] > value {
			above = append(above, v)
		} else {
			below = append(below, v)
		}
		next := p[(i+1)%len(p)]
		if (v.at[axis] > value) != (next.at[axis] > value) {
			crossing := v.toward(next, (value-v.at[axis])/(next.at[axis]-v.at[axis]))
			below, above = append(below, crossing), append(above, crossing)
		}
	}
	return below, above
}

func (v vertex) toward(other vertex, fraction float64) vertex {
	for a := range v.at {
		v.at[a] += fraction * (other.at[a] - v.at[a])
	}
	for k := range v.weights {
		v.weights[k] += fraction * (other.weights[k] - v.weights[k])
	}
	return v
}

// integrals returns the integral of each corner's weight over the polygon.
func (p polygon) integrals() (sums [3]float64) {
	position := func(v vertex) r2.Vec { return r2.Vec{X: v.at[0], Y: v.at[1]} }
	for i := 2; i < len(p); i++ {
		a, b, c := p[0], p[i-1], p[i]
		area := spread.Triangle{position(a), position(b), position(c)}.Area()
		for k := range sums {
			sums[k] += area * (a.weights[k] + b.weights[k] + c.weights[k]) / 3
		}
	}
	return sums
}
