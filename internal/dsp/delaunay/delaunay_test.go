package delaunay

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"
)

func TestNoPointIsInsideTheCircleOfATriangle(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 100 {
		points := make([]r2.Vec, 1+trial)
		distinct := map[r2.Vec]bool{}
		for i := range points { // Few distinct values make repeated, collinear and cocircular points.
			points[i] = r2.Vec{X: float64(random.IntN(12)), Y: float64(random.IntN(1 + trial%12))}
			distinct[points[i]] = true
		}
		m := Triangulate(points)
		if got, want := len(m.From)/3, 2*len(distinct)+1; got != want {
			t.Fatalf("trial %d has %d triangles, want %d", trial, got, want)
		}
		for edge, from := range m.From {
			if twin := m.Twin[edge]; twin >= 0 && (m.Twin[twin] != edge || m.To(twin) != from) {
				t.Fatalf("trial %d: the edges %d and %d are no twins", trial, edge, twin)
			}
			if max(from, m.To(edge), m.Apex(edge)) >= len(points) {
				continue
			}
			for _, p := range points {
				a, b, c := r2.Sub(points[from], p), r2.Sub(points[m.To(edge)], p), r2.Sub(points[m.Apex(edge)], p)
				if r2.Norm2(a)*r2.Cross(b, c)+r2.Norm2(b)*r2.Cross(c, a)+r2.Norm2(c)*r2.Cross(a, b) > 0 {
					t.Fatalf("trial %d: %v is inside the circle of triangle %d", trial, p, edge/3)
				}
			}
		}
	}
}
