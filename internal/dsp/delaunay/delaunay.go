// Package delaunay triangulates points in the plane, for interpolation between scattered stations.
//
// Regular spreads are full of points that lie on one line or one circle, which break floating-point
// tests. So the points are rounded to a fine integer lattice, on which every test is exact.
package delaunay

import (
	"cmp"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
)

// A Mesh is a triangulation, stored as directed edges. The edges 3t, 3t+1 and 3t+2 run anticlockwise
// around triangle t.
type Mesh struct {
	// From holds the index of the point at which each edge starts.
	From []int
	// Twin holds the same edge in the neighbouring triangle, or −1 if there is none.
	Twin []int
}

// Next returns the edge that follows an edge in its triangle.
func Next(edge int) int { return edge - edge%3 + (edge+1)%3 }

// Previous returns the edge that precedes an edge in its triangle.
func Previous(edge int) int { return edge - edge%3 + (edge+2)%3 }

// To returns the point at which an edge ends.
func (m *Mesh) To(edge int) int { return m.From[Next(edge)] }

// Apex returns the corner of an edge's triangle that is opposite the edge.
func (m *Mesh) Apex(edge int) int { return m.From[Previous(edge)] }

// Flip replaces an edge by the other diagonal of its two triangles, which must form a convex shape.
// Both triangles then have the edge's former apex as the apex of that edge and of Next(its former twin).
func (m *Mesh) Flip(edge int) {
	twin := m.Twin[edge]
	before, twinBefore := Previous(edge), Previous(twin)
	m.From[edge], m.From[twin] = m.From[twinBefore], m.From[before]
	m.join(edge, m.Twin[twinBefore])
	m.join(twin, m.Twin[before])
	m.join(before, twinBefore)
}

func (m *Mesh) join(edge, twin int) {
	m.Twin[edge] = twin
	if twin >= 0 {
		m.Twin[twin] = edge
	}
}

// Triangulate returns the Delaunay triangulation of some points, of which there must be at least one,
// together with three distant points that enclose them. Those have the indices from len(points) on.
// A point is left out if it repeats another to within about 10⁻⁷ of the extent of them all.
//
// It inserts one point after another and flips edges (Lawson 1977), in expected time O(n log n).
func Triangulate(points []r2.Vec) *Mesh {
	n := len(points)
	b := builder{points: onLattice(points)}
	b.From = append(make([]int, 0, 6*n+3), n, n+1, n+2)
	b.Twin = append(make([]int, 0, 6*n+3), -1, -1, -1)
	for _, p := range insertionOrder(b.points[:n]) {
		b.insert(p)
	}
	return &b.Mesh
}

// latticeBits is the number of bits in a rounded coordinate. The enclosing points need six more, and
// the test of a circle then just fits in 128.
const latticeBits = 24

type point struct{ x, y int64 }

// onLattice rounds the points, and appends the three that enclose them.
func onLattice(points []r2.Vec) []point {
	low, extent := points[0], math.SmallestNonzeroFloat32
	for _, p := range points {
		low = r2.Vec{X: min(low.X, p.X), Y: min(low.Y, p.Y)}
	}
	for _, p := range points {
		extent = max(extent, p.X-low.X, p.Y-low.Y)
	}
	scale := (1<<latticeBits - 1) / extent
	rounded := make([]point, len(points), len(points)+3)
	for i, p := range points {
		rounded[i] = point{int64(math.Round((p.X - low.X) * scale)), int64(math.Round((p.Y - low.Y) * scale))}
	}
	const far = 1 << (latticeBits + 5)
	return append(rounded, point{-far, -far}, point{far, -far}, point{0, far})
}

// insertionOrder returns random rounds of doubling size, each sorted along a Z-order curve (Amenta,
// Choi and Rote 2003). The randomness bounds the flips, and the sorting keeps each search short.
func insertionOrder(points []point) []int {
	type keyed struct {
		key   uint64
		index int
	}
	random := rand.NewPCG(1, 1)
	keys := make([]keyed, len(points))
	for i, p := range points {
		key := uint64(64 - bits.TrailingZeros64(random.Uint64()))
		for bit := latticeBits - 1; bit >= 0; bit-- {
			key = key<<2 | uint64(p.x>>bit&1<<1|p.y>>bit&1)
		}
		keys[i] = keyed{key, i}
	}
	slices.SortFunc(keys, func(a, b keyed) int { return cmp.Compare(a.key, b.key) })
	order := make([]int, len(keys))
	for i, k := range keys {
		order[i] = k.index
	}
	return order
}

type builder struct {
	Mesh
	points []point
	// latest is an edge near the point that was inserted last, where the next search starts.
	latest int
}

// insert splits the triangle that holds a point in three. If the point lies on an edge, one of them
// has no area, and the first flip removes it.
func (b *builder) insert(p int) {
	first := b.locate(b.points[p])
	for _, corner := range b.From[first : first+3] {
		if b.points[corner] == b.points[p] {
			return
		}
	}
	u, v, w := b.From[first], b.From[first+1], b.From[first+2]
	second, third := len(b.From), len(b.From)+3
	b.From[first+2] = p
	b.From = append(b.From, v, w, p, w, u, p)
	b.Twin = append(b.Twin, -1, -1, -1, -1, -1, -1)
	b.join(second, b.Twin[first+1])
	b.join(third, b.Twin[first+2])
	b.join(first+1, second+2)
	b.join(second+1, third+2)
	b.join(third+1, first+2)
	for _, edge := range [...]int{first, second, third} {
		b.restore(edge)
	}
	b.latest = first
}

// locate walks toward a point, and returns the first edge of the triangle that holds it.
func (b *builder) locate(p point) int {
	edge := b.latest
	for passed := 0; passed < 3; passed++ {
		if cross(b.points[b.From[edge]], b.points[b.To(edge)], p) < 0 {
			edge = b.Twin[edge]
			passed = 0
		}
		edge = Next(edge)
	}
	return edge - edge%3
}

// restore flips an edge opposite the new point if it is not Delaunay, and then those behind it.
func (b *builder) restore(edge int) {
	twin := b.Twin[edge]
	if twin < 0 {
		return
	}
	if !inCircle(b.points[b.From[twin]], b.points[b.To(twin)], b.points[b.Apex(twin)], b.points[b.Apex(edge)]) {
		return
	}
	b.Flip(edge)
	b.restore(edge)
	b.restore(Next(twin))
}

// cross returns twice the area of a triangle, which is positive if its corners run anticlockwise.
func cross(a, b, c point) int64 { return (b.x-a.x)*(c.y-a.y) - (b.y-a.y)*(c.x-a.x) }

// inCircle reports whether p is strictly inside the circle through the anticlockwise points a, b and c.
func inCircle(a, b, c, p point) bool {
	var high, low uint64 // The determinant, in two's complement.
	for _, t := range [...][3]point{{a, b, c}, {b, c, a}, {c, a, b}} {
		dx, dy := t[0].x-p.x, t[0].y-p.y
		square, area := uint64(dx*dx+dy*dy), cross(p, t[1], t[2])
		termHigh, termLow := bits.Mul64(square, uint64(area))
		if area < 0 {
			termHigh -= square
		}
		var carry uint64
		low, carry = bits.Add64(low, termLow, 0)
		high += termHigh + carry
	}
	return int64(high) >= 0 && high|low != 0
}
