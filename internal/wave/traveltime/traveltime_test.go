package traveltime_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/wave/physics"
	"rtm.example/rtm/internal/wave/traveltime"
)

// A gradient is a medium whose vertical velocity is v0 + k·z, with elliptical anisotropy about the vertical.
type gradient struct{ v0, k, epsilon float64 }

func (m gradient) Properties(g grid.Grid, r *physics.Properties) error {
	*r = physics.Properties{Box: r.Box}
	for i := range r.Box.All() {
		r.VP = append(r.VP, float32(m.v0+m.k*max(g.Position(i)[grid.Z], 0)))
		r.Epsilon, r.Delta = append(r.Epsilon, float32(m.epsilon)), append(r.Delta, float32(m.epsilon))
		r.Axis = [3][]float32{append(r.Axis[0], 0), append(r.Axis[1], 0), append(r.Axis[2], 1)}
	}
	return nil
}

// time is exact: shrinking the horizontal distances makes the medium isotropic, and its rays are then circles.
func (m gradient) time(p, q grid.Point) float64 {
	r := math.Hypot(math.Hypot(p[0]-q[0], p[1]-q[1])/math.Sqrt(1+2*m.epsilon), p[2]-q[2])
	if m.k == 0 {
		return r / m.v0
	}
	return math.Acosh(1+m.k*m.k*r*r/(2*(m.v0+m.k*p[2])*(m.v0+m.k*q[2]))) / m.k
}

func TestFirstArrivalsAgainstExactTimes(t *testing.T) {
	for _, c := range []struct {
		dims        int
		medium      gradient
		early, late float64
	}{
		{2, gradient{2000, 0, 0.25}, 1e-6, 1e-6}, {3, gradient{2000, 0, 0.25}, 1e-6, 1e-6},
		{2, gradient{1500, 1, 0.2}, 0, 0.007}, {3, gradient{1500, 1, 0.2}, 0, 0.032},
	} {
		random, breadth := rand.New(rand.NewPCG(1, 2)), float64(c.dims-2)
		whole := grid.Grid{Dims: c.dims, Shape: grid.Index{601, 1 + 300*(c.dims-2), 301}, Spacing: grid.Point{10, 1 + 9*breadth, 10}}
		stations := []grid.Point{{333, 777 * breadth, 7}}
		for i := range 200 { // every other one is down a well
			stations = append(stations, grid.Point{1000 + 5000*random.Float64(), 3000 * breadth * random.Float64(), 9 + 1500*float64(i%2)*random.Float64()})
		}
		medium, err := traveltime.Read(c.medium, whole, stations, 100)
		if err != nil {
			t.Fatal(err)
		}
		arrivals := medium.FirstArrivals(stations[0])
		var errors []float64
		for _, p := range stations[1:] {
			first, _ := arrivals.At(p)
			errors = append(errors, first/c.medium.time(stations[0], p)-1)
		}
		if floats.Min(errors) < -c.early || floats.Max(errors) > c.late {
			t.Errorf("%+v: the times err by %.2g to %.2g", c, floats.Min(errors), floats.Max(errors))
		}
	}
}

func TestCrossLineMoveoutUnderAGradient(t *testing.T) {
	const dz, aside = 10, 400
	medium, column := gradient{1500, 0.8, 0}, physics.Properties{Box: grid.Box{Max: grid.Index{1, 1, 300}}}
	if err := medium.Properties(grid.Grid{Spacing: grid.Point{1, 1, dz}}, &column); err != nil {
		t.Fatal(err)
	}
	for _, depth := range []float64{500, 1000, 2500} {
		for _, offset := range []float64{0, depth, 2 * depth} {
			reflection := func(offset float64) float64 { return 2 * medium.time(grid.Point{}, grid.Point{offset / 2, 0, depth}) }
			got := traveltime.CrossLineMoveout(&column, dz, grid.Point{}, grid.Point{offset, 0, 0}, aside)(reflection(offset))
			if want := reflection(math.Hypot(offset, aside)); math.Abs(got-want) > 8e-4 {
				t.Errorf("from %g m at the offset %g m, the time errs by %.2g s of %.2g", depth, offset, got-want, want-reflection(offset))
			}
		}
	}
}
